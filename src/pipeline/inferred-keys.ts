import { LakeError, quote } from '../base/errors.js';
import { columnAt } from '../dedupe/key-columns.js';
import { pathsOf } from '../dedupe/key-options.js';
import type { Batch } from '../model/batch.js';
import type { Column, Table } from '../model/table.js';
import { tableOfSchema } from '../table/build-table.js';
import type { AvroSchema } from '../table/parse-schema.js';
import type { StoredDefinition } from './definition.js';

// Inference widens a column to hold any value. A key's column must not follow suit: another type
// would merge keys, or order them otherwise.

const FRACTIONS = ['double', 'decimal'];

interface FieldNode {
  readonly name: string;
  type: unknown;
}

function nodeOf(schema: object, { path }: Column): FieldNode | undefined {
  let node: FieldNode | undefined = { name: '', type: schema };
  for (const { name } of path) {
    const branches = [node?.type].flat() as ({ fields?: FieldNode[] } | undefined)[];
    node = branches.flatMap((type) => type?.fields ?? []).find((field) => field.name === name);
  }
  return node;
}

function columnsAt(schema: AvroSchema | undefined, paths: readonly string[]): Column[] {
  const table = schema && paths.length > 0 ? tableOfSchema(schema).unwrapOr(undefined) : undefined;
  return table ? paths.flatMap((path) => columnAt(table, path).unwrapOr([])) : [];
}

/** The columns of the keys, the delete marker, the cursor and a time to partition by, whose types earlier runs have settled. */
export function fixedColumns(definition: StoredDefinition, stored: object | undefined): Column[] {
  const { strategy = 'full-refresh', outputSchema, cursor, partitionBy } = definition;
  const time = typeof partitionBy === 'object' && partitionBy.by ? [partitionBy.path] : [];
  if (strategy === 'full-refresh' || outputSchema) return [];
  return columnsAt(stored, [
    ...pathsOf(definition),
    ...(cursor ? [cursor.path] : []),
    ...time,
  ]).filter(({ type }) => type.kind !== 'null' && type.sqlType !== 'INTEGER');
}

/** With an output schema, those that it has as text, unless earlier runs have read them as fractions. */
function keysKeptAsText(
  { uniqueKeys = [], outputSchema }: StoredDefinition,
  stored: object | undefined,
): readonly string[] {
  const kindAt = (schema: AvroSchema | undefined, path: string): string | undefined =>
    columnsAt(schema, [path])[0]?.type.kind;
  return outputSchema
    ? uniqueKeys.filter(
        (path) =>
          kindAt(outputSchema, path) === 'string' && !FRACTIONS.includes(kindAt(stored, path)!),
      )
    : uniqueKeys;
}

/** An inferred schema in which keys keep their types. In CSV, `1.1` and `1.10` are two keys. */
export function withKeyTypes(
  inferred: object,
  definition: StoredDefinition,
  stored: object | undefined,
  hasCells: boolean,
): object {
  const schema = structuredClone(inferred);
  const retype = (column: Column, type: unknown): void => {
    const node = nodeOf(schema, column);
    if (node && type) node.type = type;
  };
  const unique = hasCells ? keysKeptAsText(definition, stored) : [];
  for (const column of columnsAt(schema, unique))
    if (FRACTIONS.includes(column.type.kind)) retype(column, ['null', 'string']);
  for (const column of fixedColumns(definition, stored))
    retype(column, nodeOf(stored!, column)?.type);
  return schema;
}

/** A value that would widen a fixed column is a bad row. */
export function asBadKey(error: LakeError, table: Table, fixed: readonly string[]): LakeError {
  const { location } = error;
  if (error.code !== 'outgrown-schema' || !fixed.includes(location.column!)) return error;
  const { type } = table.columns.find(({ name }) => name === location.column)!;
  const reason = `Expected the type ${type.kind}, which the first run fixed for this key.`;
  return new LakeError('bad-row', reason, { location });
}

const NUMBER_OR_TIME = /^(?:-?[1-9]\d*(?:\.\d+)?$|\d{4}-\d\d-\d\d(?:$|[T ]\d))/;

/** Refuses to order numbers or times as text, in a column that only inference has made text. */
export function checkOrderedAsText(batch: Batch, column: number): LakeError | undefined {
  const { name } = batch.table.columns[column]!;
  for (let row = 0; row < batch.rowCount; row++) {
    const value = batch.text(row, column);
    if (value === null || !NUMBER_OR_TIME.test(value)) continue;
    return new LakeError(
      'invalid-definition',
      `This would be ordered as text, because the values of ${quote(name)} are quoted numbers or are not all of one type. Give a schema with the type that orders them; inferSchema gives one to edit.`,
      { location: { ...batch.origin.locate(row), column: name, value } },
    );
  }
  return undefined;
}
