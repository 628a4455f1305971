import type { Result } from 'neverthrow';
import { checkKind } from '../base/arguments.js';
import type { LakeError } from '../base/errors.js';
import type { Field, RecordType, ValueType } from './values/value-type.js';

export interface Column {
  readonly name: string;
  readonly sqlType: string;
  readonly nullable: boolean;
  readonly primaryKey: boolean;
  /** The source field, with dots between nested names. Keys and templates use this. */
  readonly field: string;
  /** How people know the column: the schema's `label`, or else the field. */
  readonly label: string;
  readonly type: ValueType;
  /** The schema's fields, from the top record down to this column's. */
  readonly path: readonly Field[];
}

/** A field of a table's record. It fills the columns from `first` up to `end`. */
export interface Member {
  readonly field: Field;
  readonly first: number;
  readonly end: number;
  /** The members of a nested record. A member without them is one column. */
  readonly members?: readonly Member[];
}

/** The flat columns of a record type. */
export interface Table {
  readonly name: string;
  readonly columns: readonly Column[];
  readonly record: RecordType;
  readonly members: readonly Member[];
}

/** The index of the column that a user means by a source field, or by its label. -1 if there is none. */
export function findColumn({ columns }: Table, field: string): number {
  const index = columns.findIndex((column) => column.field === field);
  return index >= 0 ? index : columns.findIndex((column) => column.label === field);
}

export function primaryKeyOf({ columns }: Table): string[] {
  return columns.filter((column) => column.primaryKey).map((column) => column.field);
}

export function checkTable(table: Table): Result<Table, LakeError> {
  return checkKind(table, 'columns', 'the table that AvroTableMapper.map gives');
}
