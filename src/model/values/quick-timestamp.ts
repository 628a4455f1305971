import { Byte, copyWords, skipDigits } from '../../base/bytes.js';
import { FIRST_DAY, LAST_DAY, SECONDS_PER_DAY } from '../../base/calendar.js';
import type { TimeZone } from '../../base/time-zone.js';
import type { Batch } from '../batch.js';
import type { FractionDigits } from './clock-text.js';
import { putFraction } from './digit-bytes.js';
import {
  dayAt,
  isDateAt,
  IsoLength,
  secondsAt,
  skipFraction,
  trimFraction,
  twoDigits,
  writeClock,
  writeDate,
} from './iso-bytes.js';
import { readUnits } from './read-digits.js';
import { isScalar, type QuickReader, type QuickSetter, type ValueType } from './value-type.js';

const DIGITS_OF_SECONDS = 10;

/** Sets the cell to a copy of the timestamp from `start` to `end`, moved to `seconds` of its day. */
function setShifted(
  batch: Batch,
  cell: number,
  start: number,
  end: number,
  seconds: number,
): boolean {
  const { data } = batch;
  const { bytes, view, length: copy } = data;
  if (!data.hasRoom(end - start)) return false;
  copyWords(view, start, end, view, copy);
  const days = seconds < 0 ? -1 : seconds < SECONDS_PER_DAY ? 0 : 1;
  if (days !== 0) {
    const day = dayAt(bytes, start) + days;
    if (day < FIRST_DAY || day > LAST_DAY) return false;
    writeDate(bytes, copy, day);
  }
  bytes[copy + IsoLength.Date] = Byte.UpperT;
  writeClock(bytes, copy + IsoLength.Date + 1, seconds - days * SECONDS_PER_DAY);
  data.length += end - start;
  batch.setPlain(cell, copy, data.length);
  return true;
}

/** Reads `yyyy-mm-dd`, a T or a space, `hh:mm:ss`, any fraction and, unless local, any offset. */
export function quickTimestamp(
  digits: FractionDigits,
  isLocal: boolean,
  zone?: TimeZone,
): QuickReader {
  return (batch, at, cell) => {
    const { bytes, view } = batch.data;
    const separator = bytes[at + IsoLength.Date];
    if ((separator !== Byte.UpperT && separator !== Byte.Space) || !isDateAt(bytes, at)) return -1;
    const seconds = secondsAt(bytes, at + IsoLength.Date + 1);
    if (seconds < 0) return -1;
    const fraction = at + IsoLength.Date + 1 + IsoLength.Clock;
    let next = skipFraction(bytes, view, fraction);
    const end = trimFraction(bytes, fraction, next, digits);
    if (end < 0) return -1;

    let offset = 0;
    const sign = bytes[next];
    if (isLocal) {
      // An offset is left unread, so the caller finds that the value does not end here.
    } else if (sign === Byte.UpperZ) {
      next++;
    } else if (sign === Byte.Plus || sign === Byte.Minus) {
      const hours = twoDigits(bytes, next + 1);
      const minutesAt = bytes[next + 3] === Byte.Colon ? next + 4 : next + 3;
      const minutes = twoDigits(bytes, minutesAt);
      if (hours < 0 || hours > 23 || minutes > 59) return -1;
      next = minutes < 0 ? next + 3 : minutesAt + 2;
      offset = hours * 3600 + (minutes < 0 ? 0 : minutes * 60);
      if (sign === Byte.Minus) offset = 0 - offset;
    } else if (zone !== undefined) {
      const steady = zone.steadyOffset(dayAt(bytes, at));
      if (steady === undefined) return -1;
      offset = steady;
    }

    if (offset !== 0 || separator === Byte.Space) {
      return setShifted(batch, cell, at, end, seconds - offset) ? next : -1;
    }
    batch.setPlain(cell, at, end);
    return next;
  };
}

function setInstant(
  batch: Batch,
  cell: number,
  seconds: number,
  fraction: number,
  digits: FractionDigits,
): boolean {
  const day = Math.floor(seconds / SECONDS_PER_DAY);
  // A count that is very large, or a bigint before 1970, can have been divided to the next second.
  if (day < FIRST_DAY || day > LAST_DAY || fraction < 0) return false;
  batch.data.reserve(IsoLength.Date + IsoLength.Clock + 2 + digits);
  const { bytes, length: at } = batch.data;
  const clock = at + IsoLength.Date + 1;
  writeDate(bytes, at, day | 0);
  bytes[clock - 1] = Byte.UpperT;
  writeClock(bytes, clock, (seconds - day * SECONDS_PER_DAY) | 0);
  return batch.setAppended(cell, putFraction(bytes, clock + IsoLength.Clock, fraction, digits));
}

/** Takes a Date, or a count since 1970 in the type's unit. */
export function timestampSetter(digits: FractionDigits): QuickSetter {
  const unitsPerSecond = 10 ** digits;
  const bigSecond = BigInt(unitsPerSecond);
  return (batch, cell, value) => {
    if (typeof value === 'bigint')
      return setInstant(batch, cell, Number(value / bigSecond), Number(value % bigSecond), digits);
    const isDate = value instanceof Date;
    const count = isDate ? value.getTime() : value;
    if (typeof count !== 'number' || !Number.isSafeInteger(count)) return false;
    const perSecond = isDate ? 1000 : unitsPerSecond;
    const seconds = Math.floor(count / perSecond);
    return setInstant(batch, cell, seconds, count - seconds * perSecond, isDate ? 3 : digits);
  };
}

/** Reads a count since 1970 that falls from 2001 to 2286, which cannot be meant in another unit. */
export function quickCount(type: ValueType): QuickReader | undefined {
  if (!isScalar(type) || !type.kind.endsWith('timestamp')) return undefined;
  const digits = DIGITS_OF_SECONDS + type.scale!;
  const set = type.quickSetter!;
  return (batch, at, cell) => {
    const { data } = batch;
    const end = skipDigits(data.view, at);
    const isCount = end - at === digits && data.bytes[at] !== Byte.Zero && data.hasRoom(32);
    return isCount && set(batch, cell, readUnits(data.bytes, at, end)) ? end : -1;
  };
}
