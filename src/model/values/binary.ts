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
    return Uint8Array.fromBase64(text).toBase64();
  } catch {
    return expected('bytes in base64');
  }
}

/** Canonical text is padded base64. */
export const bytesType: ScalarType = {
  kind: 'bytes',
  sqlType: UNBOUNDED_VARCHAR,
  avro: { type: 'bytes' },
  fromText: base64FromText,
  fromValue(value) {
    if (isBytes(value)) return value.toBase64();
    return typeof value === 'string' ? base64FromText(value) : expected('a Uint8Array or base64');
  },
  matches: isBytes,
  toJson: inQuotes,
  toValue: (canonical) => Uint8Array.fromBase64(canonical),
};

/** Canonical text is upper-case hex, as it is for xsd:hexBinary. */
export function fixedType(size: number): ScalarType {
  function fromText(given: string): Canonical {
    // JSON that was made without a schema has all bytes in base64, whose length or padding differs.
    const isBase64 =
      given.length === Math.ceil(size / 3) * 4 &&
      (given.length !== size * 2 || given.endsWith('='));
    const base64 = isBase64 ? base64FromText(given) : undefined;
    const text = typeof base64 === 'string' ? Uint8Array.fromBase64(base64).toHex() : given.trim();
    return text.length === size * 2 && HEX.test(text)
      ? text.toUpperCase()
      : expected(`${size} bytes, as ${size * 2} hex digits`);
  }

  return {
    kind: 'fixed',
    sqlType: `VARCHAR(${size * 2})`,
    avro: { type: 'fixed', size },
    fromText,
    fromValue(value) {
      if (isBytes(value)) return fromText(value.toHex());
      return typeof value === 'string' ? fromText(value) : expected('a Uint8Array or hex');
    },
    matches: isBytes,
    toJson: inQuotes,
    toValue: (canonical) => Uint8Array.fromHex(canonical),
  };
}
