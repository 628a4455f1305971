import type { Batch } from '../batch.js';
import {
  type Canonical,
  expected,
  inQuotes,
  type ScalarType,
  UNBOUNDED_VARCHAR,
} from './value-type.js';

const HEX = /^[\da-f]*$/i;
const EQUALS = 0x3d;
const BASE64_DIGITS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/';
const BASE64_VALUES = Int8Array.from({ length: 256 }, (_, byte) =>
  BASE64_DIGITS.indexOf(String.fromCharCode(byte)),
);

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

/** Takes what is canonical already: padded, and with no bit set past the last byte. */
function quickBase64(batch: Batch, at: number, cell: number): number {
  const { bytes } = batch.data;
  let end = at;
  while (BASE64_VALUES[bytes[end]!]! >= 0) end++;
  const padding = (at - end) & 3;
  if (end === at || padding === 3) return -1;
  if (BASE64_VALUES[bytes[end - 1]!]! % 4 ** padding !== 0) return -1;
  for (let left = padding; left > 0; left--) if (bytes[end++] !== EQUALS) return -1;
  batch.setPlain(cell, at, end);
  return end;
}

/** Canonical text is padded base64. */
export const bytesType: ScalarType = {
  kind: 'bytes',
  sqlType: UNBOUNDED_VARCHAR,
  avro: { type: 'bytes' },
  quickReader: () => quickBase64,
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
