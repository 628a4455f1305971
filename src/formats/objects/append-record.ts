import { LakeError } from '../../base/errors.js';
import { badCell, type Batch } from '../../model/batch.js';
import type { Member } from '../../model/table.js';
import { isObject, type JsonObject, valueRequired } from '../../model/values/nested.js';
import { fieldValue } from '../../model/values/record.js';
import type { Spelling } from '../../model/values/spelling.js';
import { expected, Refusal, showValue } from '../../model/values/value-type.js';

function refuse(
  batch: Batch,
  { field, first, members }: Member,
  refusal: Refusal,
  value?: unknown,
): LakeError {
  const name = members === undefined ? batch.table.columns[first]!.name : field.name;
  return badCell(refusal, name, value === undefined || refusal.path ? undefined : showValue(value));
}

function fill(
  batch: Batch,
  firstCell: number,
  members: readonly Member[],
  record: JsonObject,
  spelling: Spelling,
): LakeError | undefined {
  for (const member of members) {
    const value = fieldValue(record, member.field);
    if (value === null || value === undefined) {
      if (!member.field.nullable) return refuse(batch, member, valueRequired());
      for (let column = member.first; column < member.end; column++)
        batch.setNull(firstCell + column);
    } else if (member.members !== undefined) {
      if (!isObject(value)) return refuse(batch, member, expected('an object'), value);
      const error = fill(batch, firstCell, member.members, value, spelling);
      if (error) return error;
    } else {
      const { type } = batch.table.columns[member.first]!;
      const canonical = type.fromValue(value, spelling, 0);
      if (canonical instanceof Refusal) return refuse(batch, member, canonical, value);
      batch.setText(firstCell + member.first, type, canonical);
    }
  }
  return undefined;
}

/** Adds an object to a batch as one row. If it returns an error, the batch has no new row. */
export function appendRecord(
  batch: Batch,
  record: unknown,
  position: number,
  spelling: Spelling,
): LakeError | undefined {
  const firstCell = batch.openRow(position);
  const error = isObject(record)
    ? fill(batch, firstCell, batch.table.members, record, spelling)
    : new LakeError('bad-row', `Expected an object, but found ${showValue(record)}.`);
  if (error) return error.at(batch.locate(batch.rowCount));
  batch.rowCount++;
  return undefined;
}
