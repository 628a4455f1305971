import { MAX_NESTING } from '../../base/limits.js';

/** Its own members say nothing, or not all, about such an object. */
export function hasJsonForm(value: object): value is { toJSON(): unknown } {
  return typeof (value as { toJSON?: unknown }).toJSON === 'function';
}

/**
 * A producer may reuse the object or the buffer that it has just handed over. An instance of its
 * own class is left as it is, unless `flattens` asks for a plain object with its members.
 */
export function copyValue(value: unknown, flattens = false, above: unknown[] = []): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (above.length > MAX_NESTING || above.includes(value)) return value;
  const prototype: unknown = Object.getPrototypeOf(value);
  if (prototype !== Object.prototype && prototype !== null && !Array.isArray(value)) {
    if (value instanceof Uint8Array) return new Uint8Array(value);
    if (value instanceof Date) return new Date(value);
    const contents = (): never =>
      copyValue([...(value as [])], flattens, [...above, value]) as never;
    if (value instanceof Map) return new Map(contents());
    if (value instanceof Set) return new Set(contents());
    if (!flattens || hasJsonForm(value) || Object.keys(value).length === 0) return value;
  }
  above.push(value);
  const copy = (Array.isArray(value) ? value.slice() : { ...value }) as Record<string, unknown>;
  for (const key in copy)
    if (typeof copy[key] === 'object') copy[key] = copyValue(copy[key], flattens, above);
  above.pop();
  return copy;
}
