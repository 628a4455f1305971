import { MILLIS_PER_DAY, MILLIS_PER_HOUR } from '../base/calendar.js';
import { Refusal } from '../model/values/value-type.js';

/** Months and days are on the calendar, and keep the wall-clock time. Milliseconds are elapsed time. */
export interface Duration {
  readonly months: number;
  readonly days: number;
  readonly millis: number;
}

const ISO =
  /^P(?:(\d+)Y)?(?:(\d+)M)?(?:(\d+)W)?(?:(\d+)D)?(?:T(?=\d)(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d{1,3})?)S)?)?$/i;
const IN_WORDS = /(\d+) *(year|month|week|day|hour|minute|min|second|sec)s?[ ,]*/giy;
/** In the order of ISO's parts. */
const UNITS = ['yea', 'mon', 'wee', 'day', 'hou', 'min', 'sec'];
const MILLIS_PER_MONTH = (365.2425 / 12) * MILLIS_PER_DAY;
const LONGEST_MILLIS = 1000 * 12 * MILLIS_PER_MONTH;

export function meanMillis({ months, days, millis }: Duration): number {
  return months * MILLIS_PER_MONTH + days * MILLIS_PER_DAY + millis;
}

function amountsIn(text: string): number[] | undefined {
  const iso = ISO.exec(text);
  if (iso) return iso.slice(1).map((amount = '0') => Number(amount));
  const amounts = UNITS.map(() => 0);
  let length = 0;
  for (const [all, amount, unit] of text.matchAll(IN_WORDS)) {
    amounts[UNITS.indexOf(unit!.slice(0, 3).toLowerCase())]! += Number(amount);
    length += all.length;
  }
  return length > 0 && length === text.length ? amounts : undefined;
}

/** Reads ISO 8601, or words as AnzoGraph writes them, such as `1Day`. */
export function parseDuration(text: string): Duration | Refusal {
  const amounts = amountsIn(text.trim());
  if (amounts === undefined)
    return new Refusal(
      'Write a duration such as "P1D", "PT15M" or "1Day". The words are year, month, week, day, hour, minute and second.',
    );
  const [years, months, weeks, days, hours, minutes, seconds] = amounts as [
    number,
    number,
    number,
    number,
    number,
    number,
    number,
  ];
  const duration = {
    months: years * 12 + months,
    days: weeks * 7 + days,
    millis: Math.round(((hours * 60 + minutes) * 60 + seconds) * 1000),
  };
  const length = meanMillis(duration);
  return length > 0 && length <= LONGEST_MILLIS
    ? duration
    : new Refusal('A duration has to be longer than zero, and at most 1,000 years.');
}

export function formatDuration({ months, days, millis }: Duration): string {
  const part = (amount: number, unit: string): string => (amount > 0 ? `${amount}${unit}` : '');
  const time =
    part(Math.floor(millis / MILLIS_PER_HOUR), 'H') +
    part(Math.floor(millis / 60_000) % 60, 'M') +
    part((millis % 60_000) / 1000, 'S');
  return `P${part(months, 'M')}${part(days, 'D')}${time && 'T'}${time}`;
}
