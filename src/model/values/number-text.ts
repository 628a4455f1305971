import { type Spelling, STANDARD_SPELLING } from './spelling.js';
import { type Canonical, expected, isNumeric, Refusal } from './value-type.js';

/** The number `digits × 10^exponent`. The digits have no zero at either end, so zero has none. */
export interface DecimalNumber {
  readonly negative: boolean;
  readonly digits: string;
  readonly exponent: number;
}

const PLAIN = /^([+\-−]?)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d{1,9}))?$/;
const GROUPED = /^[+\-−]?[1-9]\d{0,2}([,'’ \u00a0\u202f])(?:\d{2,3}\1)*\d{3}(?:\.\d*)?$/;
const ACCOUNTING_NEGATIVE = /^(?:\(([\d.,]+)\)|([\d.,]+)-)$/;
const GROUP_MARKS = /[,'’ \u00a0\u202f]/g;
const ONE_COMMA_GROUP = /^[+\-−]?\d{1,3},\d{3}$/;
const DECIMAL_COMMA = /^[+\-−]?[\d.' \u00a0\u202f]*,\d+(?:[eE][+-]?\d+)?$/;
const POINT_GROUPS = /^[+\-−]?[1-9]\d{0,2}(?:\.\d{3})+$/;

export function ambiguousSeparator(): Refusal {
  return new Refusal(
    "This number may use a decimal comma. Set decimalSeparator to ',' if it does, or else to '.'.",
  );
}

/** Whether a point in this text could as well be separating thousands. */
export function mayBeGroupedByPoints(text: string, spelling: Spelling): boolean {
  return spelling.decimalSeparator === undefined && POINT_GROUPS.test(text);
}

function parsePlain(text: string): DecimalNumber | undefined {
  const [, sign, whole = '', fraction = '', power = '0'] = PLAIN.exec(text) ?? [];
  const all = whole + fraction;
  if (all === '') return undefined;
  let start = 0;
  let end = all.length;
  while (start < end && all[start] === '0') start++;
  while (end > start && all[end - 1] === '0') end--;
  return {
    negative: sign === '-' || sign === '−',
    digits: all.slice(start, end),
    exponent: start === end ? 0 : Number(power) + whole.length - end,
  };
}

/** Reads any spelling of a number, exactly. `what` names the type in a refusal. */
export function parseNumber(
  given: string,
  spelling: Spelling,
  what: string,
): DecimalNumber | Refusal {
  let text = given.trim().replace(ACCOUNTING_NEGATIVE, '-$1$2');
  if (spelling.decimalSeparator === ',') {
    text = text.replace(/[.,]/g, (mark) => (mark === '.' ? ',' : '.'));
  }
  const plain = parsePlain(text);
  if (plain) return plain;
  const undecided = spelling.decimalSeparator === undefined;
  if (GROUPED.test(text) && !(undecided && ONE_COMMA_GROUP.test(text))) {
    return parsePlain(text.replace(GROUP_MARKS, ''))!;
  }
  if (undecided && (DECIMAL_COMMA.test(text) || POINT_GROUPS.test(text)))
    return ambiguousSeparator();
  return expected(
    undecided ? what : `${what} with "${spelling.decimalSeparator}" as its decimal separator`,
  );
}

/** The number without an exponent, with `scale` digits after the point. Those must hold it. */
export function fixedPoint({ negative, digits, exponent }: DecimalNumber, scale: number): string {
  const units = (digits + '0'.repeat(exponent + scale)).padStart(scale + 1, '0');
  const text = scale === 0 ? units : `${units.slice(0, -scale)}.${units.slice(-scale)}`;
  return negative && digits !== '' ? `-${text}` : text;
}

/** What every numeric type does with a JavaScript value: it reads the value's text. */
export function numberFromValue(
  fromText: (text: string, spelling: Spelling) => Canonical,
  what: string,
): (value: unknown, spelling: Spelling) => Canonical {
  return (value, spelling) => {
    if (isNumeric(value)) return fromText(String(value), STANDARD_SPELLING);
    if (typeof value !== 'string') return expected(what);
    const own = spelling.ofNumber?.(value) ?? spelling;
    return own instanceof Refusal ? own : fromText(value, own);
  };
}

const TRAILING_ZEROS = /(?<=\.\d+?)0+$|\.0+$/;

/** Whether a number's canonical text is the given text, but for zeros after the point. */
export function isUnchanged(canonical: Canonical, text: string): boolean {
  return (
    typeof canonical === 'string' &&
    text.length < 1000 &&
    canonical.replace(TRAILING_ZEROS, '') === text.replace(TRAILING_ZEROS, '')
  );
}
