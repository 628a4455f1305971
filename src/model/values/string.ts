import { temporalText } from './temporal.js';
import {
  asIs,
  type Canonical,
  expected,
  isNumeric,
  Refusal,
  type ScalarType,
  UNBOUNDED_VARCHAR,
} from './value-type.js';

export function wellFormedText(text: string): Canonical {
  return text.isWellFormed()
    ? text
    : new Refusal('The text has a lone surrogate, which UTF-8 cannot hold.');
}

/** Readers find the end of a string themselves, since that depends on the format. */
export const stringType: ScalarType = {
  kind: 'string',
  sqlType: UNBOUNDED_VARCHAR,
  avro: { type: 'string' },
  fromText: wellFormedText,
  fromValue(value) {
    if (typeof value === 'string') return wellFormedText(value);
    return isNumeric(value) || typeof value === 'boolean' || value instanceof URL
      ? String(value)
      : (temporalText(value) ?? expected('text'));
  },
  matches: (value) => typeof value === 'string',
  toJson: (canonical) => JSON.stringify(canonical),
  toValue: asIs,
};
