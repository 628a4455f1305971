import type { Batch } from './batch.js';
import type { Column, Member, Table } from './table.js';
import type { JsonObject } from './values/nested.js';
import { readDouble } from './values/read-digits.js';
import { fieldValue } from './values/record.js';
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

function valueAt(batch: Batch, row: number, column: number): unknown {
  const { type } = batch.table.columns[column]!;
  const cell = row * batch.width + column;
  if (batch.isNull(cell)) return null;
  return type.kind === 'double'
    ? readDouble(batch.data, batch.start(cell), batch.end(cell))
    : toValue(type, batch.text(row, column)!);
}

/** The JavaScript value of each cell of a row. */
export function valuesAt(batch: Batch, row: number): unknown[] {
  return batch.table.columns.map((_, column) => valueAt(batch, row, column));
}

/** One field of a row's record. */
export function memberAt(batch: Batch, row: number, member: Member): unknown {
  return member.members === undefined
    ? valueAt(batch, row, member.first)
    : nest([member], valuesAt(batch, row))[member.field.name];
}

/** The rows of a batch as plain, nested objects. */
export function recordsOf(batch: Batch): PlainRecord[] {
  return Array.from({ length: batch.rowCount }, (_, row) =>
    nestValues(batch.table, valuesAt(batch, row)),
  );
}

/** A column's value in a nested record. */
export function leafOf(record: object, { path }: Column): unknown {
  return path.reduce<unknown>(
    (outer, field) => outer && fieldValue(outer as JsonObject, field),
    record,
  );
}
