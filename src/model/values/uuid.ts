import { Byte, toBytes } from '../../base/bytes.js';
import type { Batch } from '../batch.js';
import { asIs, type Canonical, expected, inQuotes, type ScalarType } from './value-type.js';

const UUID = /^\{?([\da-f]{8})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{12})\}?$/;
const WHAT = 'a UUID such as 123e4567-e89b-12d3-a456-426614174000';
const LENGTH = 36;

const SIZE = 16;
const HEX_DIGITS = toBytes('0123456789abcdef');

const enum Kind {
  Digit = 1,
  Hyphen = 2,
  UpperCase = 4,
}

const BYTE_KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte === Byte.Minus) return Kind.Hyphen;
  if (HEX_DIGITS.includes(byte)) return Kind.Digit;
  return /[A-F]/.test(String.fromCharCode(byte)) ? Kind.Digit | Kind.UpperCase : 0;
});
const PLACE_KINDS = Uint8Array.from('111111112111121111211112111111111111', Number);

function quickUuid(batch: Batch, at: number, cell: number): number {
  const { data } = batch;
  const { bytes, length: copy } = data;
  let kinds = 0;
  for (let place = 0; place < LENGTH; place++) {
    const kind = BYTE_KINDS[bytes[at + place]!]!;
    if ((kind & PLACE_KINDS[place]!) === 0) return -1;
    kinds |= kind;
  }
  if (kinds < Kind.UpperCase) return (batch.setPlain(cell, at, at + LENGTH), at + LENGTH);
  if (!data.hasRoom(LENGTH)) return -1;
  // Digits and hyphens have the bit of lower case already.
  for (let place = 0; place < LENGTH; place++) bytes[copy + place] = bytes[at + place]! | 0x20;
  batch.setAppended(cell, copy + LENGTH);
  return at + LENGTH;
}

function setUuid(batch: Batch, cell: number, value: unknown): boolean {
  if (!(value instanceof Uint8Array) || value.length !== SIZE) return false;
  batch.data.reserve(LENGTH);
  const { bytes, length: at } = batch.data;
  for (let index = 0, place = 0; index < SIZE; index++) {
    if (PLACE_KINDS[place] === Kind.Hyphen) bytes[at + place++] = Byte.Minus;
    bytes[at + place++] = HEX_DIGITS[value[index]! >> 4]!;
    bytes[at + place++] = HEX_DIGITS[value[index]! & 0xf]!;
  }
  return batch.setAppended(cell, at + LENGTH);
}

function fromText(text: string): Canonical {
  return UUID.exec(text.trim().toLowerCase())?.slice(1).join('-') ?? expected(WHAT);
}

export const uuidType: ScalarType = {
  kind: 'uuid',
  sqlType: `VARCHAR(${LENGTH})`,
  avro: { type: 'string', logicalType: 'uuid' },
  quickSetter: setUuid,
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
