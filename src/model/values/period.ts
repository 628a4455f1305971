import { ok, type Result } from 'neverthrow';
import * as v from 'valibot';
import { MILLIS_PER_DAY } from '../../base/calendar.js';
import { fail, type LakeError, quote } from '../../base/errors.js';
import { dateType } from './date.js';
import { STANDARD_SPELLING } from './spelling.js';
import { isTemporal, temporalText } from './temporal.js';
import { timestampType } from './timestamp.js';

// The ends of ranges, as the host gives them.

/** A date or a timestamp: as text, as a Date, or as a Temporal value. */
export type DateOrTimestamp =
  | string
  | Date
  | {
      readonly [Symbol.toStringTag]: `Temporal.${'Instant' | 'ZonedDateTime' | 'PlainDate' | 'PlainDateTime'}`;
    };

export const dateRule = v.custom<DateOrTimestamp>(
  (given) => typeof given === 'string' || given instanceof Date || isTemporal(given),
  'must be a date or a timestamp: as text, as a Date or as a Temporal value.',
);

const INSTANT = timestampType(9, false);

function textOf(given: DateOrTimestamp): string {
  if (typeof given === 'string') return given;
  return given instanceof Date ? (given.toJSON() ?? String(given)) : temporalText(given)!;
}

export function isDate(given: DateOrTimestamp): boolean {
  const text = textOf(given);
  return !text.includes(':') && typeof dateType.fromText(text, STANDARD_SPELLING) === 'string';
}

export function firstMillisOf(given: DateOrTimestamp): Result<number, LakeError> {
  const text = textOf(given);
  const canonical = INSTANT.fromText(text, {});
  return typeof canonical === 'string' && !/^\d+$/.test(text)
    ? ok(Date.parse(`${canonical}Z`))
    : fail('invalid-options', `${quote(text)} is not a date such as 2024-03-05, nor a timestamp.`);
}

/** A date stands for all of its day. */
export function lastMillisOf(given: DateOrTimestamp): Result<number, LakeError> {
  return firstMillisOf(given).map((first) => (isDate(given) ? first + MILLIS_PER_DAY - 1 : first));
}
