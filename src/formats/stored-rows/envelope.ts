import type { ByteBuffer } from '../../base/byte-buffer.js';
import { copyWords } from '../../base/bytes.js';
import { LONGEST_VARINT, putInt } from './varints.js';

/** Reads what stands before each stored row. The bytes have passed their checksum. */
export class Envelope {
  /** The hash of the row's key or, without keys, its position in the file. */
  order = 0;
  /** The run that wrote it. */
  sequence = 0;
  isDeleted = false;
  /** Where the row's values lie. */
  start = 0;
  end = 0;

  read(bytes: Uint8Array, at: number): this {
    this.start = at;
    this.order = this.count(bytes);
    this.sequence = this.count(bytes);
    this.isDeleted = bytes[this.start++] === 1;
    const size = this.count(bytes);
    this.end = (this.start + size) | 0;
    return this;
  }

  /** The start of the first row of the block at `at`. `end` is where its last row ends. */
  readBlock(bytes: Uint8Array, at: number): number {
    this.start = at;
    this.count(bytes);
    const size = this.count(bytes);
    this.end = (this.start + size) | 0;
    return this.start;
  }

  private count(bytes: Uint8Array): number {
    let at = this.start;
    let byte = bytes[at++]!;
    let value = byte & 0x7f;
    for (let shift = 7; byte >= 0x80; shift += 7) value |= ((byte = bytes[at++]!) & 0x7f) << shift;
    this.start = at;
    return value >>> 1;
  }
}

/** Appends a row whose values are all of `values`. */
export function appendInEnvelope(
  out: ByteBuffer,
  order: number,
  sequence: number,
  isDeleted: boolean,
  values: ByteBuffer,
): void {
  out.reserve(3 * LONGEST_VARINT + values.length);
  const { bytes } = out;
  const flag = putInt(bytes, putInt(bytes, out.length, order), sequence);
  bytes[flag] = isDeleted ? 1 : 0;
  const start = putInt(bytes, flag + 1, values.length);
  out.length = copyWords(values.view, 0, values.length, out.view, start);
}
