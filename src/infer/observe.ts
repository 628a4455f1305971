import { MAX_DECIMAL_PRECISION, MAX_NESTING } from '../base/limits.js';
import { parseLeadingDate } from '../model/values/date-text.js';
import { isObject } from '../model/values/nested.js';
import {
  ambiguousSeparator,
  type DecimalNumber,
  mayBeGroupedByPoints,
  parseNumber,
} from '../model/values/number-text.js';
import { type Spelling, STANDARD_SPELLING } from '../model/values/spelling.js';
import { temporalText } from '../model/values/temporal.js';
import { timeType } from '../model/values/time.js';
import { timestampType } from '../model/values/timestamp.js';
import { ExactNumber, Refusal } from '../model/values/value-type.js';
import { asMap, emptyShape, memberShape, Seen, type Shape } from './shape.js';

// A value counts as more than text only if that keeps everything which the text said.

const SHORT_NUMBER = /^-?(0|[1-9]\d{0,8})(?:\.(\d{0,5}[1-9]))?$/;
/** No leading zero, no plus before bare digits as in a phone number, and no spaces. */
const NUMBER_LIKE = /^(?!\+\d+$)[+\-−]?(?!0\d)[\d.,]*\d\.?(?:e[+-]?\d{1,3})?$/i;
/** With a fraction, spaces between digits and an accountant's negatives are beyond doubt too. */
const AMOUNT_LIKE = /^[-−(]?(?!0\d)\d[\d,.' \u00a0\u202f]*[.,]\d+[-)]?$/;
const TOTAL = /^(?:(?:sub|grand )?totals?|sum):?$/i;
const CODE_LIKE = /^\d+e\d+$/i;
const BOOLEAN = /^(?:true|false)$/i;
const NOT_FINITE = /^[+-]?(?:nan|inf|infinity)$/i;
const ERROR_CELL = /^#(?:N\/A|(?:DIV\/0|VALUE|REF|NUM|NULL|SPILL|CALC)!|NAME\?|#{2,})$/;
const ISO_DATE = /^\d{4}-\d\d-\d\d(?:$|[T ]\d\d:\d\d)/;
/** Digits alone, or with points after a year, are more often an id or a version. */
const NO_DATE = /^(?:\d+$|\d{4}\.|\d{8}[^T]|\D*$)|^.{50}/;
const CLOCK = /^\d\d:\d\d:\d\d(?:\.\d{1,6})?$/;
const IP_ADDRESS = /^(?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(?:\.|$)){4}(?<!\.)$/;
const MICROSECONDS = /:\d\d[.,]\d{3}0*[1-9]/;
const NANOSECONDS = /:\d\d[.,]\d{6}0*[1-9]/;

const AMBIGUOUS_NUMBER = ambiguousSeparator().reason;
const ANY_TIMESTAMP = timestampType(9, false);
const ANY_TIME = timeType(6);
const LONG_LIMIT = 2n ** 63n;

function noteDigits(shape: Shape, whole: number, scale: number): void {
  shape.whole = Math.max(shape.whole, whole);
  shape.scale = Math.max(shape.scale, scale);
}

function survivesAsDouble({ digits, exponent }: DecimalNumber): boolean {
  const double = Number(`0${digits}e${exponent}`);
  return (
    digits.length <= 17 &&
    (double.toExponential(digits.length - 1).replace(/\.|e.*/g, '') === digits ||
      String(double).replace(/^[0.]+|\.|e.*/g, '') === digits)
  );
}

function kindOfNumber(shape: Shape, number: DecimalNumber, hasExponent: boolean): Seen {
  const { negative, digits, exponent } = number;
  const whole = digits.length + exponent;
  noteDigits(shape, whole, -exponent);
  if (digits === '') return negative ? Seen.Double : Seen.Int;
  if (exponent >= 0 && whole <= 19) {
    const size = BigInt(digits) * 10n ** BigInt(exponent) - BigInt(negative);
    if (size < LONG_LIMIT)
      return size < 2 ** 31 ? Seen.Int : size < 2 ** 53 ? Seen.Long : Seen.UnsafeLong;
  }
  return (exponent < 0 || hasExponent) && survivesAsDouble(number) ? Seen.Double : Seen.Decimal;
}

function kindOfShortNumber(shape: Shape, text: string): Seen | undefined {
  const [found, whole, fraction = ''] = SHORT_NUMBER.exec(text) ?? [];
  if (found === undefined || text === '-0') return undefined;
  noteDigits(shape, whole === '0' ? 0 : whole!.length, fraction.length);
  return fraction === '' ? Seen.Int : Seen.Double;
}

function fineness(time: string): number {
  return (
    (MICROSECONDS.test(time) ? Seen.Microseconds : 0) |
    (NANOSECONDS.test(time) ? Seen.Nanoseconds : 0)
  );
}

function kindOfTime(text: string, spelling: Spelling): Seen {
  if (CLOCK.test(text))
    return ANY_TIME.fromText(text, spelling) instanceof Refusal
      ? Seen.String
      : Seen.Time | fineness(text);
  // A date that needs an option is still a date. Reading it gives the message, with its place.
  const settled = [spelling.dateOrder ?? 'day-first', spelling.dateOrder ?? 'month-first'] as const;
  for (const dateOrder of NO_DATE.test(text) ? [] : settled) {
    const date = parseLeadingDate(text, { dateOrder });
    if (date === undefined) break;
    if (date instanceof Refusal) continue;
    if (date.rest === '') return Seen.Date;
    if (ANY_TIMESTAMP.fromText(text, { dateOrder }) instanceof Refusal) break;
    return Seen.Timestamp | fineness(text);
  }
  return Seen.String;
}

function kindOfCell(shape: Shape, text: string, spelling: Spelling): Seen {
  if (text === '0' || text === '1') return Seen.Bit;
  const short = spelling.decimalSeparator === ',' ? undefined : kindOfShortNumber(shape, text);
  if (short !== undefined) return short;
  if (text.length < MAX_DECIMAL_PRECISION && (NUMBER_LIKE.test(text) || AMOUNT_LIKE.test(text))) {
    if (IP_ADDRESS.test(text)) return Seen.String;
    if (CODE_LIKE.test(text)) return Number.isFinite(Number(text)) ? Seen.Code : Seen.String;
    const number = parseNumber(text, spelling, '');
    if (number instanceof Refusal)
      return number.reason === AMBIGUOUS_NUMBER ? Seen.Double : kindOfTime(text, spelling);
    const kind = kindOfNumber(shape, number, /e/i.test(text));
    if (kind === Seen.Decimal && /^-?\d+$/.test(text)) return Seen.String;
    return mayBeGroupedByPoints(text, spelling) ? Seen.Double : kind;
  }
  if (BOOLEAN.test(text)) return Seen.Boolean;
  if (NOT_FINITE.test(text)) return Seen.NotFinite;
  return ERROR_CELL.test(text) || TOTAL.test(text) ? Seen.ErrorCell : kindOfTime(text, spelling);
}

/** Notes a CSV cell that is not empty. */
export function observeCell(shape: Shape, text: string, spelling: Spelling): Shape {
  if ((shape.seen & Seen.String) === 0) shape.seen |= Seen.Cell | kindOfCell(shape, text, spelling);
  return shape;
}

function kindOfScalar(shape: Shape, value: unknown): Seen {
  if (typeof value === 'boolean') return Seen.Boolean;
  if (typeof value === 'string') {
    const mayBeTime =
      (shape.seen & Seen.String) === 0 && (ISO_DATE.test(value) || CLOCK.test(value));
    return mayBeTime ? kindOfTime(value, STANDARD_SPELLING) : Seen.String;
  }
  if (value instanceof Date) return Seen.Instant;
  if (value instanceof Uint8Array) return Seen.Bytes;
  if (typeof value === 'number' && !Number.isFinite(value)) return Seen.NotFinite;
  if (typeof value !== 'number' && typeof value !== 'bigint' && !(value instanceof ExactNumber))
    return Seen.String;
  const text = String(value);
  if (value instanceof ExactNumber && value.kind !== undefined) {
    const [whole = '', fraction = ''] = text.replace(/^-?0?/, '').split('.');
    if (value.kind === 'decimal') noteDigits(shape, whole.length, fraction.length);
    return value.kind === 'decimal' ? Seen.Decimal : Seen.Float;
  }
  const short = kindOfShortNumber(shape, text);
  if (short !== undefined) return short;
  const number = parseNumber(text, STANDARD_SPELLING, '');
  const kind =
    number instanceof Refusal ? Seen.Double : kindOfNumber(shape, number, /e/i.test(text));
  return typeof value === 'number' && !Number.isSafeInteger(value) ? Seen.Double : kind;
}

/** Notes a value from JSON, Avro or the host. Returns false if it is nested too deeply. */
export function observeValue(shape: Shape, value: unknown, depth = 0): boolean {
  if (value === null || value === undefined) return true;
  if (depth > MAX_NESTING) return false;
  if (Array.isArray(value)) {
    const items = (shape.items ??= emptyShape());
    return value.every((item) => observeValue(items, item, depth + 1));
  }
  if (value instanceof Map) {
    const values = asMap(shape);
    return [...value.values()].every((member) => observeValue(values, member, depth + 1));
  }
  if (!isObject(value)) {
    shape.seen |= kindOfScalar(shape, temporalText(value) ?? value);
    return true;
  }
  if (shape.values === undefined) shape.members ??= {};
  return Object.keys(value).every(
    (key) =>
      value[key] === undefined ||
      observeValue(memberShape(shape, `:${key}`, key, depth === 0), value[key], depth + 1),
  );
}
