import type { JsonObject } from './nested.js';
import { parseJson } from './parse-json.js';
import { STANDARD_SPELLING } from './spelling.js';
import { branchOf } from './union.js';
import { isScalar, type ValueType } from './value-type.js';

function revive(type: ValueType, parsed: unknown): unknown {
  if (parsed === null) return null;
  const members = parsed as JsonObject;
  switch (type.kind) {
    case 'array':
      return (parsed as unknown[]).map((element) => revive(type.element.type, element));
    case 'map':
      return Object.fromEntries(
        Object.entries(members).map(([key, value]) => [key, revive(type.element.type, value)]),
      );
    case 'record':
      return Object.fromEntries(
        type.fields.map((field) => [field.name, revive(field.type, members[field.name])]),
      );
    default:
      return toValue(type, type.fromValue(parsed, STANDARD_SPELLING, 0) as string);
  }
}

/** The JavaScript value of canonical text. */
export function toValue(type: ValueType, canonical: string): unknown {
  if (isScalar(type)) return type.toValue(canonical);
  return type.kind === 'union'
    ? toValue(...branchOf(type, canonical))
    : revive(type, parseJson(canonical));
}
