import { compareNumbers } from '../model/values/order.js';
import { STANDARD_SPELLING } from '../model/values/spelling.js';
import { isTemporal, temporalText } from '../model/values/temporal.js';
import { timestampType } from '../model/values/timestamp.js';
import { expected, Refusal } from '../model/values/value-type.js';

export const SORT_TYPES = ['number', 'timestamp', 'string', 'boolean'] as const;

export type SortType = (typeof SORT_TYPES)[number];
/** A timestamp is its canonical text, which orders as time does. */
export type SortValue = number | bigint | string;

const INSTANT = timestampType(9, false);
const ISO_DATE = /^\d{4}-\d\d-\d\d(?:$|[T ]\d)/;
const CLOCK = /^\d\d:\d\d/;
const UTC_TO_THE_SECOND = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,9})?Z$/;
const NUMBER = /^[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?$/i;

function instantOf(value: unknown): string | Refusal {
  if (typeof value !== 'string') return INSTANT.fromValue(value, STANDARD_SPELLING, 0);
  if (UTC_TO_THE_SECOND.test(value) && !Number.isNaN(Date.parse(value)))
    return value.length === 20 ? value.slice(0, -1) : value.replace(/\.?0*Z$/, '');
  return INSTANT.fromText(CLOCK.test(value) ? `2000-01-01T${value}` : value, STANDARD_SPELLING);
}

/** The type that a first value gives its sort key. */
export function sortTypeOf(value: unknown): SortType | undefined {
  if (typeof value === 'number' || typeof value === 'bigint') return 'number';
  if (typeof value === 'boolean') return 'boolean';
  if (value instanceof Date || isTemporal(value)) return 'timestamp';
  if (typeof value !== 'string') return undefined;
  const isTime =
    (ISO_DATE.test(value) || CLOCK.test(value)) && typeof instantOf(value) === 'string';
  return isTime ? 'timestamp' : 'string';
}

export function toSortValue(value: unknown, type: SortType | undefined): SortValue | Refusal {
  switch (type) {
    case 'number':
      if (typeof value === 'number' || typeof value === 'bigint') return value;
      if (typeof value !== 'string' || !NUMBER.test(value)) return expected('a number');
      return /^-?\d+$/.test(value) ? BigInt(value) : Number(value);
    case 'timestamp':
      return typeof value === 'string' || value instanceof Date || isTemporal(value)
        ? instantOf(temporalText(value) ?? value)
        : expected('a timestamp, as text, a Date or a Temporal value');
    case 'string':
      return typeof value === 'string' ? value : expected('text');
    case 'boolean':
      return typeof value === 'boolean' ? Number(value) : expected('true or false');
    default:
      return expected('a number, a timestamp, text or a boolean');
  }
}

/** Text is ordered by code point, as a pipeline orders its bytes. */
export function compareSortValues(a: SortValue, b: SortValue): number {
  if (typeof a !== 'string' || typeof b !== 'string')
    return compareNumbers(a as number, b as number);
  let index = 0;
  while (index < a.length && a.charCodeAt(index) === b.charCodeAt(index)) index++;
  return (a.codePointAt(index) ?? -1) - (b.codePointAt(index) ?? -1);
}
