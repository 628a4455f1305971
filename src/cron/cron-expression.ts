import { MILLIS_PER_DAY } from '../base/calendar.js';
import { quote } from '../base/errors.js';
import { Refusal } from '../model/values/value-type.js';
import { dayOf } from './wall-clock.js';

/** Wall-clock times. It knows no zone. */
export interface CronExpression {
  readonly isHourly: boolean;
  next(after: number): number;
}

interface CronField {
  readonly name: string;
  readonly least: number;
  readonly most: number;
  readonly words?: string;
}

const FIELDS: readonly CronField[] = [
  { name: 'second', least: 0, most: 59 },
  { name: 'minute', least: 0, most: 59 },
  { name: 'hour', least: 0, most: 23 },
  { name: 'day of the month', least: 1, most: 31 },
  { name: 'month', least: 1, most: 12, words: 'jan feb mar apr may jun jul aug sep oct nov dec' },
  { name: 'day of the week', least: 0, most: 7, words: 'sun mon tue wed thu fri sat' },
];
const SHORTHANDS = new Map([
  ['@yearly', '0 0 1 1 *'],
  ['@annually', '0 0 1 1 *'],
  ['@monthly', '0 0 1 * *'],
  ['@weekly', '0 0 * * 0'],
  ['@daily', '0 0 * * *'],
  ['@hourly', '0 * * * *'],
]);
const RANGE = /^(?:([*?])|(\d+)(?:-(\d+))?)(?:\/(\d+))?$/;
const WEEKDAY_OF_MONTH = /^([0-7])(?:l|#([1-5]))$/;
/** The fifth Monday of February can be this far from the last. */
const LONGEST_WAIT_DAYS = 41 * 366;

function valuesIn(items: readonly string[], { name, least, most }: CronField): number[] | Refusal {
  const values = new Set<number>();
  for (const item of items) {
    const [isRange, all, first, last, by] = RANGE.exec(item) ?? [];
    const [from, step] = [all ? least : Number(first), Number(by ?? 1)];
    const to = Number(last ?? ((all ?? by) ? most : from));
    if (!isRange || from < least || to > most || from > to || step < 1 || step > most)
      return new Refusal(
        `${quote(item)} does not fit the ${name}, whose ranges go upward from ${least} to ${most}, in steps of at most ${most}.`,
      );
    for (let value = from; value <= to; value += step) values.add(value);
  }
  return [...values].sort((a, b) => a - b);
}

function itemsIn(text: string, { least, words }: CronField): string[] {
  const number = (word: string): string => {
    const index = words?.split(' ').indexOf(word) ?? -1;
    return index < 0 ? word : String(index + least);
  };
  return text
    .replace(/[a-z]{3}/g, number)
    .replace(/(?<=^[1-6]|,[1-6])-0(?=,|$)/g, words?.startsWith('sun') ? '-7' : '-0')
    .split(',');
}

/** The first time of day from `least` on, in seconds. */
function firstClock(
  hours: number[],
  minutes: number[],
  seconds: number[],
  least: number,
): number | undefined {
  for (const hour of hours)
    for (const minute of (hour + 1) * 3600 > least ? minutes : []) {
      const start = hour * 3600 + minute * 60;
      const second = start + 60 > least ? seconds.find((one) => start + one >= least) : undefined;
      if (second !== undefined) return start + second;
    }
  return undefined;
}

/** Five fields, or six with seconds first, as cron-parser reads them. */
export function parseCron(given: string): CronExpression | Refusal {
  const text = given.trim().toLowerCase();
  const texts = (SHORTHANDS.get(text) ?? text).split(/\s+/);
  if (texts.length === 5) texts.unshift('0');
  if (texts.length !== 6)
    return new Refusal('Write five fields, as in "30 2 * * *", or six with the second first.');
  const items = texts.map((field, index) => itemsIn(field, FIELDS[index]!));
  const takesLastDay = items[3]!.includes('l');
  const ofMonth = items[5]!
    .map((item) => WEEKDAY_OF_MONTH.exec(item))
    .filter((found) => found !== null);
  items[3] = items[3]!.filter((item) => item !== 'l');
  items[5] = items[5]!.filter((item) => !WEEKDAY_OF_MONTH.test(item));
  const fields = items.map((field, index) => valuesIn(field, FIELDS[index]!));
  const refusal = fields.find((field) => field instanceof Refusal);
  if (refusal) return refusal;
  const [seconds, minutes, hours, days, months, weekdays] = fields as [
    number[],
    number[],
    number[],
    number[],
    number[],
    number[],
  ];
  // If both kinds of day are restricted, either will do.
  const takesEither = [3, 5].every((index) => !/^[*?]$/.test(texts[index]!));

  function isDay(day: number): boolean {
    const date = new Date(day * MILLIS_PER_DAY);
    if (!months.includes(date.getUTCMonth() + 1)) return false;
    const isLast = (within: number): boolean =>
      new Date((day + within) * MILLIS_PER_DAY).getUTCMonth() !== date.getUTCMonth();
    const isWeekday = (weekday: unknown): boolean => Number(weekday) % 7 === date.getUTCDay();
    const byDate = days.includes(date.getUTCDate()) || (takesLastDay && isLast(1));
    const byWeekday =
      weekdays.some(isWeekday) ||
      ofMonth.some(
        ([, weekday, nth]) =>
          isWeekday(weekday) &&
          (nth ? Math.ceil(date.getUTCDate() / 7) === Number(nth) : isLast(7)),
      );
    return takesEither ? byDate || byWeekday : byDate && byWeekday;
  }

  function next(after: number): number {
    const today = dayOf(after);
    for (let day = today; day < today + LONGEST_WAIT_DAYS; day++) {
      const least = day === today ? Math.floor((after - day * MILLIS_PER_DAY) / 1000) + 1 : 0;
      const clock = isDay(day) ? firstClock(hours, minutes, seconds, least) : undefined;
      if (clock !== undefined) return day * MILLIS_PER_DAY + clock * 1000;
    }
    return Infinity;
  }

  // Only a date that some months lack can fail to come.
  return days[0]! > 28 && next(0) === Infinity
    ? new Refusal('There is no such day.')
    : { isHourly: hours.length === 24, next };
}
