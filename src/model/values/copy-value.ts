import { MAX_NESTING } from '../../base/limits.js';

/** A producer may reuse the object or the buffer that it has just handed over. */
export function copyValue(value: unknown, above: unknown[] = []): unknown {
  if (typeof value !== 'object' || value === null) return value;
  const isPlain = Object.getPrototypeOf(value) === Object.prototype;
  if (!isPlain && !Array.isArray(value)) {
    if (value instanceof Uint8Array) return new Uint8Array(value);
    return value instanceof Date ? new Date(value) : value;
  }
  if (above.length > MAX_NESTING || above.includes(value)) return value;
  above.push(value);
  const copy = (isPlain ? { ...value } : [...(value as unknown[])]) as Record<string, unknown>;
  for (const key in copy)
    if (typeof copy[key] === 'object') copy[key] = copyValue(copy[key], above);
  above.pop();
  return copy;
}
