import { err, ok, type Result } from 'neverthrow';
import * as v from 'valibot';
import type { LakeError } from '../base/errors.js';
import { checkOptions, optionsOf, wholeNumber } from '../base/options.js';
import { appendRecord } from '../formats/objects/append-record.js';
import { badCell, Batch } from '../model/batch.js';
import { nestValues, type PlainRecord } from '../model/records.js';
import type { Column, Table } from '../model/table.js';
import type { JsonObject } from '../model/values/nested.js';
import { parseJson } from '../model/values/parse-json.js';
import { fieldValue, memberOf } from '../model/values/record.js';
import { STANDARD_SPELLING } from '../model/values/spelling.js';
import { toValue } from '../model/values/to-value.js';
import { isScalar, Refusal, showValue } from '../model/values/value-type.js';
import { tableOfSchema } from './build-table.js';
import type { AvroSchema } from './parse-schema.js';

export interface TableOptions {
  /** The length of every VARCHAR that has no `maxLength`. By default, and at 0, it is `*`. */
  readonly varLimit?: number;
}

/** One value for each column, by the column's name. */
export type Row = Record<string, unknown>;

const tableOptions = optionsOf<TableOptions>({ varLimit: v.optional(wholeNumber(0)) });

function checked(table: Table, record: unknown): Result<Batch, LakeError> {
  const batch = new Batch(table);
  const error = appendRecord(batch, record, 1, STANDARD_SPELLING);
  return error ? err(error.at({ record: undefined })) : ok(batch);
}

function leafOf(record: object, { path }: Column): unknown {
  return path.reduce<unknown>(
    (outer, field) => outer && fieldValue(outer as JsonObject, field),
    record,
  );
}

/** The value in a JSON column, or a Refusal. */
function fromJsonColumn({ type }: Column, value: unknown): unknown {
  const parsed = typeof value === 'string' ? parseJson(value) : value;
  if (parsed === null || parsed instanceof Refusal) return parsed;
  const canonical = type.fromValue(parsed, STANDARD_SPELLING, 0);
  return canonical instanceof Refusal ? canonical : toValue(type, canonical);
}

/** Derives a flat table from an Avro schema, and moves records between the two shapes. */
export const AvroTableMapper = {
  map(schema: AvroSchema, options: TableOptions = {}): Result<Table, LakeError> {
    return checkOptions(tableOptions, options).andThen(({ varLimit }) =>
      tableOfSchema(schema, varLimit),
    );
  },

  /** Checks a record and flattens it. Scalars stay as given; all else becomes JSON text. */
  flatten(table: Table, record: object): Result<Row, LakeError> {
    return checked(table, record).map((batch) =>
      Object.fromEntries(
        table.columns.map((column, index) => {
          const text = batch.text(0, index);
          if (text === null) return [column.name, null];
          return [
            column.name,
            isScalar(column.type) ? leafOf(record, column) : column.type.toJson(text),
          ];
        }),
      ),
    );
  },

  /** The inverse of `flatten`. */
  unflatten(table: Table, row: Readonly<Row>): Result<PlainRecord, LakeError> {
    const values: unknown[] = [];
    for (const column of table.columns) {
      const given = memberOf(row, column.name) ?? null;
      const value = isScalar(column.type) ? given : fromJsonColumn(column, given);
      if (value instanceof Refusal) return err(badCell(value, column.name, showValue(given)));
      values.push(value);
    }
    const record = nestValues(table, values);
    return checked(table, record).map(() => record);
  },
};
