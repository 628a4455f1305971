import { type Canonical, Refusal, UNBOUNDED_VARCHAR, type ValueType } from './value-type.js';

const SURROGATE_PAIRS = /[\ud800-\udbff][\udc00-\udfff]/g;

/** Bounds a type that SQL keeps as text of any length. Other types are returned as they are. */
export function withMaxLength(type: ValueType, maxLength: number): ValueType {
  if (type.sqlType !== UNBOUNDED_VARCHAR) return type;

  function bounded(canonical: Canonical): Canonical {
    if (canonical instanceof Refusal) return canonical;
    const text = type.kind === 'union' ? type.toJson(canonical) : canonical;
    if (text.length <= maxLength) return canonical;
    const length = text.replace(SURROGATE_PAIRS, ' ').length;
    return length <= maxLength
      ? canonical
      : new Refusal(
          `The text has ${length} characters, and the column's maxLength is ${maxLength}.`,
        );
  }

  return {
    ...type,
    sqlType: `VARCHAR(${maxLength})`,
    maxLength,
    quickReader: undefined,
    quickSetter: undefined,
    fromText: (text, spelling) => bounded(type.fromText(text, spelling)),
    fromValue: (value, spelling, depth) => bounded(type.fromValue(value, spelling, depth)),
  };
}
