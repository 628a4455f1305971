import { LakeError, quote } from '../base/errors.js';
import { isObject } from '../model/values/nested.js';
import { memberOf } from '../model/values/record.js';
import { ExactNumber, isNumeric } from '../model/values/value-type.js';
import type { Comparison, Operand, Selector, Step, Test } from './steps.js';

function childrenOf(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : isObject(value) ? Object.values(value) : [];
}

/** A value and all that is inside it, each before its own children. One met twice is entered once. */
function withDescendants(root: unknown): unknown[] {
  const found = new Set<unknown>();
  for (const waiting = [root]; waiting.length > 0;) {
    const value = waiting.pop();
    if (typeof value !== 'object' || found.has(value)) continue;
    found.add(value);
    for (const child of childrenOf(value).toReversed()) waiting.push(child);
  }
  return [...found];
}

function slice(
  array: readonly unknown[],
  { start, end, step = 1 }: Extract<Selector, { kind: 'slice' }>,
): unknown[] {
  if (step === 0) return [];
  const mirrored = (index: number | undefined): number | undefined =>
    index === undefined ? undefined : -index - 1;
  const span =
    step > 0 ? array.slice(start, end) : array.toReversed().slice(mirrored(start), mirrored(end));
  return span.filter((_, index) => index % step === 0);
}

function apply(selector: Selector, value: unknown): readonly unknown[] {
  const array: readonly unknown[] | undefined = Array.isArray(value) ? value : undefined;
  switch (selector.kind) {
    case 'name':
      return [isObject(value) ? memberOf(value, selector.name) : undefined];
    case 'index':
      return [array?.at(selector.index)];
    case 'wildcard':
      return childrenOf(value);
    case 'slice':
      return slice(array ?? [], selector);
    case 'filter':
      return childrenOf(value).filter((child) => passes(selector.test, child));
    case 'length':
      return [
        typeof value === 'string'
          ? [...value].length
          : array || isObject(value)
            ? childrenOf(value).length
            : undefined,
      ];
  }
}

/** What the steps select in a value, in document order. */
export function select(steps: readonly Step[], root: unknown): unknown[] {
  return steps.reduce<unknown[]>(
    (values, { descends, selectors }) =>
      (descends ? values.flatMap(withDescendants) : values)
        .flatMap((value) => selectors.flatMap((selector) => apply(selector, value)))
        .filter((value) => value !== undefined),
    [root],
  );
}

/** Whole numbers compare exactly, however large. */
function comparable(value: unknown): unknown {
  if (!(value instanceof ExactNumber)) return value;
  return /^-?\d+$/.test(value.text) ? BigInt(value.text) : Number(value.text);
}

function compare(comparison: Comparison, left: unknown, right: unknown): boolean {
  const isOrdered =
    (isNumeric(left) && isNumeric(right)) ||
    (typeof left === 'string' && typeof right === 'string');
  const [a, b] = [comparable(left), comparable(right)] as [number, number];
  const isEqual = isOrdered ? a <= b && a >= b : left === right;
  if (comparison === '!=') return !isEqual;
  if (isEqual) return comparison.endsWith('=');
  return isOrdered && (a < b ? comparison.startsWith('<') : a > b && comparison.startsWith('>'));
}

function passes(test: Test, value: unknown): boolean {
  const valueOf = (operand: Operand): unknown =>
    'literal' in operand ? operand.literal : select(operand.steps, value)[0];
  switch (test.kind) {
    case 'any':
      return test.tests.some((inner) => passes(inner, value));
    case 'all':
      return test.tests.every((inner) => passes(inner, value));
    case 'not':
      return !passes(test.test, value);
    case 'exists':
      return valueOf(test.operand) !== undefined;
    case 'compare':
      return compare(test.comparison, valueOf(test.left), valueOf(test.right));
  }
}

/** Whether a path ends at whole arrays, as `$.features` does, and so means their elements as records. */
export function namesArrays(steps: readonly Step[]): boolean {
  return steps.at(-1)?.selectors.every(({ kind }) => kind === 'name') ?? true;
}

export function selectRecords(steps: readonly Step[], document: unknown): unknown[] {
  const selected = select(steps, document);
  // A null where the records would be is how many APIs say that there are none.
  return namesArrays(steps) ? selected.filter((value) => value !== null).flat() : selected;
}

/** Whether a document has what a path names before its first wildcard or filter. If not, the path is wrong. */
export function hasStem(steps: readonly Step[], document: unknown): boolean {
  const open = steps.findIndex(({ selectors }) => selectors.some(({ kind }) => kind !== 'name'));
  return select(open < 0 ? steps : steps.slice(0, open), document).length > 0;
}

export interface RecordsPath {
  readonly text: string;
  readonly steps: readonly Step[];
}

export function nothingAtPath({ text }: RecordsPath): LakeError {
  return new LakeError(
    'no-input',
    `A document has nothing at ${quote(text)}. Check the records option, and that the document is not an error page.`,
  );
}
