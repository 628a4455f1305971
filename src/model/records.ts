import type { Batch } from './batch.js';
import type { Member, Table } from './table.js';
import { toValue } from './values/to-value.js';

export type PlainRecord = Record<string, unknown>;

function nest(members: readonly Member[], values: readonly unknown[]): PlainRecord {
  const record: PlainRecord = {};
  for (const { field, first, end, members: inner } of members) {
    const isNull =
      inner !== undefined &&
      field.nullable &&
      values.slice(first, end).every((value) => value === null);
    const value = inner === undefined ? values[first] : isNull ? null : nest(inner, values);
    // Assigning to this name would set the prototype.
    if (field.name === '__proto__')
      Object.defineProperty(record, field.name, {
        value,
        enumerable: true,
        writable: true,
        configurable: true,
      });
    else record[field.name] = value;
  }
  return record;
}

/** Nests one value per column into a record. An optional record with only nulls in it is null. */
export function nestValues({ members }: Table, values: readonly unknown[]): PlainRecord {
  return nest(members, values);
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
