import { SECONDS_PER_DAY } from '../../base/calendar.js';
import {
  formatClock,
  type FractionDigits,
  parseClock,
  parseUnits,
  UNIT_NAMES,
} from './clock-text.js';
import { putFraction } from './digit-bytes.js';
import { IsoLength, secondsAt, skipFraction, trimFraction, writeClock } from './iso-bytes.js';
import { isTemporal, temporalText } from './temporal.js';
import {
  asIs,
  type Canonical,
  expected,
  inQuotes,
  isNumeric,
  type QuickReader,
  type QuickSetter,
  type ScalarType,
} from './value-type.js';

const WHAT = 'a time of day such as 15:28:50, with no zone';

function quickTime(digits: FractionDigits): QuickReader {
  return (batch, at, cell) => {
    const { bytes, view } = batch.data;
    if (secondsAt(bytes, at) < 0) return -1;
    const next = skipFraction(bytes, view, at + IsoLength.Clock);
    const end = trimFraction(bytes, at + IsoLength.Clock, next, digits);
    if (end < 0) return -1;
    batch.setPlain(cell, at, end);
    return next;
  };
}

/** Takes a count since midnight in the type's unit. */
function timeSetter(digits: FractionDigits): QuickSetter {
  const perSecond = 10 ** digits;
  return (batch, cell, count) => {
    if (typeof count !== 'number' || !Number.isInteger(count)) return false;
    const seconds = Math.floor(count / perSecond);
    if (count < 0 || seconds >= SECONDS_PER_DAY) return false;
    batch.data.reserve(IsoLength.Clock + 1 + digits);
    const { bytes, length: at } = batch.data;
    writeClock(bytes, at, seconds | 0);
    const fraction = count - seconds * perSecond;
    return batch.setAppended(cell, putFraction(bytes, at + IsoLength.Clock, fraction, digits));
  };
}

export function timeType(digits: FractionDigits): ScalarType {
  function fromText(given: string): Canonical {
    const text = given.trim();
    const clock = /^\d+$/.test(text) ? parseUnits(text, digits) : parseClock(text);
    return clock &&
      clock.offset === undefined &&
      clock.seconds >= 0 &&
      clock.seconds < SECONDS_PER_DAY
      ? formatClock(clock.seconds, clock.fraction, digits)
      : expected(WHAT);
  }

  return {
    kind: 'time',
    sqlType: 'TIME',
    avro: { type: digits === 3 ? 'int' : 'long', logicalType: `time-${UNIT_NAMES[digits]}` },
    scale: digits,
    quickSetter: timeSetter(digits),
    quickReader: () => quickTime(digits),
    fromText,
    fromValue(value) {
      const text =
        typeof value === 'string' || isNumeric(value) ? String(value) : temporalText(value);
      return text === undefined ? expected(WHAT) : fromText(text);
    },
    matches: isTemporal,
    toJson: inQuotes,
    toValue: asIs,
  };
}
