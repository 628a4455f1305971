import { FIRST_DAY, LAST_DAY, MILLIS_PER_DAY } from '../../base/calendar.js';
import type { Batch } from '../batch.js';
import { parseClock } from './clock-text.js';
import { formatDay, parseLeadingDate } from './date-text.js';
import { isDateAt, IsoLength, writeDate } from './iso-bytes.js';
import { type Spelling, STANDARD_SPELLING } from './spelling.js';
import { isTemporal, temporalText } from './temporal.js';
import {
  asIs,
  type Canonical,
  expected,
  inQuotes,
  isNumeric,
  Refusal,
  type ScalarType,
} from './value-type.js';

const WHAT = 'a date such as 2024-03-05';
/** Avro's own form. Eight digits would pass the year 9999, so they are read as yyyymmdd. */
const DAY_COUNT = /^(?:0|-?[1-9]\d{0,6})$/;

const SERIAL_OF_1970 = 25_569;
/** As days since 1970, this is the year 2050. */
export const SERIAL_OF_1980 = 29_221;

export const BEFORE_CLOCK = /^(?:t|,? +(?:at )?)/i;

function quickDate(batch: Batch, at: number, cell: number): number {
  if (!isDateAt(batch.data.bytes, at)) return -1;
  batch.setPlain(cell, at, at + IsoLength.Date);
  return at + IsoLength.Date;
}

function setDate(batch: Batch, cell: number, value: unknown): boolean {
  const day = value instanceof Date ? value.getTime() / MILLIS_PER_DAY : value;
  if (typeof day !== 'number' || !Number.isInteger(day) || day < FIRST_DAY || day > LAST_DAY)
    return false;
  const { data } = batch;
  data.reserve(IsoLength.Date);
  writeDate(data.bytes, data.length, day);
  return batch.setAppended(cell, data.length + IsoLength.Date);
}

function fromDayCount(days: number, { dateNumbers }: Spelling): Canonical {
  if (dateNumbers === 'spreadsheet') return formatDay(days - SERIAL_OF_1970);
  if (dateNumbers === 'avro' || days < SERIAL_OF_1980 || days === LAST_DAY) return formatDay(days);
  return new Refusal(
    "This could be a spreadsheet's serial number or days since 1970. Set dateNumbers to 'spreadsheet' or 'avro'.",
  );
}

function fromText(given: string, spelling: Spelling): Canonical {
  const text = given.trim();
  if (DAY_COUNT.test(text)) return fromDayCount(Number(text), spelling);
  const date = parseLeadingDate(text, spelling) ?? expected(WHAT);
  if (date instanceof Refusal) return date;
  if (date.rest === '') return formatDay(date.day);
  // Spreadsheets save a date with midnight after it.
  const clock = parseClock(date.rest.replace(BEFORE_CLOCK, ''));
  return clock?.seconds === 0 && Number(clock.fraction) === 0
    ? formatDay(date.day)
    : expected(`${WHAT}, with no time of day`);
}

export const dateType: ScalarType = {
  kind: 'date',
  sqlType: 'DATE',
  avro: { type: 'int', logicalType: 'date' },
  quickSetter: setDate,
  quickReader: () => quickDate,
  fromText,
  fromValue(value, spelling) {
    if (value instanceof Date) {
      const day = value.getTime() / MILLIS_PER_DAY;
      return Number.isInteger(day) ? formatDay(day) : expected('a Date at midnight UTC');
    }
    if (isNumeric(value)) return fromText(String(value), STANDARD_SPELLING);
    const text = typeof value === 'string' ? value : temporalText(value);
    return text === undefined ? expected(WHAT) : fromText(text, spelling);
  },
  matches: (value) => value instanceof Date || isTemporal(value),
  toJson: inQuotes,
  toValue: asIs,
};
