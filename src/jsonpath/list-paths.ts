import { MAX_NESTING } from '../base/limits.js';
import { toJsonText } from '../model/values/json-text.js';
import { isObject } from '../model/values/nested.js';
import { isNumeric } from '../model/values/value-type.js';
import { spellName } from './parse-path.js';

export type JsonType =
  'null' | 'boolean' | 'number' | 'string' | 'date' | 'bytes' | 'array' | 'object';

export interface PathSummary {
  readonly path: string;
  readonly types: readonly JsonType[];
  /** How many values were found at the path. */
  readonly count: number;
  /** Whether it could be a key: every record, or every element after a `[*]`, has a different scalar there. */
  readonly isUnique: boolean;
  readonly example: unknown;
}

interface Tally {
  readonly types: Set<JsonType>;
  readonly distinct: Set<string>;
  /** The path of the records or elements that it belongs to. */
  readonly owner: string;
  count: number;
  example: unknown;
}

function typeOf(value: unknown): JsonType {
  if (value === null) return 'null';
  if (isNumeric(value)) return 'number';
  if (value instanceof Date) return 'date';
  if (value instanceof Uint8Array) return 'bytes';
  if (Array.isArray(value)) return 'array';
  return typeof value === 'boolean' ? 'boolean' : isObject(value) ? 'object' : 'string';
}

/** Every path in some sample records, in the order met. */
export function listPaths(records: Iterable<unknown>): PathSummary[] {
  const tallies = new Map<string, Tally>();
  const above = new Set<unknown>();

  function visit(value: unknown, path: string, owner: string): void {
    if (value === undefined || above.has(value) || above.size > MAX_NESTING) return;
    const tally = tallies.get(path) ?? {
      types: new Set(),
      distinct: new Set(),
      owner,
      count: 0,
      example: null,
    };
    const type = typeOf(value);
    tallies.set(path, tally);
    tally.types.add(type);
    tally.count++;
    if (type !== 'array' && type !== 'object') {
      if (value !== null) tally.distinct.add(toJsonText(value));
      tally.example ??= value;
      return;
    }
    above.add(value);
    for (const [key, child] of Object.entries(value as object)) {
      const inner = path + (type === 'array' ? '[*]' : spellName(key));
      visit(child, inner, type === 'array' ? inner : owner);
    }
    above.delete(value);
  }

  for (const record of records) visit(record, '$', '$');
  return [...tallies].slice(1).map(([path, { types, distinct, owner, count, example }]) => ({
    path,
    types: [...types],
    count,
    isUnique: distinct.size === tallies.get(owner)!.count,
    example,
  }));
}
