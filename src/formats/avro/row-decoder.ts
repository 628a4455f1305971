import { branchesOf, inBranch } from '../../model/values/union.js';
import { isScalar, type ValueType } from '../../model/values/value-type.js';
import type { Intake } from '../intake.js';
import type { MemberPlan, RecordPlan } from '../objects/record-plan.js';
import type { Cursor } from './cursor.js';
import { decodeValue } from './decode-value.js';
import { planQuickField, readQuickField } from './quick-field.js';
import type { WireRecord, WireType } from './wire-type.js';

/** Decodes into the row that starts at `firstCell`. Returns false to leave the record to the complete path. */
export type RowDecoder = (firstCell: number) => boolean;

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
  const branches = type ? branchesOf(type) : [];
  const isOwn = (branch: ValueType): boolean =>
    wire.kind === 'scalar' &&
    isScalar(branch) &&
    branch.kind !== 'null' &&
    JSON.stringify(branch.avro) === JSON.stringify(wire.type.avro);
  const own = branches.findIndex(isOwn);
  if (
    wire.kind === 'scalar' &&
    own >= 0 &&
    (branches.length === 1 || type!.maxLength === undefined)
  ) {
    // The column has the file's own type, so Avro's raw form means the same in both.
    return (firstCell) => {
      const canonical = branches[own]!.fromValue(
        cursor.scalar(wire.form, wire.size),
        filler.spelling,
        0,
      );
      if (typeof canonical !== 'string') return false;
      filler.batch.setText(
        firstCell + member.first,
        type!,
        branches.length > 1 ? inBranch(own, canonical) : canonical,
      );
      return true;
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
  const steps = fields.map(([name, wire], index) => {
    const member = members[index];
    const isFirst = member !== undefined && members.indexOf(member) === index;
    const passOver: RowDecoder = () =>
      member === undefined &&
      (decodeValue(wire, cursor), filler.noteUnknown(plan, name) === undefined);
    return {
      quick: isFirst ? planQuickField(wire, member, filler) : undefined,
      decode: isFirst ? memberDecoder(wire, member, cursor, intake) : passOver,
    };
  });
  const met = members.filter((member) => member !== undefined);
  const hasAll = met.length === plan.members.length;
  let isNoted = false;
  return (firstCell) => {
    for (let index = 0; index < steps.length; index++) {
      const { quick, decode } = steps[index]!;
      const { at } = cursor;
      if (quick !== undefined && readQuickField(quick, cursor, firstCell, intake)) continue;
      cursor.at = at;
      if (!decode(firstCell)) return false;
    }
    if (hasAll && isNoted) return true;
    isNoted = true;
    for (const member of met) member.metIn = filler.serial;
    return filler.setUnmet(firstCell, plan) === undefined;
  };
}
