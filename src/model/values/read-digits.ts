import type { ByteBuffer } from '../../base/byte-buffer.js';
import { Byte, skipMinus } from '../../base/bytes.js';
import { POWERS_OF_TEN } from './digit-bytes.js';

// Canonical text as numbers, without the string that `Number(text)` would need.

/** Up to this many digits make an exact integer. */
export const SAFE_DIGITS = 15;

/** The digits of a number as one integer, with its sign and without its point. */
export function readUnits(bytes: Uint8Array, start: number, end: number): number {
  const first = skipMinus(bytes, start);
  let units = 0;
  for (let at = first; at < end; at++)
    if (bytes[at] !== Byte.Dot) units = units * 10 + (bytes[at]! - Byte.Zero);
  return first > start ? 0 - units : units;
}

export function parseDouble(canonical: string): number {
  return Number(canonical.endsWith('F') ? canonical.replace('INF', 'Infinity') : canonical);
}

export function readDouble(data: ByteBuffer, start: number, end: number): number {
  const { bytes } = data;
  const first = skipMinus(bytes, start);
  let units = 0;
  let point = end - 1;
  let seen = 0;
  for (let at = first; at < end; at++) {
    const byte = bytes[at]!;
    seen |= byte;
    if (byte === Byte.Dot) point = at;
    else units = units * 10 + (byte - Byte.Zero);
  }
  // Only letters have this bit.
  if ((seen & 0x40) !== 0 || end - first > SAFE_DIGITS) return parseDouble(data.text(start, end));
  // A division of exact numbers is rounded as a parser would round.
  return (units / POWERS_OF_TEN[end - 1 - point]!) * (1 - 2 * (first - start));
}
