import { MAX_NESTING } from '../../base/limits.js';
import { isObject, type JsonObject } from './nested.js';
import { entriesOf, typeAt } from './record.js';
import { STANDARD_SPELLING } from './spelling.js';
import { isTemporal } from './temporal.js';
import { branchesOf } from './union.js';
import { isNumeric, showValue, type ValueType } from './value-type.js';

function membersOf(value: JsonObject, getters: readonly string[]): [string, unknown][] {
  const own = entriesOf(value);
  if (Object.getPrototypeOf(value) === Object.prototype || value instanceof Map) return own;
  const inherited = getters.filter(
    (name) => name in value && !Object.hasOwn(value, name) && !(name in Object.prototype),
  );
  return [...own, ...inherited.map((name): [string, unknown] => [name, value[name]])];
}

export interface JsonHints {
  /** The type that will read the JSON back, if it is known. */
  readonly type?: ValueType;
  /** The getters of a class that are read. */
  readonly getters?: readonly string[];
}

/** A nested record's levels and those of its cell add up, so nothing that a run takes is deeper. */
const DEEPEST = 2 * MAX_NESTING + 1;

/** Avro's bytes for a decimal would not read back from base64. */
function bytesText(bytes: Uint8Array, branches: readonly ValueType[]): string {
  const reader =
    branches.find((branch) => branch.matches(bytes)) ??
    branches.find(({ kind }) => kind === 'decimal');
  const decimal = reader?.kind === 'decimal' && reader.fromValue(bytes, STANDARD_SPELLING, 0);
  return typeof decimal === 'string' ? decimal : `"${bytes.toBase64()}"`;
}

/** Any value as JSON that reads back to the same typed value. A cycle is cut with null. */
export function toJsonText(given: unknown, { type: top, getters = [] }: JsonHints = {}): string {
  const above: unknown[] = [];

  function memberText(
    outer: unknown,
    member: unknown,
    key: string,
    types: readonly ValueType[],
  ): string {
    const inner = typeof member === 'object' ? types.flatMap((one) => typeAt(one, key) ?? []) : [];
    above.push(outer);
    const text = textOf(member, inner);
    above.pop();
    return text;
  }

  function textOf(value: unknown, possible: readonly ValueType[]): string {
    if (typeof value === 'number' && !Number.isFinite(value)) return `"${value}"`;
    if (Object.is(value, -0)) return '-0';
    if (isNumeric(value)) return String(value);
    if (typeof value !== 'object' || value === null || value instanceof URL)
      return JSON.stringify(value) ?? 'null';
    const types = possible.length > 0 ? [...new Set(possible.flatMap(branchesOf))] : possible;
    if (value instanceof Uint8Array) return bytesText(value, types);
    if (above.length > DEEPEST || above.includes(value)) return 'null';
    if (Array.isArray(value))
      return `[${Array.from(value, (item) => memberText(value, item, '', types)).join(',')}]`;
    if (value instanceof Date || isTemporal(value)) return JSON.stringify(showValue(value));
    // As text, the description would pass for the value in a replay.
    if (!isObject(value)) return JSON.stringify({ unreadable: showValue(value) });
    const members = membersOf(value, getters)
      .filter(([, member]) => member !== undefined)
      .map(([key, member]) => `${JSON.stringify(key)}:${memberText(value, member, key, types)}`);
    return `{${members.join(',')}}`;
  }

  return textOf(given, top ? [top] : []);
}
