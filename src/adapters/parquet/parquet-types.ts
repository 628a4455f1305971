import type { SchemaElement } from 'hyparquet';
import { SECONDS_PER_DAY } from '../../base/calendar.js';
import { LakeError } from '../../base/errors.js';
import { toJsonText } from '../../model/values/json-text.js';
import type { Field, ScalarType, Slot, ValueType } from '../../model/values/value-type.js';
import { decimalSizeOf } from '../../sql/dialect.js';

/** A column, or part of one, in a Parquet file. */
export interface ParquetType {
  /** Its own element, and then those below it. */
  readonly elements: readonly SchemaElement[];
  /** From a record's value, which is not null, to what hyparquet-writer stores exactly. */
  readonly convert: (value: never) => unknown;
}

type Leaf = readonly [element: Omit<SchemaElement, 'name'>, convert?: ParquetType['convert']];

const UNITS = { 3: 'MILLIS', 6: 'MICROS', 9: 'NANOS' } as const;
const TEXT = {
  type: 'BYTE_ARRAY',
  converted_type: 'UTF8',
  logical_type: { type: 'STRING' },
} as const;
const JSON_TEXT: Leaf = [TEXT, (value) => toJsonText(value)];
/** Most readers take no decimal of more digits. */
const MOST_DECIMAL_DIGITS = 38;

const LENGTH_WITH_MILLIS = '1970-01-01T00:00:00.000'.length;

function unitsOf(iso: string, scale: number): bigint {
  const millis = Date.parse(iso.endsWith('Z') ? iso : `${iso}Z`);
  if (scale === 3) return BigInt(millis);
  const finer = iso
    .slice(LENGTH_WITH_MILLIS)
    .replace('Z', '')
    .padEnd(scale - 3, '0');
  const units = BigInt(millis) * (scale === 6 ? 1000n : 1_000_000n) + BigInt(finer);
  if (units === BigInt.asIntN(64, units)) return units;
  const reason = 'Parquet holds nanoseconds only from 1677 to 2262. Use a type of microseconds.';
  throw new LakeError('bad-row', reason, { location: { value: iso } });
}

function decimalLeaf(type: ScalarType): Leaf {
  const { precision, scale } = decimalSizeOf(type);
  if (precision > MOST_DECIMAL_DIGITS) return [TEXT];
  const size =
    precision <= 18
      ? ({ type: 'INT64' } as const)
      : ({ type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16 } as const);
  return [
    {
      ...size,
      converted_type: 'DECIMAL',
      precision,
      scale,
      logical_type: { type: 'DECIMAL', precision, scale },
    },
    (text: string) => BigInt(text.replace('.', '')),
  ];
}

function leafOf(type: ScalarType): Leaf {
  const { kind, scale = 0, avro } = type;
  const unit = UNITS[scale as keyof typeof UNITS];
  switch (kind) {
    case 'boolean':
    case 'float':
    case 'double':
      return [{ type: kind.toUpperCase() as Uppercase<typeof kind> }];
    case 'integer':
      if (avro.type === 'long') return [{ type: 'INT64' }, BigInt];
      return [{ type: 'INT32', converted_type: `INT_${(avro.size as 8 | 16 | undefined) ?? 32}` }];
    case 'decimal':
      return decimalLeaf(type);
    case 'uuid':
      return [{ type: 'FIXED_LEN_BYTE_ARRAY', type_length: 16, logical_type: { type: 'UUID' } }];
    case 'bytes':
    case 'fixed':
      return [{ type: 'BYTE_ARRAY' }];
    case 'date':
      return [
        { type: 'INT32', converted_type: 'DATE' },
        (iso: string) => Date.parse(iso) / 1000 / SECONDS_PER_DAY,
      ];
    case 'time':
      return [
        { type: 'INT64', logical_type: { type: 'TIME', isAdjustedToUTC: false, unit: 'MICROS' } },
        (iso: string) => unitsOf(`1970-01-01T${iso}`, 6),
      ];
    case 'timestamp':
    case 'local-timestamp':
      return [
        {
          type: 'INT64',
          logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: kind === 'timestamp', unit },
        },
        (iso: string) => unitsOf(iso, scale),
      ];
    default:
      return [TEXT];
  }
}

export function convertOrNull({ convert }: ParquetType, value: unknown): unknown {
  return value === null || value === undefined ? null : convert(value as never);
}

/** A record inside itself has no last leaf, and a union no one type, so both are JSON text. */
export function parquetType(
  name: string,
  { type, nullable }: Slot,
  above: readonly (readonly Field[])[],
): ParquetType {
  const own = {
    name,
    repetition_type: nullable || type.kind === 'null' ? 'OPTIONAL' : 'REQUIRED',
  } as const;
  const leaf = ([element, convert = (value) => value]: Leaf): ParquetType => ({
    elements: [{ ...own, ...element }],
    convert,
  });
  const repeated = (wrapper: 'LIST' | 'MAP', inner: string, children: number): SchemaElement[] => [
    { ...own, converted_type: wrapper, num_children: 1 },
    { name: inner, repetition_type: 'REPEATED', num_children: children },
  ];

  function nested(held: Exclude<ValueType, ScalarType>): ParquetType {
    if (held.kind === 'union') return leaf(JSON_TEXT);
    if (held.kind === 'record') {
      if (held.fields.length === 0 || above.includes(held.fields)) return leaf(JSON_TEXT);
      const members = held.fields.map((field) =>
        parquetType(field.label ?? field.name, field, [...above, held.fields]),
      );
      return {
        elements: [
          { ...own, num_children: members.length },
          ...members.flatMap(({ elements }) => elements),
        ],
        convert: (record: Record<string, unknown>) =>
          Object.fromEntries(
            held.fields.map(({ name: key, label = key }, index) => [
              label,
              convertOrNull(members[index]!, record[key]),
            ]),
          ),
      };
    }
    const item = parquetType(held.kind === 'array' ? 'element' : 'value', held.element, above);
    return held.kind === 'array'
      ? {
          elements: [...repeated('LIST', 'list', 1), ...item.elements],
          convert: (items: unknown[]) => items.map((one) => convertOrNull(item, one)),
        }
      : {
          elements: [
            ...repeated('MAP', 'key_value', 2),
            { name: 'key', repetition_type: 'REQUIRED', ...TEXT },
            ...item.elements,
          ],
          convert: (map: object) =>
            Object.entries(map).map(([key, one]) => ({ key, value: convertOrNull(item, one) })),
        };
  }

  return 'toValue' in type ? leaf(leafOf(type)) : nested(type);
}
