import { MAX_DECIMAL_PRECISION } from '../base/limits.js';
import { bytesType } from '../model/values/binary.js';
import { booleanType } from '../model/values/boolean.js';
import { dateType } from '../model/values/date.js';
import { decimalType } from '../model/values/decimal.js';
import { floatingType } from '../model/values/floating.js';
import { type IntegerBits, integerType } from '../model/values/integer.js';
import type { JsonObject } from '../model/values/nested.js';
import { nullType } from '../model/values/null.js';
import { stringType } from '../model/values/string.js';
import { timeType } from '../model/values/time.js';
import { timestampType } from '../model/values/timestamp.js';
import { uuidType } from '../model/values/uuid.js';
import { Refusal, type ScalarType } from '../model/values/value-type.js';

export const PRIMITIVES: ReadonlyMap<string, ScalarType> = new Map([
  ['null', nullType],
  ['boolean', booleanType],
  ['int', integerType(32)],
  ['long', integerType(64)],
  ['float', floatingType('float')],
  ['double', floatingType('double')],
  ['bytes', bytesType],
  ['string', stringType],
]);

/** Each logical type without attributes of its own, and the Avro types that may carry it. */
export const LOGICAL_TYPES: ReadonlyMap<string, { on: readonly string[]; type: ScalarType }> =
  new Map([
    ['uuid', { on: ['string', 'fixed'], type: uuidType }],
    ['date', { on: ['int', 'long'], type: dateType }],
    ['time-millis', { on: ['int', 'long'], type: timeType(3) }],
    ['time-micros', { on: ['long'], type: timeType(6) }],
    ['timestamp-millis', { on: ['long'], type: timestampType(3, false) }],
    ['timestamp-micros', { on: ['long'], type: timestampType(6, false) }],
    ['timestamp-nanos', { on: ['long'], type: timestampType(9, false) }],
    ['local-timestamp-millis', { on: ['long'], type: timestampType(3, true) }],
    ['local-timestamp-micros', { on: ['long'], type: timestampType(6, true) }],
    ['local-timestamp-nanos', { on: ['long'], type: timestampType(9, true) }],
  ]);

export function isWholeNumber(value: unknown, least: number, most = Infinity): value is number {
  return Number.isInteger(value) && Number(value) >= least && Number(value) <= most;
}

/** Applies `logicalType` and `size` to the type that `node.type` names. */
export function refineType(base: ScalarType, node: JsonObject): ScalarType | Refusal {
  const { type, logicalType, precision, scale = 0, size } = node;
  if (logicalType === 'decimal' && (type === 'bytes' || type === 'fixed')) {
    return isWholeNumber(precision, 1, MAX_DECIMAL_PRECISION) && isWholeNumber(scale, 0, precision)
      ? decimalType(precision, scale)
      : new Refusal(
          `A decimal needs a precision from 1 to ${MAX_DECIMAL_PRECISION}, and a scale from 0 to the precision.`,
        );
  }
  // Avro has readers ignore a logical type that they do not know, or that is on the wrong type.
  const logical = LOGICAL_TYPES.get(logicalType as string);
  if (logical?.on.includes(type as string) && (type !== 'fixed' || size === 16))
    return logical.type;
  if (type !== 'int' || size === undefined) return base;
  return [8, 16, 32, 64].includes(size as number)
    ? integerType(size as IntegerBits)
    : new Refusal('The size of an int must be 8, 16, 32 or 64.');
}
