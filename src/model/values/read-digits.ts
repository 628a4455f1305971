import type { ByteBuffer } from '../../base/byte-buffer.js';
import { Byte, skipMinus } from '../../base/bytes.js';
import { POWERS_OF_TEN } from './digit-bytes.js';

// Canonical text as numbers, without the string that `Number(text)` would need. Lengths are as hard
// to predict as signs, so the usual ones take no loop and no branch.

/** Up to this many digits make an exact integer. */
export const SAFE_DIGITS = 15;

/** The low halves of the first bytes of a word, by their number. It goes on past a word both ways. */
const FIRST_DIGITS = Int32Array.of(
  0,
  0,
  0,
  0,
  0,
  0xf,
  0xf0f,
  0xf0f0f,
  ...Array<number>(5).fill(0xf0f0f0f),
);

/** The number whose four digits are the bytes of a word, from the lowest. */
function fourDigits(word: number): number {
  const pairs = (Math.imul(word, 10) + (word >>> 8)) & 0x00ff00ff;
  return (Math.imul(pairs, 100) + (pairs >>> 16)) & 0xffff;
}

/** Up to eight digits, with zeros after them to make eight. */
function readPadded(view: DataView, start: number, count: number): number {
  const high = fourDigits(view.getInt32(start, true) & FIRST_DIGITS[count + 4]!);
  return (
    (Math.imul(high, 10_000) + fourDigits(view.getInt32(start + 4, true) & FIRST_DIGITS[count]!)) |
    0
  );
}

/** The digits of a number as one integer, with its sign and without its point. */
export function readUnits(bytes: Uint8Array, start: number, end: number): number {
  const first = skipMinus(bytes, start);
  let units = 0;
  for (let at = first; at < end; at++)
    if (bytes[at] !== Byte.Dot) units = units * 10 + (bytes[at]! - Byte.Zero);
  return first > start ? 0 - units : units;
}

export function readInteger({ bytes, view }: ByteBuffer, start: number, end: number): number {
  const first = skipMinus(bytes, start);
  const count = (end - first) | 0;
  if (count > 8) return readUnits(bytes, start, end);
  const size = (readPadded(view, first, count) / POWERS_OF_TEN[8 - count]!) | 0;
  return Math.imul(size, 1 - 2 * (first - start));
}

export function parseDouble(canonical: string): number {
  return Number(canonical.endsWith('F') ? canonical.replace('INF', 'Infinity') : canonical);
}

/** Takes a plain cell, which has no exponent. A division of exact numbers is rounded as a parser would round. */
export function readPlainDouble(data: ByteBuffer, start: number, end: number): number {
  const { bytes, view } = data;
  const first = skipMinus(bytes, start);
  const word = view.getInt32(first, true);
  // A point lacks the bit that every digit has. The text's end counts as one, if it comes first.
  const points =
    (~word & 0x10101010) | (((end - first - 4) >> 31) & (0x10 << ((end - first) << 3)));
  const whole = (31 - Math.clz32(points & -points)) >> 3;
  const after = (end - first - whole - 1) | 0;
  if (whole < 0 || after > 8) return readLongDouble(data, start, end);
  const units =
    fourDigits((word & 0x0f0f0f0f) << (32 - (whole << 3))) * 1e8 +
    readPadded(view, first + whole + 1, after & ~(after >> 31));
  return (units / 1e8) * (1 - 2 * (first - start));
}

function readLongDouble(data: ByteBuffer, start: number, end: number): number {
  const { bytes } = data;
  if (end - start > SAFE_DIGITS) return Number(data.text(start, end));
  let point = start;
  while (point < end - 1 && bytes[point] !== Byte.Dot) point++;
  return readUnits(bytes, start, end) / POWERS_OF_TEN[end - 1 - point]!;
}

export function readDouble(data: ByteBuffer, start: number, end: number): number {
  const { bytes } = data;
  let seen = 0;
  for (let at = start; at < end; at++) seen |= bytes[at]!;
  // Only letters have this bit.
  return (seen & 0x40) === 0
    ? readPlainDouble(data, start, end)
    : parseDouble(data.text(start, end));
}
