import { dateOfDay, dayOfDate, FIRST_DAY, isRealDate, LAST_DAY } from '../../base/calendar.js';
import type { Spelling } from './spelling.js';
import { type Canonical, Refusal } from './value-type.js';

const MONTHS =
  'january february march april may june july august september october november december'.split(
    ' ',
  );
const WEEKDAY = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +/i;
const YEAR_FIRST = /^(\d{4})([-/.])(\d\d?)\2(\d\d?)(?!\d)/;
const COMPACT = /^(\d{4})(\d\d)(\d\d)(?!\d)/;
const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)/;
const MONTH_NAME_FIRST = /^([a-z]{3,9})\.?[ -](\d\d?)(?:st|nd|rd|th)?,?[ -](\d{4})(?!\d)/i;
const MONTH_NAME_SECOND = /^(\d\d?)(?:st|nd|rd|th|\.)?[ /-]?([a-z]{3,9})\.?,?[ /-]?(\d{4})(?!\d)/i;
const SHORT_YEAR = /^\d\d?[-/. ](?:\d\d?|[a-z]{3,9})[-/. ]\d\d(?!\d)/i;

export interface LeadingDate {
  /** Days since 1970. */
  readonly day: number;
  /** The text after the date. */
  readonly rest: string;
}

function monthNumber(name: string): number {
  return MONTHS.findIndex((month) => month.startsWith(name.toLowerCase())) + 1;
}

/** Reads the date that a text starts with, in any spelling. Undefined if it starts with none. */
export function parseLeadingDate(
  given: string,
  spelling: Spelling,
): LeadingDate | Refusal | undefined {
  const text = given.replace(WEEKDAY, '');
  let found: RegExpExecArray | null;
  const date = (year: unknown, month: unknown, day: unknown): LeadingDate | Refusal =>
    isRealDate(Number(year), Number(month), Number(day))
      ? {
          day: dayOfDate(Number(year), Number(month), Number(day)),
          rest: text.slice(found![0].length),
        }
      : new Refusal('The calendar has no such date.');

  if ((found = YEAR_FIRST.exec(text))) return date(found[1], found[3], found[4]);
  if ((found = COMPACT.exec(text))) return date(found[1], found[2], found[3]);
  if ((found = MONTH_NAME_FIRST.exec(text)))
    return date(found[3], monthNumber(found[1]!), found[2]);
  if ((found = MONTH_NAME_SECOND.exec(text)))
    return date(found[3], monthNumber(found[2]!), found[1]);
  if ((found = YEAR_LAST.exec(text))) {
    const [first, second] = [Number(found[1]), Number(found[3])];
    if (spelling.dateOrder === undefined && first <= 12 && second <= 12 && first !== second) {
      return new Refusal(
        "The day could come first or second. Set dateOrder to 'day-first' or 'month-first'.",
      );
    }
    const dayFirst =
      spelling.dateOrder === undefined ? first > 12 : spelling.dateOrder === 'day-first';
    return dayFirst ? date(found[4], second, first) : date(found[4], first, second);
  }
  return SHORT_YEAR.test(text)
    ? new Refusal('A year of two digits could be in any century. Write all four.')
    : undefined;
}

export function formatDay(day: number): Canonical {
  if (!(day >= FIRST_DAY && day <= LAST_DAY))
    return new Refusal('The year is outside 0001 to 9999.');
  const digits = String(dateOfDay(day)).padStart(8, '0');
  return `${digits.slice(0, 4)}-${digits.slice(4, 6)}-${digits.slice(6)}`;
}
