/** The kinds of value that have been met in one place. */
export const enum Seen {
  /** The values came as CSV cells, so a string column can hold any of them unchanged. */
  Cell = 1 << 0,
  Boolean = 1 << 1,
  /** A cell of 0 or 1, which is a number unless it stands among booleans. */
  Bit = 1 << 2,
  Int = 1 << 3,
  Long = 1 << 4,
  /** A long that a double would round. */
  UnsafeLong = 1 << 5,
  Double = 1 << 6,
  /** A number that only a decimal holds. */
  Decimal = 1 << 7,
  NotFinite = 1 << 8,
  /** A cell such as 1e5, which is a code unless it stands among fractions. */
  Code = 1 << 9,
  String = 1 << 10,
  Date = 1 << 11,
  Time = 1 << 12,
  Timestamp = 1 << 13,
  Nanoseconds = 1 << 14,
  /** A JavaScript Date. */
  Instant = 1 << 15,
  Bytes = 1 << 16,
  /** A cell such as #N/A or Total. It never turns a column into text, so that reading it gives its place. */
  ErrorCell = 1 << 17,

  /** A float of an Avro file. */
  Float = 1 << 18,
  Microseconds = 1 << 19,

  Whole = Bit | Int | Long | UnsafeLong,
  Number = Whole | Float | Double | Decimal | NotFinite | Code,
  Text = String | Date | Time | Timestamp | Microseconds | Nanoseconds,
}

/** What has been met in one place of the input. It is plain JSON, so that tasks can report it. */
export interface Shape {
  seen: number;
  /** The most digits that a number had before and after its point. */
  whole: number;
  scale: number;
  /** A member's key or header, as it was first met. */
  label?: string;
  /** Set on a CSV column that is none of the known fields, even if it has the name of one. */
  isNew?: boolean;
  /** By an id that starts with a colon, so that any key is safe and keeps its order. */
  members?: Record<string, Shape>;
  memberCount?: number;
  /** Replaces `members` for objects with too many different keys to be records. */
  values?: Shape;
  items?: Shape;
}

/** A nested object with more different keys than this is taken for a map. */
const MOST_KEYS_OF_A_RECORD = 500;

export function emptyShape(label?: string): Shape {
  return { seen: 0, whole: 0, scale: 0, label };
}

export function memberShape(shape: Shape, id: string, label: string, isTop: boolean): Shape {
  if (shape.values !== undefined) return shape.values;
  const known = (shape.members ??= {})[id];
  if (known !== undefined) return known;
  shape.memberCount = (shape.memberCount ?? 0) + 1;
  return isTop || shape.memberCount <= MOST_KEYS_OF_A_RECORD
    ? (shape.members[id] = emptyShape(label))
    : asMap(shape);
}

/** Turns a shape's members into a map's values, and returns those. */
export function asMap(shape: Shape): Shape {
  const values = (shape.values ??= emptyShape());
  for (const member of Object.values(shape.members ?? {})) mergeInto(values, member);
  shape.members = undefined;
  return values;
}

export function mergeInto(shape: Shape, other: Shape, isTop = false): Shape {
  shape.seen |= other.seen;
  shape.whole = Math.max(shape.whole, other.whole);
  shape.scale = Math.max(shape.scale, other.scale);
  if (other.items) mergeInto((shape.items ??= emptyShape()), other.items);
  if (other.values) mergeInto(asMap(shape), other.values);
  if (other.members && !shape.values) shape.members ??= {};
  for (const [id, member] of Object.entries(other.members ?? {})) {
    mergeInto(memberShape(shape, id, member.label!, isTop), member);
  }
  return shape;
}
