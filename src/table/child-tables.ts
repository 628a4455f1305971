import { ok, Result } from 'neverthrow';
import { fail, type LakeError, quote } from '../base/errors.js';
import { suggest } from '../base/suggest.js';
import { type Column, findColumn, primaryKeyOf, type Table } from '../model/table.js';
import { integerType } from '../model/values/integer.js';
import { recordType } from '../model/values/record.js';
import type { Field, RecordType } from '../model/values/value-type.js';
import { buildTable } from './build-table.js';

/** A table whose arrays of records have moved to tables of their own. */
export interface TableTree {
  readonly table: Table;
  /** The columns that tell its rows apart: in a child, its parent's and then its position. */
  readonly keys: readonly Column[];
  readonly children: readonly ChildTable[];
}

export interface ChildTable extends TableTree {
  /** The parent's JSON column that this table replaces. */
  readonly source: Column;
}

function elementRecord({ type }: Column): RecordType | undefined {
  return type.kind === 'array' && type.element.type.kind === 'record'
    ? type.element.type
    : undefined;
}

function without(fields: readonly Field[], paths: readonly (readonly Field[])[]): Field[] {
  return fields.flatMap((field) => {
    const inner = paths.filter((path) => path[0] === field).map((path) => path.slice(1));
    if (inner.length === 0) return [field];
    const { type } = field;
    return type.kind === 'record'
      ? [{ ...field, type: recordType(type.name, without(type.fields, inner)) }]
      : [];
  });
}

function keyField(name: string, { type, nullable }: Pick<Column, 'type' | 'nullable'>): Field {
  return { name, type, nullable, aliases: [], primaryKey: true };
}

function grow(
  whole: Table,
  keyFields: readonly string[],
  above: readonly RecordType[],
): Result<TableTree, LakeError> {
  // A record that holds its own kind would need tables without end, so it stays JSON.
  const sources = whole.columns.filter((column) =>
    above.every((outer) => outer.fields !== (elementRecord(column) ?? outer).fields),
  );
  const fields = without(
    whole.record.fields,
    sources.map(({ path }) => path),
  );
  return buildTable(whole.name, recordType(whole.record.name, fields)).andThen((table) => {
    const keys = keyFields.map((field) => table.columns[findColumn(table, field)]!);
    const inherited = keys.map((key) =>
      keyField(above.length === 1 ? `${whole.name}_${key.name}` : key.name, key),
    );
    const children = sources.map((source) => {
      const record = elementRecord(source)!;
      const own = [
        ...inherited,
        keyField(`${source.name}_position`, { type: integerType(32), nullable: false }),
      ];
      const members = record.fields.map((field) => ({ ...field, primaryKey: false }));
      return buildTable(
        `${whole.name}_${source.name}`,
        recordType(record.name, [...own, ...members]),
      )
        .andThen((child) =>
          grow(
            child,
            own.map(({ name }) => name),
            [...above, record],
          ),
        )
        .map((tree): ChildTable => ({ ...tree, source }));
    });
    return Result.combine(children).map((all) => ({ table, keys, children: all }));
  });
}

export function treeOf(table: Table, given?: readonly string[]): Result<TableTree, LakeError> {
  const keys = given ?? primaryKeyOf(table);
  const choices = table.columns
    .filter((column) => !elementRecord(column))
    .map((column) => column.field);
  const unknown = keys.find(
    (key) => !choices.includes(table.columns[findColumn(table, key)]?.field ?? key),
  );
  if (unknown !== undefined)
    return fail(
      'invalid-options',
      `There is no field ${quote(unknown)} to be a key. ${suggest(unknown, choices)}`,
    );
  return grow(table, keys, [table.record]).andThen((tree) =>
    keys.length > 0 || tree.children.length === 0
      ? ok(tree)
      : fail(
          'invalid-options',
          "A child table needs its parent's key. Mark a field as primaryKey, or pass keys.",
        ),
  );
}
