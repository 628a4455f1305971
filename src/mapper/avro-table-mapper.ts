import { err, ok, type Result } from 'neverthrow';
import * as v from 'valibot';
import type { LakeError } from '../base/errors.js';
import { checkOptions, optionsOf, wholeNumber } from '../base/options.js';
import { RecordFiller } from '../formats/objects/record-filler.js';
import { badCell, Batch } from '../model/batch.js';
import { leafOf, nestValues, type PlainRecord } from '../model/records.js';
import { checkTable, type Column, type Table } from '../model/table.js';
import { isObject } from '../model/values/nested.js';
import { parseJson } from '../model/values/parse-json.js';
import { memberOf } from '../model/values/record.js';
import { STANDARD_SPELLING } from '../model/values/spelling.js';
import { toValue } from '../model/values/to-value.js';
import { expected, isScalar, Refusal, showValue } from '../model/values/value-type.js';
import { tableOfSchema } from '../table/build-table.js';
import { type TableTree, treeOf } from '../table/child-tables.js';
import type { AvroSchema } from '../table/parse-schema.js';

export interface TableOptions {
  /** The length of every VARCHAR that has no `maxLength`. By default, and at 0, it is `*`. */
  readonly varLimit?: number;
}

export interface ChildTableOptions {
  /** The source fields that tell records apart. By default those marked `primaryKey`. */
  readonly keys?: readonly string[];
}

/** One value for each column, by the column's name. */
export type Row = Record<string, unknown>;

const tableOptions = optionsOf<TableOptions>({ varLimit: v.optional(wholeNumber(0)) });

const childOptions = optionsOf<ChildTableOptions>({ keys: v.optional(v.array(v.string())) });
const fillers = new WeakMap<Table, RecordFiller>();

/** The record as the only row of a batch, which is valid until the next call. */
function checked(given: Table, record: unknown): Result<Batch, LakeError> {
  return checkTable(given).andThen((table) => {
    const filler = fillers.getOrInsertComputed(table, () => new RecordFiller(new Batch(table)));
    filler.batch.clear();
    const error = filler.append(record, 1);
    return error ? err(error) : ok(filler.batch);
  });
}

/** The value in a JSON column, or a Refusal. */
function fromJsonColumn({ type }: Column, value: unknown): unknown {
  const parsed = typeof value === 'string' ? parseJson(value) : value;
  if (parsed === null || parsed instanceof Refusal) return parsed;
  const canonical = type.fromValue(parsed, STANDARD_SPELLING, 0);
  return canonical instanceof Refusal ? canonical : toValue(type, canonical);
}

function flatten(table: Table, record: object): Result<Row, LakeError> {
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
}

function emptyRows({ table, children }: TableTree): [string, Row[]][] {
  return [[table.name, []], ...children.flatMap(emptyRows)];
}

function addRows(
  { table, keys, children }: TableTree,
  record: object,
  rows: Record<string, Row[]>,
): LakeError | undefined {
  const row = flatten(table, record);
  if (row.isErr()) return row.error;
  rows[table.name]!.push(row.value);
  for (const child of children) {
    const { name, nullable } = child.source;
    const elements = leafOf(record, child.source) ?? (nullable ? [] : undefined);
    if (!Array.isArray(elements)) return badCell(expected('an array'), name);
    for (const [position, element] of elements.entries()) {
      if (element === null) continue;
      if (!isObject(element))
        return badCell(expected('an object'), `${name}[${position}]`, showValue(element));
      const values = [...keys.map((key) => row.value[key.name]), position];
      const error = addRows(
        child,
        {
          ...element,
          ...Object.fromEntries(child.keys.map((key, index) => [key.field, values[index]])),
        },
        rows,
      );
      if (error) return error;
    }
  }
  return undefined;
}

/** Derives a flat table from an Avro schema, and moves records between the two shapes. */
export const AvroTableMapper = {
  map(schema: AvroSchema, options: TableOptions = {}): Result<Table, LakeError> {
    return checkOptions(tableOptions, options).andThen(({ varLimit }) =>
      tableOfSchema(schema, varLimit),
    );
  },

  /** Checks a record and flattens it. Scalars stay as given; all else becomes JSON text. */
  flatten,

  /** The inverse of `flatten`. */
  unflatten(table: Table, row: Readonly<Row>): Result<PlainRecord, LakeError> {
    if (checkTable(table).isErr() || !isObject(row)) return checked(table, row).map(() => ({}));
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

  /** Moves each array of records, at any depth, to a child table with its parent's key and a position. */
  withChildren(table: Table, options: ChildTableOptions = {}): Result<TableTree, LakeError> {
    return checkTable(table)
      .andThen(() => checkOptions(childOptions, options))
      .andThen(({ keys }) => treeOf(table, keys));
  },

  /** A record as rows, by the name of each table of the tree. */
  flattenAll(tree: TableTree, record: object): Result<Record<string, Row[]>, LakeError> {
    const rows = Object.fromEntries(emptyRows(tree));
    const error = addRows(tree, record, rows);
    return error ? err(error) : ok(rows);
  },
};
