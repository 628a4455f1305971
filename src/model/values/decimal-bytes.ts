import type { ByteBuffer } from '../../base/byte-buffer.js';
import { Byte, skipMinus } from '../../base/bytes.js';
import { MAX_DECIMAL_PRECISION } from '../../base/limits.js';
import { countDigits, putDigits } from './digit-bytes.js';

// Between a decimal's text and Avro's form of it: a big-endian, two's-complement count of the
// smallest unit. Long multiplication on small parts is several times quicker than a bigint.

const PART_DIGITS = 9;
const PART = 10 ** PART_DIGITS;
/** The lowest first. A number has no more of them than it has bytes, or digits. */
const parts = new Int32Array(MAX_DECIMAL_PRECISION + 1);

/** Multiplies the first `used` parts, in base `base`, and adds to them. Returns how many are used then. */
function multiplyAdd(used: number, base: number, factor: number, added: number): number {
  let carry = added;
  for (let index = 0; index < used; index++) {
    const total = parts[index]! * factor + carry;
    carry = Math.floor(total / base);
    parts[index] = total - carry * base;
  }
  parts[used] = carry;
  return used + Number(carry > 0);
}

/** Writes the canonical text after the data. Returns its end, or -1 if it has too many digits. */
export function putDecimalText(
  data: ByteBuffer,
  units: Uint8Array,
  precision: number,
  scale: number,
): number {
  if (units.length > MAX_DECIMAL_PRECISION) return -1;
  const sign = (units[0] ?? 0) >> 7;
  const flip = sign * 0xff;
  // Most counts fit in one double, and need no long multiplication.
  let next = 0;
  let head = 0;
  while (next < units.length && head < 2 ** 44) head = head * 256 + (units[next++]! ^ flip);
  parts[1] = head / PART;
  parts[0] = head - parts[1] * PART;
  let used = head < PART ? 1 : 2;
  while (next < units.length) used = multiplyAdd(used, PART, 256, units[next++]! ^ flip);
  if (sign > 0) used = multiplyAdd(used, PART, 1, sign);
  const leading = countDigits(parts[used - 1]!);
  const digits = leading + (used - 1) * PART_DIGITS;
  if (digits > precision) return -1;

  data.reserve(precision + 3);
  const { bytes } = data;
  bytes[data.length] = Byte.Minus;
  let at = data.length + sign;
  for (let zeros = scale + 1 - digits; zeros > 0; zeros--) bytes[at++] = Byte.Zero;
  for (let index = used - 1; index >= 0; index--)
    at = putDigits(bytes, at, parts[index]!, index === used - 1 ? leading : PART_DIGITS);
  if (scale === 0) return at;
  for (let place = at; place > at - scale; place--) bytes[place] = bytes[place - 1]!;
  bytes[at - scale] = Byte.Dot;
  return at + 1;
}

/** As a number with an exponent, however many digits it has. */
export function decimalFromBytes(bytes: Uint8Array, scale: number): string {
  const unsigned = bytes.reduce((total, byte) => (total << 8n) | BigInt(byte), 0n);
  return `${BigInt.asIntN(bytes.length * 8, unsigned)}e-${scale}`;
}

/** Avro's form of canonical text, in the fewest bytes. */
export function decimalBytes(text: Uint8Array, start = 0, end = text.length): Uint8Array {
  const first = skipMinus(text, start);
  const sign = first - start;
  let used = 1;
  parts[0] = 0;
  for (let at = first; at < end; at++)
    if (text[at] !== Byte.Dot) used = multiplyAdd(used, 256, 10, text[at]! - Byte.Zero);
  multiplyAdd(used, 256, 1, -sign);
  while (used > 1 && parts[used - 1] === 0) used--;
  const units = new Uint8Array(used + (parts[used - 1]! >> 7));
  for (let index = 0; index < units.length; index++)
    units[units.length - 1 - index] = (index < used ? parts[index]! : 0) ^ (sign * 0xff);
  return units;
}
