import { Byte, skipDigits, skipMinus, toBytes } from '../../base/bytes.js';
import { LONGEST_NUMBER, putInteger } from './digit-bytes.js';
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
  const isSmall = (value: unknown): value is number =>
    typeof value === 'number' && Number.isInteger(value) && Math.abs(value) < safeLimit;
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
    avro:
      bits === 64 ? { type: 'long' } : bits === 32 ? { type: 'int' } : { type: 'int', size: bits },
    quickReader: () => quickInteger(toBytes(String(limit - 1n))),
    quickSetter(batch, cell, value) {
      if (!isSmall(value)) return false;
      const { data } = batch;
      data.reserve(LONGEST_NUMBER);
      return batch.setAppended(cell, putInteger(data.bytes, data.length, value));
    },
    fromText,
    fromValue(value, spelling) {
      if (isSmall(value) || (typeof value === 'bigint' && value >= -limit && value < limit))
        return String(value);
      return bits === 64 && Number.isInteger(value) && !Number.isSafeInteger(value)
        ? new Refusal('A number this large has lost digits. Pass a bigint or a string.')
        : fromOtherValue(value, spelling);
    },
    matches: isNumeric,
    toJson: asIs,
    toValue: (canonical) =>
      Number.isSafeInteger(Number(canonical)) ? Number(canonical) : BigInt(canonical),
  };
}
