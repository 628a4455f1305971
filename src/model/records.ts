import type { Batch } from './batch.js';
import type { Member, Table } from './table.js';
import { toValue } from './values/to-value.js';

export type PlainRecord = Record<string, unknown>;

/** Nests one value per column into a record. An optional record with only nulls in it is null. */
export function nestValues(table: Table, values: readonly unknown[]): PlainRecord {
  const nest = (members: readonly Member[]): PlainRecord =>
    Object.fromEntries(members.map((member) => [member.field.name, valueOf(member)]));
  const valueOf = ({ field, first, end, members }: Member): unknown => {
    if (members === undefined) return values[first];
    const isNull = field.nullable && values.slice(first, end).every((value) => value === null);
    return isNull ? null : nest(members);
  };
  return nest(table.members);
}

export function recordAt(batch: Batch, row: number): PlainRecord {
  const values = batch.table.columns.map(({ type }, column) => {
    const text = batch.text(row, column);
    return text === null ? null : toValue(type, text);
  });
  return nestValues(batch.table, values);
}

/** The rows of a batch as plain, nested objects. */
export function recordsOf(batch: Batch): PlainRecord[] {
  return Array.from({ length: batch.rowCount }, (_, row) => recordAt(batch, row));
}
