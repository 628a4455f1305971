import { Byte, skipDigits, skipMinus } from '../../base/bytes.js';
import { nearestFloat, shortestFloat } from './float32.js';
import { numberFromValue, parseNumber } from './number-text.js';
import { isShortest } from './shortest-digits.js';
import type { Spelling } from './spelling.js';
import {
  type Canonical,
  inQuotes,
  isNumeric,
  type QuickReader,
  Refusal,
  type ScalarType,
} from './value-type.js';

const WHAT = 'a number';
const NOT_FINITE = /^([+-]?)(?:(nan)|inf|infinity)$/i;
/** Canonical text has an exponent for anything below 0.000001. */
const MOST_LEADING_ZEROS = 5;

function quickFloating(isFloat: boolean): QuickReader {
  const alwaysKept = isFloat ? 6 : 15;
  const mostNeeded = isFloat ? 9 : 17;
  return (batch, at, cell) => {
    const { bytes, view } = batch.data;
    const start = skipMinus(bytes, at);
    const point = skipDigits(view, start);
    const startsWithZero = bytes[start] === Byte.Zero;
    if (point === start || (startsWithZero && point - start > 1)) return -1;
    const next = bytes[point] === Byte.Dot ? skipDigits(view, point + 1) : point;

    let end = next;
    while (end > point && bytes[end - 1]! <= Byte.Zero) end--;
    let digits = end === point ? point - start : end - start - 1;
    if (startsWithZero && end > point) {
      let first = point + 1;
      while (bytes[first] === Byte.Zero) first++;
      if (first - point - 1 > MOST_LEADING_ZEROS) return -1;
      digits = end - first;
    }
    if (
      digits > alwaysKept &&
      (digits > mostNeeded || !isShortest(bytes, start, point, end, isFloat))
    ) {
      return -1;
    }
    batch.setPlain(cell, at, end);
    return next;
  };
}

function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? 'INF' : '-INF';
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  return Math.abs(value) < 1e21 ? String(value) : String(value).replace('e+', 'e');
}

export function isFiniteText(canonical: string): boolean {
  return canonical.charCodeAt(canonical.length - 1) <= Byte.Nine;
}

/** Canonical text is the shortest that reads back to the value, or NaN, INF or -INF. */
export function floatingType(kind: 'float' | 'double'): ScalarType {
  const isFloat = kind === 'float';

  function fromText(text: string, spelling: Spelling): Canonical {
    const number = parseNumber(text, spelling, WHAT);
    if (number instanceof Refusal) {
      const [word, sign, nan] = NOT_FINITE.exec(text.trim()) ?? [];
      if (word === undefined) return number;
      return nan ? 'NaN' : sign === '-' ? '-INF' : 'INF';
    }
    let size = Number(`0${number.digits}e${number.exponent}`);
    if (isFloat) size = nearestFloat(number, size);
    if (size === Infinity) return new Refusal(`The number is too large for a ${kind}.`);
    if (isFloat && size > 0) size = shortestFloat(size);
    return formatDouble(number.negative ? -size : size);
  }

  const fromOtherValue = numberFromValue(fromText, WHAT);
  return {
    kind,
    sqlType: kind.toUpperCase(),
    quickReader: ({ decimalSeparator }) =>
      decimalSeparator === ',' ? undefined : quickFloating(isFloat),
    fromText,
    fromValue: (value, spelling) =>
      typeof value === 'number' && (!isFloat || value === 0)
        ? formatDouble(value)
        : fromOtherValue(value, spelling),
    matches: isNumeric,
    toJson: (canonical) => (isFiniteText(canonical) ? canonical : inQuotes(canonical)),
    toValue: (canonical) => Number(canonical.replace('INF', 'Infinity')),
  };
}
