import { MAX_NESTING } from '../../base/limits.js';
import { parseJson, tooDeep } from './parse-json.js';
import type { Spelling } from './spelling.js';
import {
  asIs,
  type Canonical,
  ExactNumber,
  expected,
  Refusal,
  type Slot,
  UNBOUNDED_VARCHAR,
  type ValueType,
} from './value-type.js';

// What arrays, maps and records share: their canonical text is compact JSON.

export type JsonObject = Readonly<Record<string, unknown>>;

/** A plain object, an instance of the host's class or a Map. A Set, a promise and the like have no keys to read. */
export function isObject(value: unknown): value is JsonObject {
  if (typeof value !== 'object' || value === null) return false;
  if (Object.getPrototypeOf(value) === Object.prototype || value instanceof Map) return true;
  return (
    !(value instanceof ExactNumber) && Object.prototype.toString.call(value) === '[object Object]'
  );
}

export function valueRequired(): Refusal {
  return new Refusal('A value is required. Give one, or add "null" to the type in the schema.');
}

export function slotToJson(
  slot: Slot,
  value: unknown,
  spelling: Spelling,
  depth: number,
): Canonical {
  if (value === null || value === undefined) return slot.nullable ? 'null' : valueRequired();
  const canonical = slot.type.fromValue(value, spelling, depth + 1);
  return canonical instanceof Refusal ? canonical : slot.type.toJson(canonical);
}

type NestedRules = Pick<ValueType, 'sqlType' | 'fromText' | 'fromValue' | 'matches' | 'toJson'>;

export function nestedRules<T>(
  what: string,
  matches: (value: unknown) => value is T,
  write: (value: T, spelling: Spelling, depth: number) => Canonical,
): NestedRules {
  function fromValue(value: unknown, spelling: Spelling, depth: number): Canonical {
    if (depth >= MAX_NESTING) return tooDeep();
    return matches(value) ? write(value, spelling, depth) : expected(what);
  }

  return {
    sqlType: UNBOUNDED_VARCHAR,
    fromText(text, spelling) {
      const parsed = parseJson(text);
      return parsed instanceof Refusal ? parsed : fromValue(parsed, spelling, 0);
    },
    fromValue,
    matches,
    toJson: asIs,
  };
}
