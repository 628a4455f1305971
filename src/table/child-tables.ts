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
  /** The columns of one of its elements. */
  readonly element: Table;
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

export function keyField(
  name: string,
  { type, nullable }: Pick<Column, 'type' | 'nullable'>,
): Field {
  return { name, type, nullable, aliases: [], primaryKey: true };
}

/** A record that holds its own kind would need tables without end, so it stays JSON. */
function arraysIn({ columns }: Table, above: readonly RecordType[]): Column[] {
  return columns.filter((column) =>
    above.every((outer) => outer.fields !== (elementRecord(column) ?? outer).fields),
  );
}

export function hasChildren(table: Table): boolean {
  return arraysIn(table, [table.record]).length > 0;
}

/** Elements often repeat their parent's key, and arrays their parent's name, so a link's name may be taken. */
function apartFrom({ columns }: Table, links: readonly Field[]): Field[] {
  const taken = new Set(
    columns.flatMap(({ name, path }) => [name, path[0]!.name].map((own) => own.toLowerCase())),
  );
  return links.map((field) => {
    let { name } = field;
    while (taken.has(name.toLowerCase())) name = `_${name}`;
    taken.add(name.toLowerCase());
    return { ...field, name };
  });
}

/** The table has the `leading` fields before its own. They are the first of its keys. */
function grow(
  whole: Table,
  leading: readonly Field[],
  ownKeys: readonly string[],
  above: readonly RecordType[],
): Result<TableTree, LakeError> {
  const isRoot = above.length === 1;
  const sources = arraysIn(whole, above);
  const own = without(
    whole.record.fields,
    sources.map(({ path }) => path),
  ).map((field) => (isRoot ? field : { ...field, primaryKey: false }));
  const record = recordType(whole.record.name, [...apartFrom(whole, leading), ...own]);
  return buildTable(whole.name, record, 0, whole.columns).andThen((table) => {
    const keys = [
      ...table.columns.slice(0, leading.length),
      ...ownKeys.map((field) => table.columns[findColumn(table, field)]!),
    ];
    const inherited = keys.map((key) =>
      keyField(isRoot ? `${whole.name}_${key.name}` : key.name, key),
    );
    const children = sources.map((source) => {
      const held = elementRecord(source)!;
      const position = keyField(`${source.name}_position`, {
        type: integerType(32),
        nullable: false,
      });
      return buildTable(`${whole.name}_${source.name}`, held).andThen((element) =>
        grow(element, [...inherited, position], [], [...above, held]).map((tree): ChildTable => ({
          ...tree,
          source,
          element,
        })),
      );
    });
    return Result.combine(children).map((all) => ({ table, keys, children: all }));
  });
}

export function checkKeys(table: Table, keys: readonly string[]): Result<void, LakeError> {
  const choices = table.columns
    .filter((column) => !elementRecord(column))
    .map((column) => column.field);
  const unknown = keys.find(
    (key) => !choices.includes(table.columns[findColumn(table, key)]?.field ?? key),
  );
  return unknown === undefined
    ? ok()
    : fail(
        'invalid-options',
        `There is no field ${quote(unknown)} to be a key. ${suggest(unknown, choices)}`,
      );
}

export function treeOf(
  table: Table,
  keys: readonly string[] = primaryKeyOf(table),
  leading: readonly Field[] = [],
): Result<TableTree, LakeError> {
  return checkKeys(table, keys)
    .andThen(() => grow(table, leading, keys, [table.record]))
    .andThen((tree) =>
      tree.keys.length > 0 || tree.children.length === 0
        ? ok(tree)
        : fail(
            'invalid-options',
            "A child table needs its parent's key. Mark a field as primaryKey, or pass keys.",
          ),
    );
}
