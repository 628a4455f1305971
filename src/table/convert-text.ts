import { quote } from '../base/errors.js';
import type { JsonObject } from '../model/values/nested.js';
import { type DecimalNumber, parseNumber } from '../model/values/number-text.js';
import { parseJson } from '../model/values/parse-json.js';
import { typeAt } from '../model/values/record.js';
import { type Spelling, STANDARD_SPELLING } from '../model/values/spelling.js';
import { branchOf } from '../model/values/union.js';
import { type Canonical, isScalar, Refusal, type ValueType } from '../model/values/value-type.js';

function isSameNumber(given: string, spelling: Spelling, canonical: string): boolean {
  const first = parseNumber(given, spelling, '') as DecimalNumber;
  const second = parseNumber(canonical, STANDARD_SPELLING, '') as DecimalNumber;
  return first.digits === second.digits && first.exponent === second.exponent;
}

/** Parsed JSON with each scalar in it as that of its new type, or a Refusal. */
function convertJson(json: unknown, from: ValueType, to: ValueType, spelling: Spelling): unknown {
  if (json === null || (isScalar(from) && from.kind === to.kind)) return json;
  if (from.kind === to.kind && from.kind !== 'union')
    return convertMembers(json as JsonObject, from, to, spelling);
  const converted = convertText(
    from.fromValue(json, STANDARD_SPELLING, 0) as string,
    from,
    to,
    spelling,
  );
  return converted instanceof Refusal ? converted : parseJson(to.toJson(converted));
}

function convertMembers(
  json: JsonObject,
  from: ValueType,
  to: ValueType,
  spelling: Spelling,
): unknown {
  const entries = Object.entries(json);
  for (const entry of entries) {
    const [key, member] = entry;
    const next = typeAt(to, key);
    if (next === undefined && member !== null) return new Refusal(`It would lose ${quote(key)}.`);
    entry[1] = next && convertJson(member, typeAt(from, key)!, next, spelling);
    if (entry[1] instanceof Refusal)
      return entry[1].within(from.kind === 'array' ? `[${key}]` : `.${key}`);
  }
  return from.kind === 'array' ? entries.map(([, member]) => member) : Object.fromEntries(entries);
}

/** The branch that a nested value goes to. */
function targetOf(
  json: unknown,
  from: ValueType,
  to: ValueType,
  spelling: Spelling,
): ValueType | undefined {
  if (to.kind !== 'union') return to;
  const picked = to.fromValue(json, spelling, 0);
  return picked instanceof Refusal
    ? to.branches.find(({ kind }) => kind === from.kind)
    : branchOf(to, picked)[0];
}

function valueFor(text: string, from: ValueType, to: ValueType, spelling: Spelling): unknown {
  if (from.kind === 'bytes' || from.kind === 'fixed') return from.toValue(text);
  const json = parseJson(from.toJson(text));
  const target = isScalar(from) ? undefined : targetOf(json, from, to, spelling);
  return target?.matches(json) ? convertMembers(json as JsonObject, from, target, spelling) : json;
}

/**
 * Canonical text of one type as that of another. It refuses a value that would change, at any depth.
 * Text, and a time without a zone, are read in the source's spelling.
 */
export function convertText(
  text: string,
  from: ValueType,
  to: ValueType,
  spelling: Spelling,
): Canonical {
  if (from.kind === 'union') {
    const [branch, own] = branchOf(from, text);
    return convertText(own, branch, to, spelling);
  }
  if (to.kind === 'string') return to.fromText(text + (from.suffix ?? ''), STANDARD_SPELLING);
  const value = valueFor(text, from, to, spelling);
  const converted = value instanceof Refusal ? value : to.fromValue(value, spelling, 0);
  if (converted instanceof Refusal) return converted;
  const [{ kind }, own] = to.kind === 'union' ? branchOf(to, converted) : [to, converted];
  const isRounded =
    (kind === 'double' || kind === 'float') &&
    !isSameNumber(text, from.kind === 'string' ? spelling : STANDARD_SPELLING, own);
  return isRounded ? new Refusal(`A ${kind} would round it.`) : converted;
}
