import { SECONDS_PER_DAY } from '../../base/calendar.js';
import {
  type ClockTime,
  formatClock,
  type FractionDigits,
  parseClock,
  parseUnits,
  UNIT_NAMES,
} from './clock-text.js';
import { formatDay, parseLeadingDate } from './date-text.js';
import { BEFORE_CLOCK, SERIAL_OF_1980 } from './date.js';
import { quickTimestamp, timestampSetter } from './quick-timestamp.js';
import type { Spelling } from './spelling.js';
import { isTemporal, temporalText } from './temporal.js';
import {
  type Canonical,
  expected,
  inQuotes,
  isNumeric,
  Refusal,
  type ScalarType,
} from './value-type.js';

const WHAT = 'a timestamp such as 2024-03-05T09:30:00';
const MIDNIGHT: ClockTime = { seconds: 0, fraction: '' };
const DATE_AND_CLOCK_DIGITS = /^(?:19|20)\d\d[01]\d[0-3]\d[0-2]\d[0-5]\d(?:[0-5]\d)?$/;
/** A count in too coarse a unit, a spreadsheet's serial and yyyymmdd all fall before March 1970. */
const SUSPECT_SECONDS = 59 * SECONDS_PER_DAY;

function instantOf(wallClock: number, { zone, ambiguousTime }: Spelling): number | Refusal {
  if (zone === undefined) return wallClock;
  const [before, after] = zone.offsetsAround(wallClock);
  if (before === after) return wallClock - before;
  const possible = [before, after].filter((offset) => zone.offsetAt(wallClock - offset) === offset);
  if (possible.length === 1) return wallClock - possible[0]!;
  if (ambiguousTime === 'earlier') return wallClock - Math.max(before, after);
  if (ambiguousTime === 'later') return wallClock - Math.min(before, after);
  return new Refusal(
    `The clocks in ${zone.name} ${possible.length === 0 ? 'skip' : 'repeat'} this time. ` +
      "Add an offset, or set ambiguousTime to 'earlier' or 'later'.",
  );
}

/** Canonical text is ISO 8601 in UTC (or on the wall clock, if local), without the Z. */
export function timestampType(digits: FractionDigits, isLocal: boolean): ScalarType {
  const kind = isLocal ? 'local-timestamp' : 'timestamp';
  const suffix = isLocal ? '' : 'Z';

  function format({ seconds, fraction }: ClockTime): Canonical {
    const day = Math.floor(seconds / SECONDS_PER_DAY);
    const date = formatDay(day);
    if (date instanceof Refusal) return date;
    const clock = formatClock(seconds - day * SECONDS_PER_DAY, fraction, digits);
    return clock instanceof Refusal ? clock : `${date}T${clock}`;
  }

  function fromMillis(millis: number): Canonical {
    const seconds = Math.floor(millis / 1000);
    return format({ seconds, fraction: String(millis - seconds * 1000).padStart(3, '0') });
  }

  function fromText(given: string, spelling: Spelling): Canonical {
    const text = given.trim();
    const counted = parseUnits(text, digits);
    if (counted) {
      const isSuspect =
        (Number(text) >= SERIAL_OF_1980 && counted.seconds < SUSPECT_SECONDS) ||
        DATE_AND_CLOCK_DIGITS.test(text);
      if (spelling.dateNumbers === 'avro' || !isSuspect) return format(counted);
      return new Refusal(
        `This does not look like ${UNIT_NAMES[digits]}econds since 1970. If it is, set dateNumbers to 'avro'; if not, write ${WHAT}.`,
      );
    }

    const date = parseLeadingDate(text, spelling) ?? expected(WHAT);
    if (date instanceof Refusal) return date;
    const clock = date.rest === '' ? MIDNIGHT : parseClock(date.rest.replace(BEFORE_CLOCK, ''));
    if (!clock) return expected(WHAT);
    const wallClock = date.day * SECONDS_PER_DAY + clock.seconds;
    if (isLocal && clock.offset !== undefined) return expected('a local timestamp, with no zone');
    const seconds =
      isLocal || clock.offset !== undefined
        ? wallClock - (clock.offset ?? 0)
        : instantOf(wallClock, spelling);
    return seconds instanceof Refusal ? seconds : format({ seconds, fraction: clock.fraction });
  }

  return {
    kind,
    sqlType: 'TIMESTAMP',
    suffix,
    avro: { type: 'long', logicalType: `${kind}-${UNIT_NAMES[digits]}` },
    scale: digits,
    quickSetter: timestampSetter(digits),
    quickReader: ({ zone }) => quickTimestamp(digits, isLocal, zone),
    fromText,
    fromValue(value, spelling) {
      const text = typeof value === 'string' ? value : temporalText(value);
      if (text !== undefined) return fromText(text, spelling);
      if (value instanceof Date)
        return Number.isNaN(value.getTime()) ? expected(WHAT) : fromMillis(value.getTime());
      if (typeof value === 'number' && !Number.isSafeInteger(value)) {
        return expected('a whole count since 1970, as a bigint if it is past 2^53');
      }
      const counted = isNumeric(value) && parseUnits(String(value), digits);
      return counted ? format(counted) : expected(WHAT);
    },
    matches: (value) => value instanceof Date || isTemporal(value),
    toJson: (canonical) => inQuotes(canonical + suffix),
    toValue: (canonical) => canonical + suffix,
  };
}
