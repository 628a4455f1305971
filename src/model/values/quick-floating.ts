import { Byte, skipDigits, skipMinus } from '../../base/bytes.js';
import type { Batch } from '../batch.js';
import { isShortest } from './shortest-digits.js';
import type { QuickReader } from './value-type.js';

/** Canonical text has an exponent unless its first digit is worth from 10^-6 to 10^20. */
const enum PlainPower {
  Least = -6,
  Greatest = 20,
}

interface Precision {
  readonly isFloat: boolean;
  /** Any number of up to this many digits is the shortest text of its nearest value… */
  readonly alwaysKept: number;
  /** …as long as its power of ten is within this of zero. */
  readonly greatestPower: number;
  readonly mostNeeded: number;
}

const FLOAT: Precision = { isFloat: true, alwaysKept: 6, greatestPower: 37, mostNeeded: 9 };
const DOUBLE: Precision = { isFloat: false, alwaysKept: 15, greatestPower: 307, mostNeeded: 17 };

function writePower(bytes: Uint8Array, from: number, power: number): number {
  const size = Math.abs(power);
  let to = from;
  bytes[to++] = Byte.LowerE;
  if (power < 0) bytes[to++] = Byte.Minus;
  if (size >= 100) bytes[to++] = Byte.Zero + ((size / 100) | 0);
  if (size >= 10) bytes[to++] = Byte.Zero + (((size / 10) | 0) % 10);
  bytes[to++] = Byte.Zero + (size % 10);
  return to;
}

/** Respells a number whose digits end at `end` and whose exponent starts at `marker`. */
function readScientific(
  batch: Batch,
  cell: number,
  at: number,
  point: number,
  end: number,
  marker: number,
  precision: Precision,
): number {
  const { data } = batch;
  const { bytes, view } = data;
  const digitsAt = bytes[marker + 1] === Byte.Plus ? marker + 2 : skipMinus(bytes, marker + 1);
  const next = skipDigits(view, digitsAt);
  if (next === digitsAt || next - digitsAt > 3 || !data.hasRoom(32)) return -1;
  let exponent = 0;
  for (let digit = digitsAt; digit < next; digit++)
    exponent = exponent * 10 + bytes[digit]! - Byte.Zero;

  let first = at;
  let last = end - 1;
  while (first < end && bytes[first]! <= Byte.Zero) first++;
  while (last > first && bytes[last]! <= Byte.Zero) last--;
  const digits = last - first + (first < point && point < last ? 0 : 1);
  const power =
    point -
    first -
    (first < point ? 1 : 0) +
    (bytes[marker + 1] === Byte.Minus ? -exponent : exponent);
  if (first === end || digits > precision.alwaysKept || Math.abs(power) > precision.greatestPower)
    return -1;

  const isPlain = power >= PlainPower.Least && power <= PlainPower.Greatest;
  const lead = isPlain ? power : 0;
  const copy = data.length;
  let to = copy;
  if (bytes[at] === Byte.Minus) bytes[to++] = Byte.Minus;
  // `place` is the power of ten of each digit written. Places outside the given digits get zeros.
  for (let place = lead > 0 ? lead : 0, from = first; place >= 0 || from <= last; place--) {
    if (place === -1) bytes[to++] = Byte.Dot;
    if (from === point) from++;
    bytes[to++] = place <= lead && from <= last ? bytes[from++]! : Byte.Zero;
  }
  data.length = isPlain ? to : writePower(bytes, to, power);
  if (isPlain) batch.setPlain(cell, copy, data.length);
  else batch.setSpecial(cell, copy, data.length);
  return next;
}

export function quickFloating(isFloat: boolean): QuickReader {
  const precision = isFloat ? FLOAT : DOUBLE;
  return (batch, at, cell) => {
    const { bytes, view } = batch.data;
    const start = skipMinus(bytes, at);
    const point = skipDigits(view, start);
    if (point === start || (bytes[start] === Byte.Zero && point - start > 1)) return -1;
    const next = bytes[point] === Byte.Dot ? skipDigits(view, point + 1) : point;
    if (next === point + 1) return -1;
    let end = next;
    while (end > point && bytes[end - 1]! <= Byte.Zero) end--;
    if (bytes[next] === Byte.LowerE || bytes[next] === Byte.UpperE)
      return readScientific(batch, cell, at, point, end, next, precision);

    let digits = end === point ? point - start : end - start - 1;
    if (bytes[start] === Byte.Zero && end - start > 1) {
      let first = point + 1;
      while (first < end && bytes[first] === Byte.Zero) first++;
      if (point - first < PlainPower.Least) return -1;
      digits = end - first;
    }
    if (
      digits > precision.alwaysKept &&
      (digits > precision.mostNeeded || !isShortest(bytes, start, point, end, isFloat))
    )
      return -1;
    batch.setPlain(cell, at, end);
    return next;
  };
}
