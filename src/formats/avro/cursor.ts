import type { ByteBuffer } from '../../base/byte-buffer.js';
import { isUtf8 } from '../../base/bytes.js';

export const LONGEST_VARINT = 10;

/**
 * Reads Avro's binary forms. Whatever cannot be read sets `isBroken` and moves to the end, where
 * every count reads as zero, so that callers need to check only once.
 */
export class Cursor {
  at = 0;
  end = 0;
  isBroken = false;
  /** Whether it broke by running out of bytes. */
  isShort = false;

  constructor(readonly data: ByteBuffer) {}

  reset(at: number, end: number): void {
    this.at = at;
    this.end = end;
    this.isBroken = this.isShort = false;
  }

  fail(isShort = false): 0 {
    if (!this.isBroken) this.isShort = isShort;
    this.isBroken = true;
    this.at = this.end;
    return 0;
  }

  /** A number if it is safe as one. */
  long(): number | bigint {
    const { bytes } = this.data;
    const start = this.at;
    if (start >= this.end) return this.fail(true);
    const first = bytes[start]!;
    // The sign is the lowest bit. The rest is kept halved, which is exact for all safe integers.
    let half = (first & 0x7f) >> 1;
    let at = start + 1;
    for (let byte = first, scale = 64; byte >= 0x80; scale *= 128) {
      if (at >= this.end || at - start >= LONGEST_VARINT) return this.fail(at >= this.end);
      byte = bytes[at++]!;
      half += (byte & 0x7f) * scale;
    }
    this.at = at;
    if (half >= Number.MAX_SAFE_INTEGER) return this.exactLong(start, at);
    return (first & 1) === 0 ? half : -half - 1;
  }

  /** A length or an index, which is at most `most`. */
  count(most: number): number {
    const value = this.long();
    return typeof value === 'number' && value >= 0 && value <= most ? value : this.fail();
  }

  /** Passes `length` bytes, and returns where they start. */
  skip(length: number): number {
    const start = this.at;
    if (length > this.end - start) return this.fail(true);
    this.at = start + length;
    return start;
  }

  /** A view of the next `length` bytes. */
  fixed(length: number): Uint8Array {
    const start = this.skip(length);
    return this.data.bytes.subarray(start, this.isBroken ? start : this.at);
  }

  bytes(): Uint8Array {
    return this.fixed(this.count(Number.MAX_SAFE_INTEGER));
  }

  /** The number of items in the next block of an array or a map. Zero ends it. */
  blockLength(): number {
    const count = Number(this.long());
    if (count < 0) this.long();
    return Math.abs(count);
  }

  text(): string {
    const start = this.skip(this.count(Number.MAX_SAFE_INTEGER));
    const end = this.isBroken ? start : this.at;
    const text = this.data.text(start, end);
    if (text.includes('\ufffd') && !isUtf8(this.data.bytes.subarray(start, end))) this.fail();
    return text;
  }

  private exactLong(start: number, end: number): number | bigint {
    const { bytes } = this.data;
    const part = (from: number, to: number): bigint => {
      let total = 0;
      for (let at = to - 1; at >= from; at--) total = total * 128 + (bytes[at]! & 0x7f);
      return BigInt(total);
    };
    const zigzag = (part(start + 4, end) << 28n) | part(start, start + 4);
    return zigzag >> 64n === 0n ? (zigzag >> 1n) ^ -(zigzag & 1n) : this.fail();
  }
}
