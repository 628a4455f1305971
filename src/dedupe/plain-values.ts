import { Result } from 'neverthrow';
import { MAX_NESTING } from '../base/limits.js';
import { hasJsonForm } from '../model/values/copy-value.js';
import { isObject, type JsonObject } from '../model/values/nested.js';
import { memberOf } from '../model/values/record.js';
import type { Route } from './key-paths.js';

// JavaScript values as the in-memory deduper compares and saves them.

/** What is not there is null. */
export function valueAt(record: unknown, route: Route): unknown {
  let value = record;
  for (const turn of route) {
    if (typeof turn === 'number') value = Array.isArray(value) ? value.at(turn) : null;
    else if (value instanceof Map) value = value.get(turn);
    else value = isObject(value) ? memberOf(value, turn) : null;
  }
  return value ?? null;
}

/** `1` and `1n` are one number. */
export function normalized(value: unknown): unknown {
  return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** Such an object keeps its state to itself. */
function isOpaque(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype !== Object.prototype && prototype !== null && Object.keys(value).length === 0;
}

/** A value that JSON keeps. Any other is an array whose first element names its kind. */
export type Saved = unknown;

export function toSaved(value: unknown, depth = 0): Saved {
  if (depth > MAX_NESTING) throw new RangeError(`It is nested over ${MAX_NESTING} levels deep.`);
  if (typeof value === 'bigint') return ['bigint', String(value)];
  if (typeof value === 'number' && !Number.isFinite(value)) return ['number', String(value)];
  if (typeof value !== 'object' || value === null) return value ?? null;
  const inner = (member: unknown): Saved => toSaved(member, depth + 1);
  if (Array.isArray(value)) return ['array', value.map(inner)];
  if (value instanceof Date) return ['date', String(value.getTime())];
  if (value instanceof Uint8Array) return ['bytes', value.toBase64()];
  if (value instanceof Map) return ['map', [...value].map(inner)];
  if (value instanceof Set) return ['set', [...value].map(inner)];
  if (value instanceof URL) return ['url', value.href];
  if (hasJsonForm(value)) return inner(value.toJSON());
  if (isOpaque(value)) throw new TypeError('It has an object with neither members nor toJSON.');
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, member]) =>
      member === undefined ? [] : [[key, inner(member)]],
    ),
  );
}

const REVIVERS: Readonly<Record<string, (content: never) => unknown>> = {
  bigint: BigInt,
  number: Number,
  array: (elements: Saved[]) => elements.map(fromSaved),
  date: (millis: string) => new Date(Number(millis)),
  bytes: (base64: string) => Uint8Array.fromBase64(base64),
  map: (entries: Saved[]) => new Map(entries.map(fromSaved) as [unknown, unknown][]),
  set: (elements: Saved[]) => new Set(elements.map(fromSaved)),
  url: (href: string) => new URL(href),
};

export function fromSaved(saved: Saved): unknown {
  if (Array.isArray(saved)) return REVIVERS[saved[0] as string]!(saved[1] as never);
  if (typeof saved !== 'object' || saved === null) return saved;
  return Object.fromEntries(Object.entries(saved).map(([key, value]) => [key, fromSaved(value)]));
}

function hasOnlyMembers(value: object): value is JsonObject {
  return isObject(value) && !hasJsonForm(value) && !isOpaque(value);
}

const sameText = Result.fromThrowable((a: unknown, b: unknown) => keyText(a) === keyText(b));

/** The order of keys does not count, and a member that is null equals one that is left out. */
export function isSameValue(a: unknown, b: unknown, depth = 0): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) {
    // An instance is restored as what its toJSON gave.
    if ((a && typeof a === 'object') || (b && typeof b === 'object'))
      return sameText(a, b).unwrapOr(false);
    return a === b || Object.is(normalized(a) ?? null, normalized(b) ?? null);
  }
  if (depth > MAX_NESTING) return false;
  const same = (x: unknown, y: unknown): boolean => isSameValue(x, y, depth + 1);
  if (Array.isArray(a) && Array.isArray(b))
    return a.length === b.length && a.every((element, index) => same(element, b[index]));
  if (!hasOnlyMembers(a) || !hasOnlyMembers(b)) return sameText(a, b).unwrapOr(a === b);
  for (const key in a) if (!same(a[key], memberOf(b, key))) return false;
  for (const key in b) if (memberOf(a, key) === undefined && !same(null, b[key])) return false;
  return true;
}

function byKey(_: string, value: unknown): unknown {
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;
}

/** Equal values give equal text, and no others do. */
export function keyText(value: unknown): string {
  const saved = toSaved(normalized(value));
  return typeof saved === 'object' ? JSON.stringify(saved, byKey) : JSON.stringify(saved);
}
