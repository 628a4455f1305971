import { MAX_DECIMAL_PRECISION } from '../base/limits.js';
import type { ScalarKind, ScalarType } from '../model/values/value-type.js';
import { finenessOf } from './fits.js';
import { emptyShape, Seen, type Shape } from './shape.js';

/** The widest that most databases have, so that later values seldom need more. */
const USUAL_PRECISION = 38;

const STANDS_FOR: Readonly<Partial<Record<ScalarKind, number>>> = {
  null: 0,
  boolean: Seen.Boolean,
  integer: Seen.Int,
  decimal: Seen.Decimal,
  float: Seen.Float,
  double: Seen.Double,
  bytes: Seen.Bytes,
  fixed: Seen.Bytes,
  date: Seen.Date,
  time: Seen.Time,
  timestamp: Seen.Timestamp,
  'local-timestamp': Seen.Timestamp,
};

/** A shape that would give the type, so that a widened type still holds what that one did. */
export function shapeOfScalar(type: ScalarType): Shape {
  const { kind, avro, scale = 0 } = type;
  const digits = kind === 'decimal' ? { whole: Number(avro.precision) - scale, scale } : {};
  return { ...emptyShape(), ...digits, seen: (STANDS_FOR[kind] ?? Seen.String) | finenessOf(type) };
}

function numberSchemas({ seen, whole, scale }: Shape): unknown[] {
  if ((seen & Seen.Number & ~Seen.Whole) === 0) return ['long'];
  if ((seen & Seen.Number & ~Seen.NotFinite) === Seen.Float) return ['float'];
  if ((seen & (Seen.Decimal | Seen.UnsafeLong)) === 0) return ['double'];
  const precision = Math.max(USUAL_PRECISION, whole + scale);
  if (precision > MAX_DECIMAL_PRECISION) return ['string'];
  return [
    { type: 'bytes', logicalType: 'decimal', precision, scale },
    ...(seen & Seen.NotFinite ? ['double'] : []),
  ];
}

function timeSchema(seen: number): unknown {
  if ((seen & ~Seen.Microseconds) === Seen.Time)
    return { type: 'long', logicalType: 'time-micros' };
  if (seen === Seen.Date) return { type: 'int', logicalType: 'date' };
  if (seen & (Seen.String | Seen.Time)) return 'string';
  return {
    type: 'long',
    logicalType: seen & Seen.Nanoseconds ? 'timestamp-nanos' : 'timestamp-micros',
  };
}

/** The Avro types of a shape's scalars: none, one, or the branches of a union. */
export function scalarSchemas(shape: Shape): unknown[] {
  const isCell = (shape.seen & Seen.Cell) !== 0;
  const seen = shape.seen & Seen.Boolean ? shape.seen & ~Seen.Bit : shape.seen;
  const numbers = seen & Seen.Number;
  // Avro cannot have a time and a number in one union, as both are written as numbers.
  const text = numbers && seen & Seen.Text ? Seen.String : seen & Seen.Text;
  const joinsText = timeSchema(text) !== 'string';
  const schemas = [
    seen & Seen.Boolean && 'boolean',
    ...(numbers ? numberSchemas(shape) : []),
    (text || seen & Seen.Instant) && timeSchema(joinsText ? text | (seen & Seen.Instant) : text),
    !joinsText && seen & Seen.Instant && timeSchema(Seen.Instant),
    seen & Seen.Bytes && 'bytes',
  ].filter((schema, index, all) => schema && all.indexOf(schema) === index);
  if (!isCell) return schemas;
  const isOnlyWords = numbers === Seen.NotFinite;
  const isCodes = (numbers & Seen.Code) !== 0 && (numbers & Seen.Double) === 0;
  return schemas.length !== 1 || isOnlyWords || isCodes ? ['string'] : schemas;
}
