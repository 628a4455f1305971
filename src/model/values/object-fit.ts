import { MAX_NESTING } from '../../base/limits.js';
import { isObject, type JsonObject } from './nested.js';
import { isUnchanged } from './number-text.js';
import { entriesOf, typeAt } from './record.js';
import { STANDARD_SPELLING } from './spelling.js';
import { isNumeric, type ValueType } from './value-type.js';

/** What a type would do to a value, from the best. */
export const enum Fit {
  Keeps,
  Converts,
  Drops,
}

function worstOf<T>(items: readonly T[], fitOfItem: (item: T) => Fit): Fit {
  return items.reduce((worst, item): Fit => Math.max(worst, fitOfItem(item)), Fit.Keeps);
}

function objectFit(type: ValueType, object: JsonObject, depth: number): Fit {
  return worstOf(entriesOf(object), ([key, member]) => {
    const inner = typeAt(type, key);
    if (inner) return fitOf(inner, member, depth + 1);
    return member === undefined ? Fit.Keeps : Fit.Drops;
  });
}

/** It does not look into a union, which makes its own choice. */
export function fitOf(type: ValueType, value: unknown, depth = 0): Fit {
  if (value === null || value === undefined || depth > MAX_NESTING) return Fit.Keeps;
  if (!type.matches(value)) return Fit.Converts;
  if (type.kind === 'union') return Fit.Keeps;
  if (type.kind === 'array')
    return worstOf(value as unknown[], (item) => fitOf(type.element.type, item, depth + 1));
  if (isObject(value)) return objectFit(type, value, depth);
  return !isNumeric(value) ||
    isUnchanged(type.fromValue(value, STANDARD_SPELLING, 0), String(value))
    ? Fit.Keeps
    : Fit.Converts;
}
