import { Byte } from '../../base/bytes.js';
import type { ScalarType, ValueType } from '../../model/values/value-type.js';
import type { Intake } from '../intake.js';
import type { RecordFiller } from '../objects/record-filler.js';
import type { MemberPlan, RecordPlan } from '../objects/record-plan.js';
import type { Cursor } from './cursor.js';
import { decodeRaw, decodeValue, withMeaning } from './decode-value.js';
import type { WireRecord, WireType } from './wire-type.js';

/** Decodes into the row that starts at `firstCell`. Returns false to leave the record to the complete path. */
export type RowDecoder = (firstCell: number) => boolean;

/** 1 for a byte that needs an escape, and 2 for one that is not ASCII. */
const BYTE_KINDS = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte >= Byte.FirstNonAscii
    ? 2
    : Number(byte < Byte.Space || byte === Byte.Quote || byte === Byte.Backslash),
);

/** The cell points at the string where it lies in the block. */
function stringDecoder({ first }: MemberPlan, cursor: Cursor, intake: Intake): RowDecoder {
  const { batch } = intake.filler;
  return (firstCell) => {
    const start = cursor.skip(cursor.count(cursor.end));
    const end = cursor.at;
    const { bytes } = batch.data;
    let kinds = 0;
    for (let at = start; at < end; at++) kinds |= BYTE_KINDS[bytes[at]!]!;
    if ((kinds & 1) === 0) batch.setPlain(firstCell + first, start, end);
    else batch.setSpecial(firstCell + first, start, end);
    return kinds < 2 || intake.isUtf8(bytes.subarray(start, end));
  };
}

/** Whether a timestamp's count only needs another unit to be the column's. */
function isRescaled(
  from: ValueType,
  to: ValueType,
  { spelling, isInferred }: RecordFiller,
): boolean {
  const isTakenAsUtc =
    from.kind === 'local-timestamp' && spelling.zone === undefined && !isInferred;
  return to.kind.endsWith('timestamp') && (from.kind === to.kind || isTakenAsUtc);
}

function memberDecoder(
  wire: WireType,
  member: MemberPlan,
  cursor: Cursor,
  intake: Intake,
): RowDecoder {
  const { filler } = intake;
  const type = member.column?.type;
  if (wire.kind === 'union') {
    const branches = wire.branches.map((branch) => memberDecoder(branch, member, cursor, intake));
    return (firstCell) => branches[cursor.count(branches.length - 1)]!(firstCell);
  }
  if (wire.kind === 'record' && member.inner !== undefined)
    return rowDecoder(wire, member.inner, cursor, intake);
  if (
    wire.kind === 'scalar' &&
    wire.type.kind === 'string' &&
    type?.kind === 'string' &&
    type.maxLength === undefined
  ) {
    return stringDecoder(member, cursor, intake);
  }
  if (
    wire.kind === 'scalar' &&
    type !== undefined &&
    'avro' in type &&
    JSON.stringify(type.avro) === JSON.stringify(wire.type.avro) &&
    type.kind !== 'null'
  ) {
    // The column has the file's own type, so Avro's raw form means the same in both.
    const { batch, spelling } = filler;
    const { quickSetter } = type;
    return (firstCell) => {
      const raw = decodeRaw(wire, cursor);
      if (quickSetter?.(batch, firstCell + member.first, raw)) return true;
      const canonical = type.fromValue(raw, spelling, 0);
      if (typeof canonical === 'string') batch.setText(firstCell + member.first, type, canonical);
      return typeof canonical === 'string';
    };
  }
  if (wire.kind === 'scalar' && type !== undefined && isRescaled(wire.type, type, filler)) {
    const shift = (type as ScalarType).scale! - wire.type.scale!;
    const factor = 10 ** Math.abs(shift);
    return (firstCell) => {
      const raw = decodeRaw(wire, cursor);
      const isExact = typeof raw === 'number' && (shift >= 0 || raw % factor === 0);
      const count = isExact && (shift >= 0 ? raw * factor : raw / factor);
      return (
        (Number.isSafeInteger(count) &&
          type.quickSetter!(filler.batch, firstCell + member.first, count)) ||
        filler.set(firstCell, member, withMeaning(wire, raw)) === undefined
      );
    };
  }
  return (firstCell) => filler.set(firstCell, member, decodeValue(wire, cursor)) === undefined;
}

/** Resolves a file's record against the table's: by name or alias, with defaults for what it lacks. */
export function rowDecoder(
  { fields }: WireRecord,
  plan: RecordPlan,
  cursor: Cursor,
  intake: Intake,
): RowDecoder {
  const { filler } = intake;
  const members = fields.map(([name]) => plan.byKey.get(name));
  const decoders = fields.map(([name, wire], index): RowDecoder => {
    const member = members[index];
    if (member !== undefined)
      return members.indexOf(member) === index
        ? memberDecoder(wire, member, cursor, intake)
        : () => false;
    return () => (decodeValue(wire, cursor), filler.noteUnknown(plan, name) === undefined);
  });
  const met = members.filter((member) => member !== undefined);
  const hasAll = met.length === plan.members.length;
  let isNoted = false;
  return (firstCell) => {
    for (let index = 0; index < decoders.length; index++)
      if (!decoders[index]!(firstCell)) return false;
    if (hasAll && isNoted) return true;
    isNoted = true;
    for (const member of met) member.metIn = filler.serial;
    return filler.setUnmet(firstCell, plan) === undefined;
  };
}
