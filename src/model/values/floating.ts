import { Byte } from '../../base/bytes.js';
import type { Batch } from '../batch.js';
import { LONGEST_NUMBER, putShortDouble } from './digit-bytes.js';
import { isMidway, nearestFloat, shortestFloat } from './float32.js';
import { numberFromValue, parseNumber } from './number-text.js';
import { quickFloating } from './quick-floating.js';
import { parseDouble } from './read-digits.js';
import type { Spelling } from './spelling.js';
import { type Canonical, inQuotes, isNumeric, Refusal, type ScalarType } from './value-type.js';

const WHAT = 'a number';
const NOT_FINITE = /^([+-]?)(?:(nan)|inf|infinity)$/i;

function formatDouble(value: number): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? 'NaN' : value > 0 ? 'INF' : '-INF';
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  return Math.abs(value) < 1e21 ? String(value) : String(value).replace('e+', 'e');
}

function setDouble(batch: Batch, cell: number, value: unknown): boolean {
  if (typeof value !== 'number') return false;
  const { data } = batch;
  data.reserve(LONGEST_NUMBER);
  return batch.setAppended(cell, putShortDouble(data.bytes, data.length, value));
}

function setFloat(batch: Batch, cell: number, value: unknown): boolean {
  if (typeof value !== 'number' || isMidway(value)) return false;
  const size = Math.fround(Math.abs(value));
  return (
    size > 0 && size < Infinity && setDouble(batch, cell, Math.sign(value) * shortestFloat(size))
  );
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
    avro: { type: kind },
    quickSetter: isFloat ? setFloat : setDouble,
    quickReader: ({ decimalSeparator }) =>
      decimalSeparator === ',' ? undefined : quickFloating(isFloat),
    fromText,
    fromValue: (value, spelling) =>
      typeof value === 'number' && (!isFloat || value === 0)
        ? formatDouble(value)
        : fromOtherValue(value, spelling),
    matches: isNumeric,
    toJson: (canonical) => (isFiniteText(canonical) ? canonical : inQuotes(canonical)),
    toValue: parseDouble,
  };
}
