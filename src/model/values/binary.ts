import {
  type Canonical,
  expected,
  inQuotes,
  type ScalarType,
  UNBOUNDED_VARCHAR,
} from './value-type.js';

const HEX = /^[\da-f]*$/i;

function isBytes(value: unknown): value is Uint8Array {
  return value instanceof Uint8Array;
}

function base64FromText(text: string): Canonical {
  try {
    return btoa(atob(text));
  } catch {
    return expected('bytes in base64');
  }
}

/** Canonical text is padded base64. */
export const bytesType: ScalarType = {
  kind: 'bytes',
  sqlType: UNBOUNDED_VARCHAR,
  fromText: base64FromText,
  fromValue(value) {
    if (isBytes(value))
      return btoa(Array.from(value, (byte) => String.fromCharCode(byte)).join(''));
    return typeof value === 'string' ? base64FromText(value) : expected('a Uint8Array or base64');
  },
  matches: isBytes,
  toJson: inQuotes,
  toValue: (canonical) => Uint8Array.from(atob(canonical), (char) => char.charCodeAt(0)),
};

/** Canonical text is upper-case hex, as it is for xsd:hexBinary. */
export function fixedType(size: number): ScalarType {
  function fromText(given: string): Canonical {
    const text = given.trim();
    return text.length === size * 2 && HEX.test(text)
      ? text.toUpperCase()
      : expected(`${size} bytes, as ${size * 2} hex digits`);
  }

  return {
    kind: 'fixed',
    sqlType: `VARCHAR(${size * 2})`,
    fromText,
    fromValue(value) {
      if (isBytes(value))
        return fromText(Array.from(value, (byte) => byte.toString(16).padStart(2, '0')).join(''));
      return typeof value === 'string' ? fromText(value) : expected('a Uint8Array or hex');
    },
    matches: isBytes,
    toJson: inQuotes,
    toValue: (canonical) =>
      Uint8Array.from(canonical.match(/../g) ?? [], (pair) => parseInt(pair, 16)),
  };
}
