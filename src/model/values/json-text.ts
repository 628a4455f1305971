import { MAX_NESTING } from '../../base/limits.js';
import { bytesType } from './binary.js';
import { isObject } from './nested.js';
import { STANDARD_SPELLING } from './spelling.js';
import { isNumeric, showValue } from './value-type.js';

/** Any value as JSON that reads back to the same typed value. A cycle is cut with null. */
export function toJsonText(value: unknown, above: readonly unknown[] = []): string {
  if (typeof value === 'number' && !Number.isFinite(value)) return `"${value}"`;
  if (isNumeric(value)) return String(value);
  if (value instanceof Uint8Array)
    return `"${bytesType.fromValue(value, STANDARD_SPELLING, 0) as string}"`;
  if (above.length > MAX_NESTING || above.includes(value)) return 'null';
  const inner = (member: unknown): string => toJsonText(member, [...above, value]);
  if (Array.isArray(value)) return `[${Array.from(value, inner).join(',')}]`;
  if (typeof value !== 'object' || value === null || value instanceof URL)
    return JSON.stringify(value) ?? 'null';
  if (!isObject(value)) return JSON.stringify(showValue(value));
  const entries: [unknown, unknown][] = value instanceof Map ? [...value] : Object.entries(value);
  const members = entries.filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${JSON.stringify(String(key))}:${inner(member)}`).join(',')}}`;
}
