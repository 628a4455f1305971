import { Byte } from '../../base/bytes.js';

// Exports often print every digit of a double. Converting each one to a number and back would
// take most of a run, so this proves, with a few multiplications, that the text would not change.

const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));
/** Splits a double into two halves whose products are exact. */
const SPLITTER = 2 ** 27 + 1;
/** Cases nearer than this to a boundary, in units of the last digit, are left to the slow path. */
const MARGIN = 1e-4;
const scratch = new DataView(new ArrayBuffer(8));

/** What rounding took from `product`, the double nearest to `a × b`. */
function productError(a: number, b: number, product: number): number {
  const aHigh = a * SPLITTER - (a * SPLITTER - a);
  const bHigh = b * SPLITTER - (b * SPLITTER - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/**
 * Whether the digits from `start` to `end`, with a point at `point` and at most 17 of them
 * significant, are certainly the shortest and closest that read back to their double or float.
 */
export function isShortest(
  bytes: Uint8Array,
  start: number,
  point: number,
  end: number,
  isFloat: boolean,
): boolean {
  const scale = POWERS_OF_TEN[end - point - 1];
  if (scale === undefined) return false;

  // The digits as one integer, `high + low`, since a double holds only 15 of them.
  const split = Math.max(start, end - 8);
  let high = 0;
  let low = 0;
  for (let at = start; at < split; at++)
    if (at !== point) high = high * 10 + bytes[at]! - Byte.Zero;
  for (let at = split; at < end; at++) if (at !== point) low = low * 10 + bytes[at]! - Byte.Zero;
  high *= point < split ? 1e8 : 1e7;

  const estimate = (high + low) / scale;
  const product = estimate * scale;
  const remainder = high - product + low - productError(estimate, scale, product);
  const nearest = isFloat ? Math.fround(estimate) : estimate + remainder / scale;
  const excess = remainder - (nearest - estimate) * scale;

  scratch.setFloat64(0, nearest);
  scratch.setUint32(0, scratch.getUint32(0) & 0x7ff00000);
  scratch.setUint32(4, 0);
  const powerOfTwo = scratch.getFloat64(0);
  // The values that round to a power of two lie unevenly around it.
  if (powerOfTwo === nearest) return false;
  const reach = powerOfTwo * scale * (isFloat ? 2 ** -24 : 2 ** -53);

  const lastDigit = bytes[end - 1]! - Byte.Zero;
  return (
    Math.abs(excess) < Math.min(reach, 0.5) - MARGIN &&
    lastDigit - excess > reach + MARGIN &&
    10 - lastDigit + excess > reach + MARGIN
  );
}
