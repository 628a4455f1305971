import { fitName, type Names } from './names.js';
import type { DeclaredColumn, SqlTable } from './table-plan.js';

export function columnDefinition({ name, type, isRequired }: DeclaredColumn, names: Names): string {
  return `${names.quote(name)} ${type}${isRequired ? ' NOT NULL' : ''}`;
}

/** A key with a part that may be null can only be a unique index. */
export function hasPrimaryKey({ key, isUnique }: SqlTable): boolean {
  return isUnique && key.every(({ isRequired }) => isRequired);
}

export function createTable(table: SqlTable, names: Names, withPrimaryKey: boolean): string {
  const parts = table.columns.map((column) => columnDefinition(column, names));
  if (withPrimaryKey && hasPrimaryKey(table)) parts.push(`PRIMARY KEY (${names.list(table.key)})`);
  return `CREATE TABLE ${names.table(table.name)} (${parts.join(', ')})`;
}

export function addPrimaryKey({ name, key }: SqlTable, names: Names): string {
  return `ALTER TABLE ${names.table(name)} ADD PRIMARY KEY (${names.list(key)})`;
}

export function createIndex(
  { name, key, isUnique }: SqlTable,
  names: Names,
  tag = 'turtlelake',
): string {
  const index = names.quote(fitName(`${name}_${tag}_key`, names.dialect));
  return `CREATE ${isUnique ? 'UNIQUE ' : ''}INDEX ${index} ON ${names.table(name)} (${names.list(key)})`;
}
