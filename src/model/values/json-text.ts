import { MAX_NESTING } from '../../base/limits.js';
import { isObject, type JsonObject } from './nested.js';
import { isTemporal } from './temporal.js';
import { isNumeric, showValue } from './value-type.js';

function membersOf(value: JsonObject, getters: readonly string[]): [string, unknown][] {
  const own = Object.entries(value);
  if (Object.getPrototypeOf(value) === Object.prototype) return own;
  const inherited = getters.filter(
    (name) => name in value && !Object.hasOwn(value, name) && !(name in Object.prototype),
  );
  return [...own, ...inherited.map((name): [string, unknown] => [name, value[name]])];
}

/** Any value as JSON that reads back to the same typed value. A cycle is cut with null. Of a class's getters, it reads those that are named. */
export function toJsonText(
  value: unknown,
  getters: readonly string[] = [],
  above: readonly unknown[] = [],
): string {
  if (typeof value === 'number' && !Number.isFinite(value)) return `"${value}"`;
  if (Object.is(value, -0)) return '-0';
  if (isNumeric(value)) return String(value);
  if (value instanceof Uint8Array) return `"${value.toBase64()}"`;
  if (above.length > MAX_NESTING || above.includes(value)) return 'null';
  const inner = (member: unknown): string => toJsonText(member, getters, [...above, value]);
  if (Array.isArray(value)) return `[${Array.from(value, inner).join(',')}]`;
  if (typeof value !== 'object' || value === null || value instanceof URL)
    return JSON.stringify(value) ?? 'null';
  if (value instanceof Date || isTemporal(value)) return JSON.stringify(showValue(value));
  // As text, the description would pass for the value in a replay.
  if (!isObject(value)) return JSON.stringify({ unreadable: showValue(value) });
  const entries: [unknown, unknown][] =
    value instanceof Map ? [...value] : membersOf(value, getters);
  const members = entries.filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${JSON.stringify(String(key))}:${inner(member)}`).join(',')}}`;
}
