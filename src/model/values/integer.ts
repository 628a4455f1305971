import { Byte, skipDigits, skipMinus, toBytes } from '../../base/bytes.js';
import {
  ambiguousSeparator,
  fixedPoint,
  mayBeGroupedByPoints,
  numberFromValue,
  parseNumber,
} from './number-text.js';
import type { Spelling } from './spelling.js';
import {
  asIs,
  type Canonical,
  expected,
  isNumeric,
  type QuickReader,
  Refusal,
  type ScalarType,
} from './value-type.js';

const SQL_TYPES = { 8: 'TINYINT', 16: 'SMALLINT', 32: 'INTEGER', 64: 'BIGINT' } as const;
const WHAT = 'a whole number';

export type IntegerBits = keyof typeof SQL_TYPES;

function exceeds(bytes: Uint8Array, start: number, greatest: Uint8Array): boolean {
  let index = 0;
  while (index < greatest.length && bytes[start + index] === greatest[index]) index++;
  return index < greatest.length && bytes[start + index]! > greatest[index]!;
}

function quickInteger(greatest: Uint8Array): QuickReader {
  const mostDigits = greatest.length;
  return (batch, at, cell) => {
    const { bytes, view } = batch.data;
    const start = skipMinus(bytes, at);
    const end = skipDigits(view, start);
    const digits = end - start;
    if (digits === 0 || (bytes[start] === Byte.Zero && end - at > 1)) return -1;
    if (digits >= mostDigits && (digits > mostDigits || exceeds(bytes, start, greatest))) return -1;
    batch.setPlain(cell, at, end);
    return end;
  };
}

export function integerType(bits: IntegerBits): ScalarType {
  const limit = 2n ** BigInt(bits - 1);
  const safeLimit = Math.min(Number(limit), Number.MAX_SAFE_INTEGER);
  const outOfRange = (): Refusal => expected(`${WHAT} from ${-limit} to ${limit - 1n}`);

  function fromText(text: string, spelling: Spelling): Canonical {
    const number = parseNumber(text, spelling, WHAT);
    if (number instanceof Refusal) return number;
    if (mayBeGroupedByPoints(text.trim(), spelling)) return ambiguousSeparator();
    if (number.exponent < 0) return expected(WHAT);
    if (number.digits.length + number.exponent > 19) return outOfRange();
    const canonical = fixedPoint(number, 0);
    const value = BigInt(canonical);
    return value >= -limit && value < limit ? canonical : outOfRange();
  }

  const fromOtherValue = numberFromValue(fromText, WHAT);
  return {
    kind: 'integer',
    sqlType: SQL_TYPES[bits],
    quickReader: () => quickInteger(toBytes(String(limit - 1n))),
    fromText,
    fromValue(value, spelling) {
      if (typeof value !== 'number' || !Number.isInteger(value))
        return fromOtherValue(value, spelling);
      if (Math.abs(value) < safeLimit) return String(value);
      return Number.isSafeInteger(value) || bits < 64
        ? fromOtherValue(value, spelling)
        : new Refusal('A number this large has lost digits. Pass a bigint or a string.');
    },
    matches: isNumeric,
    toJson: asIs,
    toValue: (canonical) =>
      Number.isSafeInteger(Number(canonical)) ? Number(canonical) : BigInt(canonical),
  };
}
