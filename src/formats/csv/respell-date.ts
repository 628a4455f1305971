import type { ByteBuffer } from '../../base/byte-buffer.js';
import { Byte, copyWords, skipDigits, startsWith, toBytes } from '../../base/bytes.js';
import { putDigits } from '../../model/values/digit-bytes.js';
import { IsoLength, secondsAt, skipFraction } from '../../model/values/iso-bytes.js';
import { readUnits } from '../../model/values/read-digits.js';
import type { Spelling } from '../../model/values/spelling.js';
import type { Respell } from './respell-number.js';

const SLASH = 0x2f;
const [AM, PM, UTC, MIDNIGHT] = ['AM', 'PM', 'UTC', 'T00:00:00'].map(toBytes) as [
  Uint8Array,
  Uint8Array,
  Uint8Array,
  Uint8Array,
];
const WITH_CLOCK = IsoLength.Date + 1 + IsoLength.Clock;

function isShort(digits: number): boolean {
  return digits === 1 || digits === 2;
}

/** Writes a date of three numbers as yyyy-mm-dd. Returns where it ended in the cell, or -1. */
function putDate(data: ByteBuffer, start: number, { dateOrder }: Spelling): number {
  const { bytes, view, length: to } = data;
  const afterFirst = skipDigits(view, start);
  const mark = bytes[afterFirst];
  if (mark !== Byte.Minus && mark !== SLASH && mark !== Byte.Dot) return -1;
  const afterSecond = skipDigits(view, afterFirst + 1);
  if (bytes[afterSecond] !== mark || !isShort(afterSecond - afterFirst - 1)) return -1;
  const end = skipDigits(view, afterSecond + 1);
  // With points, and the year first, it is more often a version.
  const isYearFirst =
    afterFirst - start === 4 && isShort(end - afterSecond - 1) && mark !== Byte.Dot;
  if (!isYearFirst && !(isShort(afterFirst - start) && end - afterSecond - 1 === 4)) return -1;

  const first = readUnits(bytes, start, afterFirst);
  const second = readUnits(bytes, afterFirst + 1, afterSecond);
  const third = readUnits(bytes, afterSecond + 1, end);
  if (dateOrder === undefined && !isYearFirst && first <= 12 && second <= 12) return -1;
  const isMonthSecond = isYearFirst || (dateOrder ? dateOrder === 'day-first' : first > 12);
  putDigits(bytes, to, isYearFirst ? first : third, 4);
  putDigits(bytes, to + 5, isMonthSecond ? second : first, 2);
  putDigits(bytes, to + 8, isYearFirst ? third : isMonthSecond ? first : second, 2);
  bytes[to + 4] = bytes[to + 7] = Byte.Minus;
  return end;
}

function skipSpace(bytes: Uint8Array, at: number, end: number): number {
  return at + 1 < end && bytes[at] === Byte.Space ? at + 1 : at;
}

/** Writes the rest of a cell over the midnight at `clock`. Its reader checks the digits and the offset. */
function putClock({ bytes, view }: ByteBuffer, start: number, end: number, clock: number): number {
  const colon = skipDigits(view, start);
  if (!isShort(colon - start) || bytes[colon] !== Byte.Colon) return -1;
  const hasSeconds = bytes[colon + 3] === Byte.Colon;
  const last = hasSeconds ? skipFraction(bytes, view, colon + 6) : colon + 3;
  let to = clock + 2;
  for (let at = colon; at < last && at < end; at++) bytes[to++] = bytes[at]!;
  if (!hasSeconds) to += 3;

  let hour = readUnits(bytes, start, colon);
  let at = skipSpace(bytes, last, end);
  const isAfternoon = startsWith(bytes, PM, at);
  if (isAfternoon || startsWith(bytes, AM, at)) {
    if (hour > 12) return -1;
    hour = (hour % 12) + (isAfternoon ? 12 : 0);
    at = skipSpace(bytes, at + PM.length, end);
  }
  putDigits(bytes, clock, hour, 2);
  if (at >= end) return at === end ? to : -1;
  if (at + UTC.length === end && startsWith(bytes, UTC, at))
    return ((bytes[to] = Byte.UpperZ), to + 1);
  const isZone = bytes[at] === Byte.UpperZ || bytes[at] === Byte.Plus || bytes[at] === Byte.Minus;
  return isZone ? copyWords(view, at, end, view, to) : -1;
}

/** Takes numeric dates in any order, and clocks that lack seconds, have AM or PM, or are left out. */
export function timestampRespeller(spelling: Spelling): Respell {
  return (data, start, end) => {
    const { bytes, length: to } = data;
    const at = putDate(data, start, spelling);
    if (at < 0 || at > end) return -1;
    bytes.set(MIDNIGHT, to + IsoLength.Date);
    if (at === end) return to + WITH_CLOCK;
    return bytes[at] === Byte.Space || bytes[at] === Byte.UpperT
      ? putClock(data, at + 1, end, to + IsoLength.Date + 1)
      : -1;
  };
}

/** Spreadsheets save a date with midnight after it. */
export function dateRespeller(spelling: Spelling, takesMidnight: boolean): Respell {
  const asTimestamp = timestampRespeller(spelling);
  return (data, start, end) => {
    const dateEnd = data.length + IsoLength.Date;
    const isDate =
      (takesMidnight || end - start <= IsoLength.Date) &&
      asTimestamp(data, start, end) === data.length + WITH_CLOCK &&
      secondsAt(data.bytes, dateEnd + 1) === 0;
    return isDate ? dateEnd : -1;
  };
}
