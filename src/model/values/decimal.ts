import { Byte, copyWords, skipDigits, skipMinus } from '../../base/bytes.js';
import { MAX_DECIMAL_PRECISION } from '../../base/limits.js';
import { decimalFromBytes, putDecimalText } from './decimal-bytes.js';
import { LONGEST_NUMBER, POWERS_OF_TEN, putFixedPoint } from './digit-bytes.js';
import { fixedPoint, numberFromValue, parseNumber } from './number-text.js';
import { SAFE_DIGITS } from './read-digits.js';
import type { Spelling } from './spelling.js';
import {
  asIs,
  type Canonical,
  expected,
  isNumeric,
  type QuickReader,
  type QuickSetter,
  Refusal,
  type ScalarType,
} from './value-type.js';

const WHAT = 'a decimal number';

function isZero(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at]! > Byte.Zero) return false;
  return true;
}

function quickDecimal(precision: number, scale: number): QuickReader {
  return (batch, at, cell) => {
    const { data } = batch;
    const { bytes, view } = data;
    const start = skipMinus(bytes, at);
    const point = skipDigits(view, start);
    const startsWithZero = bytes[start] === Byte.Zero;
    if (point === start || point - start > (startsWithZero ? 1 : precision - scale)) return -1;
    const end = bytes[point] === Byte.Dot ? skipDigits(view, point + 1) : point;
    const wanted = scale === 0 ? point : point + 1 + scale;
    if (
      end > wanted ||
      end === point + 1 ||
      (start > at && startsWithZero && isZero(bytes, start, end))
    )
      return -1;
    if (end === wanted) {
      batch.setPlain(cell, at, end);
      return end;
    }
    if (!data.hasRoom(wanted - at)) return -1;
    const copy = data.length;
    let to = copyWords(view, at, end, view, copy);
    if (end === point) bytes[to++] = Byte.Dot;
    data.length += wanted - at;
    while (to < data.length) bytes[to++] = Byte.Zero;
    batch.setPlain(cell, copy, to);
    return end;
  };
}

/** Takes Avro's binary form, and numbers. */
function decimalSetter(precision: number, scale: number): QuickSetter {
  const factor = POWERS_OF_TEN[scale] ?? NaN;
  const limit = POWERS_OF_TEN[Math.min(precision, SAFE_DIGITS)]!;
  return (batch, cell, value) => {
    const { data } = batch;
    if (value instanceof Uint8Array)
      return batch.setAppended(cell, putDecimalText(data, value, precision, scale));
    const units = typeof value === 'number' ? Math.round(value * factor) : NaN;
    if (Math.abs(units) >= limit || units / factor !== value) return false;
    data.reserve(LONGEST_NUMBER);
    return batch.setAppended(cell, putFixedPoint(data.bytes, data.length, units, scale));
  };
}

/** Canonical text has exactly `scale` digits after the point, and never an exponent. */
export function decimalType(precision: number, scale: number): ScalarType {
  function fromText(text: string, spelling: Spelling): Canonical {
    const number = parseNumber(text, spelling, WHAT);
    if (number instanceof Refusal) return number;
    if (-number.exponent > scale)
      return expected(`at most ${scale} digits after the decimal point`);
    if (number.digits.length + number.exponent > precision - scale) {
      return expected(`at most ${precision - scale} digits before the decimal point`);
    }
    return fixedPoint(number, scale);
  }

  const fromOtherValue = numberFromValue(fromText, WHAT);
  return {
    kind: 'decimal',
    sqlType: `DECIMAL(${precision},${scale})`,
    avro: { type: 'bytes', logicalType: 'decimal', precision, scale },
    scale,
    quickSetter: decimalSetter(precision, scale),
    quickReader: ({ decimalSeparator }) =>
      decimalSeparator === ',' ? undefined : quickDecimal(precision, scale),
    fromText,
    fromValue: (value, spelling) =>
      value instanceof Uint8Array && value.length <= MAX_DECIMAL_PRECISION
        ? fromText(decimalFromBytes(value, scale), spelling)
        : fromOtherValue(value, spelling),
    matches: isNumeric,
    toJson: asIs,
    toValue: asIs,
  };
}
