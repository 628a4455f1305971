import type { ByteBuffer } from '../../base/byte-buffer.js';
import { putInt } from './varints.js';

// What stands before each stored row. It starts with two numbers of four bytes, so that a search can
// step from row to row without decoding any. The bytes have passed their checksum.

export const enum Envelope {
  LocatorBytes = 8,
  MostBytes = 14,
}

/** The hash of the row's key or, without keys, its position among the rows of its task. */
export function orderAt(view: DataView, at: number): number {
  return view.getInt32(at, true);
}

export function endOfRow(view: DataView, at: number): number {
  return (at + view.getInt32(at + 4, true)) | 0;
}

function afterVarint(bytes: Uint8Array, from: number): number {
  let at = from;
  while (bytes[at++]! >= 0x80);
  return at;
}

function countAt(bytes: Uint8Array, at: number): number {
  let value = 0;
  for (let end = afterVarint(bytes, at); end > at;) value = (value << 7) | (bytes[--end]! & 0x7f);
  return value >>> 1;
}

/** The number of the run that wrote the row. */
export function sequenceAt(bytes: Uint8Array, at: number): number {
  return countAt(bytes, at + Envelope.LocatorBytes);
}

export function startOfValues(bytes: Uint8Array, at: number): number {
  return afterVarint(bytes, at + Envelope.LocatorBytes) + 1;
}

export function isTombstoneAt(bytes: Uint8Array, at: number): boolean {
  return bytes[startOfValues(bytes, at) - 1] === 1;
}

/** Where the rows of the Avro block at `at` start. */
export function startOfRows(bytes: Uint8Array, at: number): number {
  return afterVarint(bytes, afterVarint(bytes, at));
}

export function endOfRows(bytes: Uint8Array, at: number): number {
  return startOfRows(bytes, at) + countAt(bytes, afterVarint(bytes, at));
}

/** Begins a row at the end of `out`, which has room, and returns where its values go. */
export function openEnvelope(
  out: ByteBuffer,
  order: number,
  sequence: number,
  isTombstone: boolean,
): number {
  const { bytes, view, length } = out;
  const flag = putInt(bytes, length + Envelope.LocatorBytes, sequence);
  view.setInt32(length, order, true);
  bytes[flag] = isTombstone ? 1 : 0;
  return (flag + 1) | 0;
}

export function closeEnvelope(out: ByteBuffer, start: number, end: number): void {
  out.view.setInt32(start + 4, end - start, true);
  out.length = end;
}
