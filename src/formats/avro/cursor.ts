import type { ByteBuffer } from '../../base/byte-buffer.js';
import { isUtf8 } from '../../base/bytes.js';

export const LONGEST_VARINT = 10;

/** How a scalar lies in bytes. */
export const enum Form {
  Null,
  Text,
  Count,
  Double,
  Float,
  Boolean,
  Bytes,
  Fixed,
}

/** By the name of a primitive type of Avro's, or `fixed`. */
export const FORMS: Readonly<Record<string, Form>> = {
  null: Form.Null,
  string: Form.Text,
  int: Form.Count,
  long: Form.Count,
  double: Form.Double,
  float: Form.Float,
  boolean: Form.Boolean,
  bytes: Form.Bytes,
  fixed: Form.Fixed,
};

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
    const { at } = this;
    if (at >= this.end) return this.fail(true);
    const first = this.data.bytes[at]!;
    if (first >= 0x80) return this.longer(first);
    this.at = at + 1;
    // The sign is the lowest bit.
    return (first >> 1) ^ -(first & 1);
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

  /** As Avro has it: a count for a time, a view of bytes for a decimal. `size` is that of a fixed. */
  scalar(form: Form, size: number): unknown {
    const { bytes, view } = this.data;
    if (form === Form.Double) return view.getFloat64(this.skip(8), true);
    if (form === Form.Count) return this.long();
    if (form === Form.Boolean) {
      const byte = bytes[this.skip(1)]!;
      return byte > 1 ? this.fail() : byte === 1;
    }
    if (form === Form.Float) return view.getFloat32(this.skip(4), true);
    if (form === Form.Bytes) return this.bytes();
    if (form === Form.Fixed) return this.fixed(size);
    return form === Form.Text ? this.text() : null;
  }

  private longer(first: number): number | bigint {
    const { bytes } = this.data;
    const start = this.at;
    const limit = Math.min(this.end, start + LONGEST_VARINT);
    // Without its sign, in two parts that stay small integers for all but the longest.
    let low = (first & 0x7f) >> 1;
    let high = 0;
    let at = start + 1;
    let byte = first;
    for (let shift = 6; byte >= 0x80 && shift < 27 && at < limit; shift += 7)
      low |= ((byte = bytes[at++]!) & 0x7f) << shift;
    for (let scale = 1; byte >= 0x80; scale *= 128) {
      if (at >= limit) return this.fail(at >= this.end);
      high += ((byte = bytes[at++]!) & 0x7f) * scale;
    }
    this.at = at;
    const sign = first & 1;
    if (high === 0) return low ^ -sign;
    const half = high * 2 ** 27 + low;
    if (half < Number.MAX_SAFE_INTEGER) return sign === 0 ? half : -half - 1;
    return high < 2 ** 36 ? ((BigInt(high) << 27n) | BigInt(low)) ^ BigInt(-sign | 0) : this.fail();
  }
}
