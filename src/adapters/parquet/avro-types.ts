import type { SchemaElement, SchemaTree } from 'hyparquet';
import { ByteBuffer } from '../../base/byte-buffer.js';
import { toBytes } from '../../base/bytes.js';
import { quote } from '../../base/errors.js';
import { Cursor, LONGEST_VARINT } from '../../formats/avro/cursor.js';
import { decodeValue } from '../../formats/avro/decode-value.js';
import { type WireType, wireTypeOf } from '../../formats/avro/wire-type.js';
import {
  appendInt,
  appendWithLength,
  putBigLong,
  putLong,
  putSmallDecimal,
} from '../../formats/stored-rows/varints.js';
import { decimalBytes } from '../../model/values/decimal-bytes.js';
import { toJsonText } from '../../model/values/json-text.js';
import { isNumeric } from '../../model/values/value-type.js';

// Parquet's types as Avro's. Both keep counts for times and unscaled digits for decimals, so no value is rounded on the way.

export interface AvroType {
  readonly schema: unknown;
  append(out: ByteBuffer, value: never): void;
}

const UUID_BYTES = 16;
const NANOS_PER_MILLI = 1_000_000n;

/** Making a number of a bigint is slow, so a caller that has it already passes it. */
function appendLong(out: ByteBuffer, value: number | bigint, number = Number(value)): void {
  out.reserve(LONGEST_VARINT);
  out.length = Number.isSafeInteger(number)
    ? putLong(out.bytes, out.length, number)
    : putBigLong(out.bytes, out.length, BigInt(value));
}

function floating(schema: 'float' | 'double'): AvroType {
  return {
    schema,
    append(out, value: number) {
      out.reserve(8);
      if (schema === 'float') out.view.setFloat32(out.length, value, true);
      else out.view.setFloat64(out.length, value, true);
      out.length += schema === 'float' ? 4 : 8;
    },
  };
}

function decimal(precision: number | undefined, scale = 0): AvroType {
  return {
    schema: { type: 'bytes', logicalType: 'decimal', precision, scale },
    append(out, value: number | bigint | Uint8Array) {
      if (value instanceof Uint8Array) return appendWithLength(out, value);
      const units = Number(value);
      if (!Number.isSafeInteger(units))
        return appendWithLength(out, decimalBytes(toBytes(String(value))));
      out.reserve(LONGEST_VARINT);
      out.length = putSmallDecimal(out.bytes, out.length, units);
    },
  };
}

function count(logicalType: string): AvroType {
  const type = ['date', 'time-millis'].includes(logicalType) ? 'int' : 'long';
  const infinite = type === 'int' ? 2 ** 31 - 1 : 2 ** 63;
  return {
    schema: { type, logicalType },
    append(out, value: number | bigint) {
      const number = Number(value);
      if (Math.abs(number) >= infinite)
        throw new Error('It has an infinite date or timestamp. Write null for those.');
      appendLong(out, value, number);
    },
  };
}

/** As text, since it has nanoseconds and yet reaches past the year 2262. */
const INT96: AvroType = {
  schema: 'string',
  append(out, nanos: bigint) {
    const fraction = ((nanos % NANOS_PER_MILLI) + NANOS_PER_MILLI) % NANOS_PER_MILLI;
    const millis = new Date(Number((nanos - fraction) / NANOS_PER_MILLI)).toISOString();
    appendWithLength(out, toBytes(millis.replace('Z', `${String(fraction).padStart(6, '0')}Z`)));
  },
};

function timeType({
  type,
  converted_type: old,
  logical_type: logical,
}: SchemaElement): AvroType | undefined {
  if (type === 'INT96') return INT96;
  if (logical?.type === 'TIME' && logical.unit === 'NANOS') return undefined;
  if (logical?.type === 'TIME') return count(`time-${logical.unit.toLowerCase()}`);
  if (logical?.type === 'TIMESTAMP')
    return count(
      `${logical.isAdjustedToUTC ? '' : 'local-'}timestamp-${logical.unit.toLowerCase()}`,
    );
  const name = old ?? logical?.type ?? '';
  return /^(?:DATE|TIME)/.test(name) ? count(name.toLowerCase().replace('_', '-')) : undefined;
}

/** It also strips the element of what would make hyparquet convert its values. */
function leafType(element: SchemaElement, name: string): AvroType {
  const given = { ...element };
  const { type, converted_type: old, logical_type: logical } = given;
  const kind = logical?.type ?? old;
  const isUnsigned = logical?.type === 'INTEGER' ? !logical.isSigned : old?.startsWith('UINT');
  if (isUnsigned && type === 'INT64') return decimal(20);
  if (isUnsigned) return { schema: 'long', append: appendLong };
  if (kind === 'FLOAT16') return floating('float');
  delete element.converted_type;
  delete element.logical_type;

  const time = timeType(given);
  if (time) return time;
  if (logical?.type === 'DECIMAL') return decimal(logical.precision, logical.scale);
  if (kind === 'DECIMAL') return decimal(given.precision, given.scale);
  if (kind === 'UUID')
    return {
      schema: { type: 'fixed', name, size: UUID_BYTES, logicalType: 'uuid' },
      append: (out, value: Uint8Array) => out.append(value),
    };
  if (type === 'BOOLEAN')
    return { schema: 'boolean', append: (out, value: boolean) => appendInt(out, -Number(value)) };
  if (type === 'FLOAT' || type === 'DOUBLE') return floating(type === 'FLOAT' ? 'float' : 'double');
  if (type === 'INT32' || type === 'INT64') return { schema: 'long', append: appendLong };
  const isText = ['STRING', 'UTF8', 'ENUM', 'JSON'].includes(kind ?? '');
  return { schema: isText ? 'string' : 'bytes', append: appendWithLength };
}

function appendItems<T>(out: ByteBuffer, items: readonly T[], append: (item: T) => void): void {
  if (items.length > 0) appendInt(out, items.length);
  for (const item of items) append(item);
  appendInt(out, 0);
}

function arrayOf(item: AvroType): AvroType {
  return {
    schema: { type: 'array', items: item.schema },
    append: (out, items: never[] | undefined) =>
      appendItems(out, items ?? [], (one) => item.append(out, one)),
  };
}

/** A key of another type than text becomes what a column of that type would give. */
function keyType(key: AvroType): AvroType['append'] {
  if (key.append === appendWithLength) return appendWithLength;
  const [[, wire]] = wireTypeOf({
    type: 'record',
    name: 'entry',
    fields: [{ name: 'key', type: key.schema }],
  })!.fields as [[string, WireType]];
  const cursor = new Cursor(new ByteBuffer());
  return (out, given) => {
    cursor.data.length = 0;
    key.append(cursor.data, given);
    cursor.reset(0, cursor.data.length);
    const value = decodeValue(wire, cursor);
    const text = typeof value === 'string' || isNumeric(value) ? String(value) : toJsonText(value);
    if (cursor.isBroken) throw new Error('A key of one of its maps is not UTF-8.');
    appendWithLength(out, toBytes(text));
  };
}

function optional(type: AvroType): AvroType {
  return {
    schema: ['null', type.schema],
    append(out, value) {
      const isNull = value === null || value === undefined;
      appendInt(out, Number(!isNull));
      if (!isNull) type.append(out, value);
    },
  };
}

/** The type of each column. It throws for one that Avro has no place for. */
export function columnTypes(root: SchemaTree): { schema: object; columns: AvroType[] } {
  let names = 0;

  function recordOf({ children }: SchemaTree): { schema: object; columns: AvroType[] } {
    const columns = children.map(typeOf);
    const fields = children.map(({ element }, index) => ({
      name: element.name,
      type: columns[index]!.schema,
    }));
    return { schema: { type: 'record', name: `type${names++}`, fields }, columns };
  }

  // The shapes that are told apart here are those that hyparquet gives.
  function valueType(node: SchemaTree): AvroType {
    const { element, children, path } = node;
    const [only] = children;
    if (only === undefined) return leafType(element, `type${names++}`);
    if (element.logical_type?.type === 'VARIANT')
      throw new Error(
        `Its column ${quote(path.join('.'))} is a VARIANT. Write it as JSON or as a struct.`,
      );
    const isWrapper = children.length === 1 && only.element.repetition_type === 'REPEATED';
    if (isWrapper && element.converted_type === 'LIST' && only.children.length <= 1)
      return only.children[0] ? arrayOf(typeOf(only.children[0])) : typeOf(only);
    if (isWrapper && element.converted_type === 'MAP' && only.children.length === 2) {
      // As a map, hyparquet would make an object of it, and lose the key "__proto__".
      delete element.converted_type;
      const [key, held] = only.children as [SchemaTree, SchemaTree];
      const value = typeOf(held);
      const appendKey = keyType(valueType(key));
      return {
        schema: { type: 'map', values: value.schema },
        append: (out, map: Record<string, Record<string, never>[]>) =>
          appendItems(out, map[only.element.name]!, (entry) => {
            appendKey(out, entry[key.element.name]!);
            value.append(out, entry[held.element.name]!);
          }),
      };
    }
    // hyparquet would lose its values.
    if (children.some((child) => child.element.name === '__proto__'))
      throw new Error(
        `Its column ${quote(path.join('.'))} has a field named "__proto__". Rename it.`,
      );
    const { schema, columns } = recordOf(node);
    return {
      schema,
      append: (out, struct: Record<string, never>) =>
        children.forEach((child, index) =>
          columns[index]!.append(out, struct[child.element.name]!),
        ),
    };
  }

  function typeOf(node: SchemaTree): AvroType {
    const { repetition_type: repetition } = node.element;
    const type = valueType(node);
    return repetition === 'REQUIRED'
      ? type
      : repetition === 'REPEATED'
        ? arrayOf(type)
        : optional(type);
  }

  return recordOf(root);
}
