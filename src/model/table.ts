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
