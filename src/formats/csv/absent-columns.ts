import type { Batch } from '../../model/batch.js';
import type { Member, Table } from '../../model/table.js';
import type { JsonObject } from '../../model/values/nested.js';
import { fieldValue } from '../../model/values/record.js';
import { STANDARD_SPELLING } from '../../model/values/spelling.js';

export interface DefaultCell {
  readonly column: number;
  readonly canonical: string;
}

/** The cells that a file's absent fields give. */
export interface Defaults {
  readonly ofEveryRow: readonly DefaultCell[];
  /** For fields inside an optional record, which have a value only in the rows that have the record. */
  readonly byMember: ReadonlyMap<Member, readonly DefaultCell[]>;
}

function cellsOf(table: Table, { field, first, members }: Member, value: unknown): DefaultCell[] {
  if (value === null || (value === undefined && (field.nullable || members === undefined)))
    return [];
  if (members !== undefined)
    return members.flatMap((inner) =>
      cellsOf(table, inner, fieldValue((value ?? {}) as JsonObject, inner.field)),
    );
  const canonical = table.columns[first]!.type.fromValue(value, STANDARD_SPELLING, 0) as string;
  return [{ column: first, canonical }];
}

export function defaultsOf(table: Table, absentColumns: readonly number[]): Defaults {
  const absent = new Set(absentColumns);
  const ofEveryRow: DefaultCell[][] = [];
  const byMember = new Map<Member, DefaultCell[]>();
  function visit(member: Member, isInOptional: boolean): void {
    const { field, first, end, members = [] } = member;
    let present = first;
    while (present < end && absent.has(present)) present++;
    if (present < end)
      return members.forEach((inner) => visit(inner, isInOptional || field.nullable));
    const cells = cellsOf(table, member, field.default);
    if (isInOptional) byMember.set(member, cells);
    else ofEveryRow.push(cells);
  }
  for (const member of table.members) visit(member, false);
  return { ofEveryRow: ofEveryRow.flat(), byMember };
}

export function setDefaults(batch: Batch, firstCell: number, cells: readonly DefaultCell[]): void {
  for (let index = 0; index < cells.length; index++) {
    const { column, canonical } = cells[index]!;
    batch.setText(firstCell + column, batch.table.columns[column]!.type, canonical);
  }
}
