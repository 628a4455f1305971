import type { Result } from 'neverthrow';
import { LakeError, okUnlessMistaken, quote } from '../base/errors.js';
import { primaryKeyOf, type Table } from '../model/table.js';
import { integerType } from '../model/values/integer.js';
import { stringType } from '../model/values/string.js';
import type { Field, ValueType } from '../model/values/value-type.js';
import {
  type ChildTable,
  hasChildren,
  keyField,
  type TableTree,
  treeOf,
} from '../table/child-tables.js';
import type { Dialect } from './dialect.js';
import { fitColumnName, fitName, foldName, isSqlName } from './names.js';

const SLICE = keyField('_slice', { type: stringType, nullable: false });
const ROW = keyField('_row', { type: integerType(64), nullable: false });

/** What the database knows of a column. */
export interface DeclaredColumn {
  readonly name: string;
  readonly type: string;
  readonly isRequired: boolean;
}

export interface SqlColumn extends DeclaredColumn {
  /** Where its values are in a batch, and of which type. */
  readonly index: number;
  readonly valueType: ValueType;
  readonly field: string;
}

export interface SqlTable {
  readonly name: string;
  readonly columns: readonly SqlColumn[];
  /** A child's key starts with that of the root. */
  readonly key: readonly SqlColumn[];
  readonly isUnique: boolean;
  /** The field of the parent that a child's rows are from. */
  readonly field?: string;
}

export interface TablePlan {
  readonly tree: TableTree;
  /** The root, and then each child before its own. */
  readonly tables: readonly SqlTable[];
  /** Whether the root starts with a column for the slice's name, and one that numbers its rows. */
  readonly hasSlices: boolean;
  readonly numbersRows: boolean;
}

export interface TableRequest {
  readonly name: string;
  /** The fields of the unique keys. */
  readonly keys: readonly string[];
  readonly hasSlices: boolean;
}

export function sqlTableOf(
  { table, keys, source }: Pick<TableTree, 'table' | 'keys'> & Partial<Pick<ChildTable, 'source'>>,
  dialect: Dialect,
  /** The parts of the root's key, which a child repeats. A key of one part is never null, if it is enforced. */
  { keyParts, isUnique }: { keyParts: number; isUnique: boolean },
): SqlTable {
  const columns = table.columns.map((column, index): SqlColumn => {
    const place = keys.indexOf(column);
    return {
      name: fitColumnName(column.name, dialect),
      type: dialect.typeOf(column.type, place < 0 ? 0 : keyParts),
      isRequired: !column.nullable || (place === 0 && keyParts === 1 && isUnique),
      index,
      valueType: column.type,
      field: column.field,
    };
  });
  const key = keys.map((column) => columns[table.columns.indexOf(column)]!);
  return { name: fitName(table.name, dialect), columns, key, isUnique, field: source?.field };
}

/** A column that has only ever been null waits for its type, which could not be changed at no cost. */
function withoutUntyped(table: SqlTable): SqlTable {
  const columns = table.columns.filter(
    (column) => column.valueType.kind !== 'null' || table.key.includes(column),
  );
  return columns.length > 0 ? { ...table, columns } : table;
}

function flattened(tree: TableTree): TableTree[] {
  return [tree, ...tree.children.flatMap(flattened)];
}

function nameMistakes(names: readonly string[], what: string, dialect: Dialect): LakeError[] {
  const taken = new Set<string>();
  return names.flatMap((name) => {
    if (!isSqlName(name))
      return new LakeError(
        'invalid-schema',
        `SQL cannot have the name ${quote(name)}. Set a colName.`,
      );
    if (taken.size < taken.add(foldName(name, dialect)).size) return [];
    const reason = `Two fields give the ${what} ${quote(name)}. Set a different colName on one of them.`;
    return new LakeError('name-collision', reason);
  });
}

/** The tables that hold a data set's rows. */
export function planTables(
  table: Table,
  { name, keys, hasSlices }: TableRequest,
  dialect: Dialect,
): Result<TablePlan, LakeError> {
  // A primaryKey that no strategy enforces still links children to their parent.
  const own = keys.length > 0 ? keys : primaryKeyOf(table);
  const numbersRows = own.length === 0 && hasChildren(table);
  const leading: Field[] = [...(hasSlices ? [SLICE] : []), ...(numbersRows ? [ROW] : [])];
  const isUnique = keys.length > 0 || numbersRows;
  return treeOf({ ...table, name }, own, leading).andThen((tree) => {
    const rules = { keyParts: tree.keys.length, isUnique };
    const tables = flattened(tree).map((one) => withoutUntyped(sqlTableOf(one, dialect, rules)));
    const namesOf = (things: readonly { name: string }[]): string[] =>
      things.map((one) => one.name);
    const mistakes = [
      ...nameMistakes(namesOf(tables), 'table', dialect),
      ...tables.flatMap(({ columns }) => nameMistakes(namesOf(columns), 'column', dialect)),
    ];
    return okUnlessMistaken({ tree, tables, hasSlices, numbersRows }, mistakes, 'invalid-schema');
  });
}
