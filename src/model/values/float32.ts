import { POWERS_OF_TEN } from './digit-bytes.js';
import { type DecimalNumber, parseNumber } from './number-text.js';
import { STANDARD_SPELLING } from './spelling.js';

/** Scaled by 2^150, every float and every midpoint between two floats is a whole number. */
const WHOLE_SCALE = 150;
const SMALLEST_NORMAL = 2 ** -126;

/** Whether a double lies exactly between two floats, so that rounding it again may go the wrong way. */
export function isMidway(double: number): boolean {
  const rounded = Math.fround(double);
  const other = 2 * double - rounded;
  return rounded !== double && Number.isFinite(other) && Math.fround(other) === other;
}

/** The float nearest to a positive `exact`, given the double that is nearest to it. */
export function nearestFloat(exact: DecimalNumber, double: number): number {
  const rounded = Math.fround(double);
  if (!isMidway(double)) return rounded;
  // Only the digits can tell which is nearer.
  const other = 2 * double - rounded;
  const tens = 10n ** BigInt(Math.abs(exact.exponent));
  const digits = (BigInt(exact.digits) << BigInt(WHOLE_SCALE)) * (exact.exponent > 0 ? tens : 1n);
  const midpoint = BigInt(double * 2 ** WHOLE_SCALE) * (exact.exponent > 0 ? 1n : tens);
  if (digits === midpoint) return rounded;
  return digits > midpoint ? Math.max(rounded, other) : Math.min(rounded, other);
}

function readsBackAs(text: string, float: number): boolean {
  const exact = parseNumber(text, STANDARD_SPELLING, '') as DecimalNumber;
  return nearestFloat(exact, Number(text)) === float;
}

/** Within these bounds a float times the powers of ten that give it nine digits is exact as a double. */
const LEAST_EXACT = 1e-4;
const GREATEST_EXACT = 1e6;

/** The same as `shortestFloat` without making text. Undefined where that is needed. */
function shortestByScaling(float: number): number | undefined {
  if (float < LEAST_EXACT || float >= GREATEST_EXACT) return undefined;
  let places = 0;
  while (float * POWERS_OF_TEN[places]! < GREATEST_EXACT / 10) places++;
  for (const last = places + 3; ; places++) {
    const near = Math.round(float * POWERS_OF_TEN[places]!) / POWERS_OF_TEN[places]!;
    if (isMidway(near)) return undefined;
    if (places === last || Math.fround(near) === float) return near;
  }
}

/** The double with the fewest digits that reads back to a positive, finite float. */
export function shortestFloat(float: number): number {
  return shortestByScaling(float) ?? shortestByText(float);
}

function shortestByText(float: number): number {
  // A normal float keeps any six digits, so a shorter form shows up as six with zeros at the end.
  for (let digits = float < SMALLEST_NORMAL ? 1 : 6; digits < 9; digits++) {
    const text = float.toPrecision(digits);
    if (Math.fround(Number(text)) === float && readsBackAs(text, float)) return Number(text);
  }
  return Number(float.toPrecision(9));
}
