import { type Canonical, Refusal } from './value-type.js';

const CLOCK =
  /^(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?(?:([ap])\.?m\.?)? ?(z|utc|gmt)? ?(?:([+\-−])(\d\d?)(?::?(\d\d))?)?$/i;
const COMPACT = /^(\d\d)(\d\d)(\d\d)(?!\d)/;
/** No count has a leading zero, but 0930 for a time of day does. */
const WHOLE_NUMBER = /^(?:0|-?[1-9]\d{0,20})$/;

/** How many digits of a second a type keeps. */
export type FractionDigits = 3 | 6 | 9;

export const UNIT_NAMES = { 3: 'millis', 6: 'micros', 9: 'nanos' } as const;

export interface ClockTime {
  /** Since midnight, or since 1970 for a timestamp. */
  readonly seconds: number;
  /** The digits after the point. */
  readonly fraction: string;
  /** Seconds ahead of UTC, if the text says. */
  readonly offset?: number;
}

/** Reads a time of day in any spelling. Undefined if the text is not one. */
export function parseClock(text: string): ClockTime | undefined {
  const found = CLOCK.exec(text.replace(COMPACT, '$1:$2:$3').replace('\u202f', ' '));
  if (!found) return undefined;
  const [
    ,
    hours,
    minutes,
    seconds = 0,
    fraction = '',
    half,
    utc,
    sign,
    zoneHours,
    zoneMinutes = 0,
  ] = found;
  let hour = Number(hours);
  if (hour > (half ? 12 : 23) || Number(minutes) > 59 || Number(seconds) > 59) return undefined;
  if (half) hour = (hour % 12) + (half.toLowerCase() === 'p' ? 12 : 0);
  let offset = utc ? 0 : undefined;
  if (sign) {
    if (Number(zoneHours) > 23 || Number(zoneMinutes) > 59) return undefined;
    offset = (Number(zoneHours) * 3600 + Number(zoneMinutes) * 60) * (sign === '+' ? 1 : -1);
  }
  return { seconds: hour * 3600 + Number(minutes) * 60 + Number(seconds), fraction, offset };
}

/** Reads Avro's own form, a count of milli-, micro- or nanoseconds. Undefined if it is not one. */
export function parseUnits(text: string, digits: FractionDigits): ClockTime | undefined {
  if (!WHOLE_NUMBER.test(text)) return undefined;
  const units = BigInt(text);
  const perSecond = 10n ** BigInt(digits);
  const part = ((units % perSecond) + perSecond) % perSecond;
  return {
    seconds: Number((units - part) / perSecond),
    fraction: String(part).padStart(digits, '0'),
  };
}

function pad(value: number): string {
  return value < 10 ? `0${value}` : String(value);
}

/** `hh:mm:ss`, with as many digits after it as are needed. */
export function formatClock(seconds: number, fraction: string, digits: FractionDigits): Canonical {
  let end = fraction.length;
  while (fraction[end - 1] === '0') end--;
  if (end > digits) {
    return new Refusal(`The column keeps ${digits} digits of a second, and the value has more.`);
  }
  const clock = `${pad(Math.floor(seconds / 3600))}:${pad(Math.floor(seconds / 60) % 60)}:${pad(seconds % 60)}`;
  return end === 0 ? clock : `${clock}.${fraction.slice(0, end)}`;
}
