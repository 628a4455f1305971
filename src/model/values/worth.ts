import { MAX_NESTING } from '../../base/limits.js';
import { sumOf } from '../../base/sum-of.js';
import type { JsonObject } from './nested.js';
import { isUnchanged } from './number-text.js';
import { entriesOf, givenValue } from './record.js';
import { STANDARD_SPELLING } from './spelling.js';
import {
  type CollectionType,
  isNumeric,
  isScalar,
  NUMBER_KINDS,
  type RecordType,
  type ScalarType,
  type ValueType,
} from './value-type.js';

/** So near to 1 that it takes a million changed values to outweigh a lost one. */
const CHANGED = 1 - 2 ** -20;
/** Only breaks ties. */
const NULL = 2 ** -36;

/** Text for a time or for bytes is no change, since JSON has no other form for them. */
function changes(type: ScalarType, value: unknown): boolean {
  if (!NUMBER_KINDS.includes(type.kind))
    return (type.kind === 'string' || type.kind === 'boolean') && !type.matches(value);
  const isNumber = isNumeric(value) || (type.kind === 'decimal' && typeof value === 'string');
  return !isNumber || !isUnchanged(type.fromValue(value, STANDARD_SPELLING, 0), String(value));
}

/** How many of the values in a nested one a type would keep. One that it would change counts a little less. */
export function worthOf(whole: ValueType, given: unknown): number {
  // The branches of unions share members, which would otherwise be weighed anew at each level.
  const known = new Map<ValueType, Map<unknown, number>>();

  function ofMembers(type: RecordType | CollectionType, value: unknown, depth: number): number {
    if (type.kind === 'record')
      return sumOf(type.fields, (field) =>
        weigh(field.type, givenValue(value as JsonObject, field), depth + 1),
      );
    const members = Array.isArray(value)
      ? value
      : entriesOf(value as JsonObject).map(([, one]) => one);
    return sumOf(members, (member) => weigh(type.element.type, member, depth + 1));
  }

  function weigh(type: ValueType, value: unknown, depth: number): number {
    if (value === undefined || depth > MAX_NESTING) return 0;
    if (value === null) return NULL;
    if (isScalar(type)) return changes(type, value) ? CHANGED : 1;
    if (type.kind === 'union')
      return Math.max(...type.branches.map((branch) => weigh(branch, value, depth)));
    if (!type.matches(value)) return 0;
    if (!known.has(type)) known.set(type, new Map());
    const ofType = known.get(type)!;
    // Zero stands for it meanwhile, which ends a cycle.
    if (!ofType.has(value)) ofType.set(value, 0).set(value, 1 + ofMembers(type, value, depth));
    return ofType.get(value)!;
  }

  return weigh(whole, given, 0);
}
