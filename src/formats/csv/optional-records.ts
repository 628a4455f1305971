import type { LakeError } from '../../base/errors.js';
import { badCell, type Batch } from '../../model/batch.js';
import type { Member, Table } from '../../model/table.js';
import { valueRequired } from '../../model/values/nested.js';
import { type Defaults, setDefaults } from './absent-columns.js';

export function hasOptionalRecords({ columns }: Table): boolean {
  return columns.some(({ path }) => path.slice(0, -1).some((field) => field.nullable));
}

/**
 * The columns of an optional record may all be empty. Once one is filled the record is there, and
 * its required fields follow the rules of any required column.
 */
export function completeRecords(
  batch: Batch,
  firstCell: number,
  members: readonly Member[],
  defaults: Defaults,
): LakeError | undefined {
  for (const member of members) {
    const { field, first, end, members: inner } = member;
    const cells = defaults.byMember.get(member);
    if (cells) setDefaults(batch, firstCell, cells);
    let filled = first;
    while (filled < end && batch.isNull(firstCell + filled)) filled++;
    if (filled === end && field.nullable) continue;
    if (inner !== undefined) {
      const error = completeRecords(batch, firstCell, inner, defaults);
      if (error) return error;
    } else if (filled === end) {
      if (field.type.kind !== 'string')
        return badCell(valueRequired(), batch.table.columns[first]!.name);
      batch.setPlain(firstCell + first, 0, 0);
    }
  }
  return undefined;
}
