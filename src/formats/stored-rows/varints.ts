import type { ByteBuffer } from '../../base/byte-buffer.js';
import { LONGEST_VARINT } from '../avro/cursor.js';

const FOUR_BYTES = 2 ** 27;

function putUnsigned(bytes: Uint8Array, from: number, value: number): number {
  let at = from;
  let rest = value;
  for (; rest >>> 7 !== 0; rest >>>= 7) bytes[at++] = rest | 0x80;
  bytes[at] = rest;
  return at + 1;
}

export function putInt(bytes: Uint8Array, at: number, value: number): number {
  return putUnsigned(bytes, at, (value << 1) ^ (value >> 31));
}

/** The four bytes that hold the sign and the lowest 27 bits, with more to follow. */
function putLowBits(bytes: Uint8Array, at: number, bits: number, isNegative: boolean): number {
  const low = (bits << 1) | Number(isNegative);
  bytes[at] = low | 0x80;
  bytes[at + 1] = (low >> 7) | 0x80;
  bytes[at + 2] = (low >> 14) | 0x80;
  bytes[at + 3] = (low >> 21) | 0x80;
  return at + 4;
}

/** Takes any safe integer. */
export function putLong(bytes: Uint8Array, at: number, value: number): number {
  if (value < FOUR_BYTES && value >= -FOUR_BYTES) return putInt(bytes, at, value | 0);
  const half = value < 0 ? -value - 1 : value;
  const high = Math.floor(half / FOUR_BYTES);
  return putUnsigned(bytes, putLowBits(bytes, at, half - high * FOUR_BYTES, value < 0), high | 0);
}

export function putBigLong(bytes: Uint8Array, from: number, value: bigint): number {
  const half = value < 0n ? -value - 1n : value;
  const high = Number(half >> 27n);
  if (high < 0x80) return putLong(bytes, from, Number(value));
  const at = putLowBits(bytes, from, Number(BigInt.asUintN(27, half)), value < 0n);
  bytes[at] = high | 0x80;
  return putUnsigned(bytes, at + 1, Math.floor(high / 0x80));
}

/** A safe count of a decimal's smallest unit, with its length. */
export function putSmallDecimal(bytes: Uint8Array, at: number, units: number): number {
  let length = 1;
  for (let limit = 128; units >= limit || units < -limit; limit *= 256) length++;
  bytes[at] = length << 1;
  for (let place = length, rest = units; place > 0; place--, rest = Math.floor(rest / 256))
    bytes[at + place] = rest;
  return at + 1 + length;
}

export function appendInt(out: ByteBuffer, value: number): void {
  out.reserve(LONGEST_VARINT);
  out.length = putInt(out.bytes, out.length, value);
}

export function appendWithLength(out: ByteBuffer, bytes: Uint8Array): void {
  appendInt(out, bytes.length);
  out.append(bytes);
}
