import { Byte } from '../../base/bytes.js';
import { MAX_BLOCK_BYTES } from '../../base/limits.js';
import {
  isScalar,
  type QuickReader,
  type QuickSetter,
  type ScalarType,
} from '../../model/values/value-type.js';
import type { Intake } from '../intake.js';
import type { RecordFiller } from '../objects/record-filler.js';
import type { MemberPlan } from '../objects/record-plan.js';
import { type Cursor, Form } from './cursor.js';
import type { WireType } from './wire-type.js';

/** How the usual values of a field become a cell, decided once. */
export interface QuickField {
  readonly form: Form;
  readonly column: number;
  /** The bytes that start a value and a null, in a union of the two. -1 where there is none. */
  readonly valueTag: number;
  readonly nullTag: number;
  /** From a count's unit to the column's. */
  readonly times: number;
  readonly over: number;
  readonly size: number;
  /** For a string column. */
  readonly textBytes: number;
  /** For a string that holds a value of another type. */
  readonly read: QuickReader | undefined;
  readonly set: QuickSetter | undefined;
}

/** 1 for a byte that needs an escape, and 2 for one that is not ASCII. */
const BYTE_KINDS = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte >= Byte.FirstNonAscii
    ? 2
    : Number(byte < Byte.Space || byte === Byte.Quote || byte === Byte.Backslash),
);

/** Whether a raw value needs at most another unit to be the column's. */
function isAlike(
  from: ScalarType,
  to: ScalarType,
  { spelling, isInferred }: RecordFiller,
): boolean {
  if (to.quickSetter === undefined) return false;
  if (!to.kind.endsWith('timestamp'))
    return to.kind === from.kind && (to.kind !== 'decimal' || to.scale === from.scale);
  const isTakenAsUtc =
    from.kind === 'local-timestamp' && spelling.zone === undefined && !isInferred;
  return from.kind === to.kind || isTakenAsUtc;
}

function isNull(wire: WireType): boolean {
  return wire.kind === 'scalar' && wire.form === Form.Null;
}

export function planQuickField(
  wire: WireType,
  { column, first, field, readText }: MemberPlan,
  filler: RecordFiller,
): QuickField | undefined {
  const branches = wire.kind === 'union' && wire.branches.length === 2 ? wire.branches : [];
  const nullBranch = branches.findIndex(isNull);
  const from = branches[1 - nullBranch] ?? wire;
  const to = column?.type;
  if (from.kind !== 'scalar' || to === undefined || !isScalar(to)) return undefined;
  const { form, size } = from;
  const isQuick =
    form === Form.Text
      ? (from.type.kind === 'string' || from.type.kind === to.kind) &&
        (to.kind === 'string' || readText !== undefined)
      : isAlike(from.type, to, filler);
  if (!isQuick) return undefined;
  const shift = (to.scale ?? 0) - (from.type.scale ?? 0);
  return {
    form,
    column: first,
    valueTag: nullBranch < 0 ? -1 : (1 - nullBranch) * 2,
    nullTag: nullBranch < 0 || !field.nullable ? -1 : nullBranch * 2,
    times: 10 ** Math.max(shift, 0),
    over: 10 ** Math.max(-shift, 0),
    size,
    textBytes: Math.min(to.maxLength ?? Infinity, MAX_BLOCK_BYTES) | 0,
    read: readText,
    set: to.quickSetter,
  };
}

/** The cell points at the string where it lies in the block. */
function readString(
  { read, textBytes }: QuickField,
  cursor: Cursor,
  cell: number,
  intake: Intake,
): boolean {
  const { batch } = intake.filler;
  const { bytes } = batch.data;
  const start = cursor.skip(cursor.count(cursor.end));
  const end = cursor.at;
  if (read !== undefined) {
    // Borrows the byte after the text as a stop for the reader.
    const borrowed = bytes[end]!;
    bytes[end] = Byte.LineFeed;
    const isRead = read(batch, start, cell) === end;
    bytes[end] = borrowed;
    return isRead;
  }
  let kinds = 0;
  for (let at = start; at < end; at++) kinds |= BYTE_KINDS[bytes[at]!]!;
  if ((kinds & 1) === 0) batch.setPlain(cell, start, end);
  else batch.setSpecial(cell, start, end);
  return end - start <= textBytes && (kinds < 2 || intake.isUtf8(bytes.subarray(start, end)));
}

/** Undefined if the column's unit is too coarse for it. */
function rescaled(count: number | bigint, { times, over }: QuickField): unknown {
  // A safe count that is no multiple never divides to a whole number.
  const near = typeof count === 'number' && (count * times) / over;
  if (Number.isSafeInteger(near)) return near;
  const units = BigInt(count) * BigInt(times);
  return units % BigInt(over) === 0n ? units / BigInt(over) : undefined;
}

/** Returns false, with the cursor anywhere, for a value that needs the complete path. */
export function readQuickField(
  field: QuickField,
  cursor: Cursor,
  firstCell: number,
  intake: Intake,
): boolean {
  const { batch } = intake.filler;
  const { bytes } = batch.data;
  const { form, valueTag } = field;
  const cell = (firstCell + field.column) | 0;
  const tag = valueTag < 0 ? valueTag : bytes[cursor.skip(1)]!;
  if (tag !== valueTag) return (batch.setNull(cell), tag === field.nullTag);
  if (form === Form.Text) return readString(field, cursor, cell, intake);
  const raw = cursor.scalar(form, field.size);
  const value = field.times === field.over ? raw : rescaled(raw as number | bigint, field);
  return field.set!(batch, cell, value);
}
