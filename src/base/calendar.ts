export const SECONDS_PER_DAY = 86_400;
export const MILLIS_PER_HOUR = 3_600_000;
export const MILLIS_PER_DAY = 86_400_000;

/** Days from 1970 to 0001-01-01 and to 9999-12-31: the years that every destination can hold. */
export const FIRST_DAY = -719_162;
export const LAST_DAY = 2_932_896;

const DAYS_PER_400_YEARS = 146_097;
const DAYS_FROM_MARCH_0000_TO_1970 = 719_468;

export function isRealDate(year: number, month: number, day: number): boolean {
  if (year < 1 || month < 1 || month > 12 || day < 1) return false;
  if (day <= 28) return true;
  if (month !== 2) return day <= 30 + ((month + (month >> 3)) & 1);
  return day === 29 && year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
}

function daysBeforeMarchOf(year: number): number {
  return year * 365 + (year >> 2) - ((year / 100) | 0) + ((year / 400) | 0);
}

/** Days since 1970. Years are counted from March here, which puts the leap day last. */
export function dayOfDate(year: number, month: number, day: number): number {
  const monthsSinceMarch = month > 2 ? month - 3 : month + 9;
  const dayOfYear = (((153 * monthsSinceMarch + 2) / 5) | 0) + day - 1;
  return daysBeforeMarchOf(month > 2 ? year : year - 1) + dayOfYear - DAYS_FROM_MARCH_0000_TO_1970;
}

/** The inverse of `dayOfDate`, as the number `yyyymmdd`, which needs no object. */
export function dateOfDay(days: number): number {
  const sinceMarch0000 = days + DAYS_FROM_MARCH_0000_TO_1970;
  let year = (((sinceMarch0000 + 2) * 400) / DAYS_PER_400_YEARS) | 0;
  if (daysBeforeMarchOf(year) > sinceMarch0000) year--;
  const dayOfYear = sinceMarch0000 - daysBeforeMarchOf(year);
  const monthsSinceMarch = ((5 * dayOfYear + 2) / 153) | 0;
  const day = dayOfYear - (((153 * monthsSinceMarch + 2) / 5) | 0) + 1;
  return monthsSinceMarch < 10
    ? year * 10_000 + (monthsSinceMarch + 3) * 100 + day
    : (year + 1) * 10_000 + (monthsSinceMarch - 9) * 100 + day;
}
