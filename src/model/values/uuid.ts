import { Byte } from '../../base/bytes.js';
import type { Batch } from '../batch.js';
import { asIs, type Canonical, expected, inQuotes, type ScalarType } from './value-type.js';

const UUID = /^\{?([\da-f]{8})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{12})\}?$/;
const WHAT = 'a UUID such as 123e4567-e89b-12d3-a456-426614174000';
const LENGTH = 36;

/** What each byte is (1 a digit, 2 a hyphen), and what each place in a UUID must hold. */
const BYTE_KINDS = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte === Byte.Minus ? 2 : Number(/[\da-f]/.test(String.fromCharCode(byte))),
);
const PLACE_KINDS = Uint8Array.from('111111112111121111211112111111111111', Number);

function quickUuid(batch: Batch, at: number, cell: number): number {
  const { bytes } = batch.data;
  for (let place = 0; place < LENGTH; place++) {
    if (BYTE_KINDS[bytes[at + place]!] !== PLACE_KINDS[place]) return -1;
  }
  batch.setPlain(cell, at, at + LENGTH);
  return at + LENGTH;
}

function fromText(text: string): Canonical {
  return UUID.exec(text.trim().toLowerCase())?.slice(1).join('-') ?? expected(WHAT);
}

export const uuidType: ScalarType = {
  kind: 'uuid',
  sqlType: `VARCHAR(${LENGTH})`,
  avro: { type: 'string', logicalType: 'uuid' },
  quickReader: () => quickUuid,
  fromText,
  fromValue(value) {
    if (value instanceof Uint8Array) return fromText(value.toHex());
    return typeof value === 'string' ? fromText(value) : expected(WHAT);
  },
  matches: (value) => typeof value === 'string',
  toJson: inQuotes,
  toValue: asIs,
};
