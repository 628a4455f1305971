/** V8 lets one Map hold 2^24 entries. */
const ENTRIES_PER_MAP = 2 ** 23;

/** A Map of any size, in order of insertion. */
export class LargeMap<Key, Value> {
  private readonly maps = [new Map<Key, Value>()];

  constructor(private readonly entriesPerMap = ENTRIES_PER_MAP) {}

  get(key: Key): Value | undefined {
    for (const map of this.maps) {
      const value = map.get(key);
      if (value !== undefined) return value;
    }
    return undefined;
  }

  /** The key must be new. */
  add(key: Key, value: Value): void {
    if (this.maps.at(-1)!.size === this.entriesPerMap) this.maps.push(new Map());
    this.maps.at(-1)!.set(key, value);
  }

  *values(): Generator<Value> {
    for (const map of this.maps) yield* map.values();
  }
}
