import { isAvroName } from '../../infer/field-names.js';
import type { Column, Table } from '../../model/table.js';
import { isScalar, type ValueType } from '../../model/values/value-type.js';
import { Form, FORMS } from '../avro/cursor.js';
import { Envelope } from './envelope.js';

// How a table's rows are kept in Avro. docs/stored-format.md describes it.

export const enum Wire {
  Null,
  Boolean,
  Integer,
  Double,
  Float,
  Text,
  Date,
  Time,
  Timestamp,
  Decimal,
  Bytes,
  /** The number of a union's branch, and that branch's text. */
  Branch,
}

export interface StoredColumn {
  readonly wire: Wire;
  readonly form: Form;
  /** Whether it is a union with null. */
  readonly isOptional: boolean;
  readonly type: ValueType;
  /** Its digits after the point. */
  readonly scale: number;
}

const WIRES: Partial<Record<ValueType['kind'], Wire>> = {
  null: Wire.Null,
  boolean: Wire.Boolean,
  integer: Wire.Integer,
  double: Wire.Double,
  float: Wire.Float,
  date: Wire.Date,
  time: Wire.Time,
  timestamp: Wire.Timestamp,
  'local-timestamp': Wire.Timestamp,
  decimal: Wire.Decimal,
  bytes: Wire.Bytes,
  fixed: Wire.Bytes,
  union: Wire.Branch,
};

export function storedColumn({ type, nullable }: Column): StoredColumn {
  const scale = (isScalar(type) && type.scale) || 0;
  const usual = WIRES[type.kind] ?? Wire.Text;
  // A long holds nanoseconds only from 1677 to 2262.
  const wire = usual === Wire.Timestamp && scale === 9 ? Wire.Text : usual;
  const isScalarForm = isScalar(type) && wire !== Wire.Text;
  const form =
    wire === Wire.Bytes ? Form.Bytes : isScalarForm ? FORMS[type.avro.type as string]! : Form.Text;
  return { wire, form, isOptional: nullable && wire !== Wire.Null, type, scale };
}

function avroType({ wire, type }: StoredColumn, index: number): unknown {
  if (wire === Wire.Branch) {
    const fields = [
      { name: 'branch', type: 'int' },
      { name: 'text', type: 'string' },
    ];
    return { type: 'record', name: `Union${index}`, fields };
  }
  if (wire === Wire.Bytes) return 'bytes';
  if (!isScalar(type) || (wire === Wire.Text && type.kind !== 'uuid')) return 'string';
  return type.avro.logicalType === undefined ? type.avro.type : type.avro;
}

/** The schema of a container. Each row stands in an envelope, so that no name of a column can clash. */
export function containerSchema({ columns }: Table): object {
  const taken = new Set(columns.map(({ name }) => name));
  const fields = columns.map((column, index) => {
    const stored = storedColumn(column);
    const type = stored.isOptional ? ['null', avroType(stored, index)] : avroType(stored, index);
    if (isAvroName(column.name)) return { name: column.name, type };
    let name = `column_${index + 1}`;
    while (taken.has(name)) name += '_';
    return { name, type, label: column.name };
  });
  return {
    type: 'record',
    name: 'turtlelake.StoredRow',
    fields: [
      { name: 'locator', type: { type: 'fixed', name: 'Locator', size: Envelope.LocatorBytes } },
      { name: 'sequence', type: 'int' },
      { name: 'deleted', type: 'boolean' },
      { name: 'row', type: { type: 'record', name: 'Row', fields } },
    ],
  };
}
