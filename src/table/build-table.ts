import { ok, type Result } from 'neverthrow';
import { fail, LakeError, okUnlessMistaken, quote } from '../base/errors.js';
import { MAX_COLUMNS, MAX_NESTING } from '../base/limits.js';
import type { Column, Member, Table } from '../model/table.js';
import { withMaxLength } from '../model/values/max-length.js';
import type { Field, RecordType } from '../model/values/value-type.js';
import { type AvroSchema, parseSchema } from './parse-schema.js';

function columnName(path: readonly Field[]): string {
  // A colName replaces the whole name so far, and a nested record's colName starts its leaves'.
  return path.reduce(
    (name, field) => field.colName ?? (name ? `${name}_` : '') + field.name.replaceAll('.', '_'),
    '',
  );
}

function columnAt(path: readonly Field[], varLimit: number): Column {
  const leaf = path.at(-1)!;
  const type = varLimit > 0 ? withMaxLength(leaf.type, varLimit) : leaf.type;
  return {
    name: columnName(path),
    sqlType: type.sqlType,
    nullable: path.some((field) => field.nullable),
    primaryKey: path.some((field) => field.primaryKey),
    field: path.map((field) => field.name).join('.'),
    label: path.map((field) => field.label ?? field.name).join('.'),
    type,
    path,
  };
}

function withType(column: Column, type = column.type): Column {
  return { ...column, type, sqlType: type.sqlType };
}

/** Case is ignored, as it is by most databases and when a header is matched. */
function findCollisions(columns: readonly Column[]): LakeError[] {
  const taken = new Map<string, Column>();
  return columns.flatMap((column) => {
    const earlier = taken.get(column.name.toLowerCase());
    taken.set(column.name.toLowerCase(), earlier ?? column);
    if (earlier === undefined) return [];
    const reason =
      `The fields ${quote(earlier.field)} and ${quote(column.field)} both give the column ` +
      `${quote(column.name)}. Set a different colName on one of them.`;
    return [new LakeError('name-collision', reason)];
  });
}

/** `leaves` are the columns of a table that this one is derived from. Each keeps its extent and its type. */
export function buildTable(
  name: string,
  record: RecordType,
  varLimit = 0,
  leaves: readonly Column[] = [],
): Result<Table, LakeError> {
  const columns: Column[] = [];
  const known = new Map(leaves.map((column) => [column.field, column.type]));
  // Named types can multiply: a short schema may describe more fields than memory holds.
  let fieldsLeft = MAX_COLUMNS;

  function membersOf({ fields }: RecordType, above: readonly Field[]): Member[] {
    if (above.length > MAX_NESTING) fieldsLeft = -1;
    return fields.flatMap((field) => {
      if (--fieldsLeft < 0) return [];
      const { type } = field;
      const path = [...above, field];
      const first = columns.length;
      const column = columnAt(path, varLimit);
      // A record inside itself has no last leaf, so it stays one JSON column.
      const flattens =
        type.kind === 'record' &&
        !known.has(column.field) &&
        [record, ...above.map((outer) => outer.type)].every(
          (outer) => outer.kind !== 'record' || outer.fields !== type.fields,
        );
      const members = flattens ? membersOf(type, path) : undefined;
      if (!flattens) columns.push(withType(column, known.get(column.field)));
      return [{ field, first, end: columns.length, members }];
    });
  }

  const members = membersOf(record, []);
  if (fieldsLeft < 0) {
    return fail(
      'limit-exceeded',
      `The schema has more than ${MAX_COLUMNS} fields or ${MAX_NESTING} levels.`,
    );
  }
  return okUnlessMistaken(
    { name, columns, record, members },
    findCollisions(columns),
    'invalid-schema',
  );
}

export function tableOfSchema(schema: AvroSchema, varLimit = 0): Result<Table, LakeError> {
  return parseSchema(schema)
    .andThen(({ record, tableName }) => buildTable(tableName, record, varLimit))
    .andThen((table) =>
      table.columns.length > 0 ? ok(table) : fail('invalid-schema', 'The schema has no fields.'),
    );
}
