import { Byte } from '../../base/bytes.js';

// Numbers as digits, without the string that `String(number)` would make.

/** Room for a sign, 16 digits and a point. */
export const LONGEST_NUMBER = 24;

export const POWERS_OF_TEN = Float64Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));

function putSmall(bytes: Uint8Array, at: number, value: number, count: number): void {
  for (let place = at + count - 1, rest = value | 0; place >= at; place--) {
    const tenth = (rest / 10) | 0;
    bytes[place] = Byte.Zero + rest - tenth * 10;
    rest = tenth;
  }
}

/** Writes a safe, positive integer as exactly `count` digits. */
export function putDigits(bytes: Uint8Array, at: number, value: number, count: number): number {
  if (count <= 9) {
    putSmall(bytes, at, value, count);
  } else {
    const low = value % 1e9;
    putSmall(bytes, at, (value - low) / 1e9, count - 9);
    putSmall(bytes, at + count - 9, low, 9);
  }
  return at + count;
}

export function countDigits(size: number): number {
  let count = 1;
  while (count < POWERS_OF_TEN.length && size >= POWERS_OF_TEN[count]!) count++;
  return count;
}

export function putInteger(bytes: Uint8Array, at: number, value: number): number {
  const size = Math.abs(value);
  bytes[at] = Byte.Minus;
  return putDigits(bytes, at + Number(value < 0), size, countDigits(size));
}

/** Writes a safe integer as a number with exactly `scale` digits after its point. */
export function putFixedPoint(bytes: Uint8Array, at: number, units: number, scale: number): number {
  const size = Math.abs(units);
  const fraction = size % POWERS_OF_TEN[scale]!;
  bytes[at] = Byte.Minus;
  const point = putInteger(
    bytes,
    at + Number(units < 0),
    (size - fraction) / POWERS_OF_TEN[scale]!,
  );
  bytes[point] = Byte.Dot;
  return scale === 0 ? point : putDigits(bytes, point + 1, fraction, scale);
}

/** Writes a point and `count` digits, less any trailing zeros. Zero writes nothing. */
export function putFraction(
  bytes: Uint8Array,
  at: number,
  fraction: number,
  count: number,
): number {
  if (fraction === 0) return at;
  bytes[at] = Byte.Dot;
  let end = putDigits(bytes, at + 1, fraction, count);
  while (bytes[end - 1] === Byte.Zero) end--;
  return end;
}

/** Writes a double that has a form of up to 15 digits with no exponent. Returns -1 for any other. */
export function putShortDouble(bytes: Uint8Array, at: number, value: number): number {
  const size = Math.abs(value);
  if (!(size >= 1e-6 && size < 1e15) && !Object.is(value, 0)) return -1;
  const wholeDigits = countDigits(size);
  // A division of exact numbers is rounded as a parser would round, so equality proves the digits.
  let places = Math.min(6, 15 - wholeDigits);
  if (Math.round(size * POWERS_OF_TEN[places]!) / POWERS_OF_TEN[places]! !== size)
    places = 15 - wholeDigits;
  const scale = POWERS_OF_TEN[places]!;
  const units = Math.round(size * scale);
  if (units / scale !== size) return -1;
  const whole = Math.floor(size);
  bytes[at] = Byte.Minus;
  return putFraction(
    bytes,
    putDigits(bytes, at + Number(value < 0), whole, wholeDigits),
    units - whole * scale,
    places,
  );
}
