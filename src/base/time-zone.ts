import { SECONDS_PER_DAY } from './calendar.js';

const OFFSET = /GMT(?:([+-])(\d\d):(\d\d)(?::(\d\d))?)?$/;

const zones = new Map<string, TimeZone>();

/** An IANA zone, for turning wall-clock times into instants. All numbers are seconds. */
export class TimeZone {
  private readonly format: Intl.DateTimeFormat;
  private readonly offsetsAtMidnight = new Map<number, number>();

  /** Throws if the runtime does not know the zone: check with `exists` first. */
  constructor(readonly name: string) {
    this.format = new Intl.DateTimeFormat('en-US', { timeZone: name, timeZoneName: 'longOffset' });
  }

  /** Shared, since making one takes long. */
  static named(name: string): TimeZone {
    return zones.getOrInsertComputed(name.toLowerCase(), () => new TimeZone(name));
  }

  static exists(name: string): boolean {
    try {
      TimeZone.named(name);
      return true;
    } catch {
      return false;
    }
  }

  /** The offset that holds all through a local day, or undefined if the clocks change near it. */
  steadyOffset(day: number): number | undefined {
    const before = this.offsetAtMidnight(day - 1);
    return before === this.offsetAtMidnight(day + 2) ? before : undefined;
  }

  /** The offsets from before and after any clock change near a wall-clock time. */
  offsetsAround(wallClock: number): [number, number] {
    const day = Math.floor(wallClock / SECONDS_PER_DAY);
    return [this.offsetAtMidnight(day - 1), this.offsetAtMidnight(day + 2)];
  }

  offsetAt(instant: number): number {
    const [, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(
      this.format.format(instant * 1000),
    )!;
    const size = Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds);
    return sign === '-' ? -size : size;
  }

  private offsetAtMidnight(day: number): number {
    let offset = this.offsetsAtMidnight.get(day);
    if (offset === undefined) {
      offset = this.offsetAt(day * SECONDS_PER_DAY);
      this.offsetsAtMidnight.set(day, offset);
    }
    return offset;
  }
}
