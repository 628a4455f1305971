import { Byte, copyWords, SLACK, toText, utf8Encoder } from './bytes.js';

const LONGEST_TEXT_COPIED_BY_HAND = 48;

/** Bytes that grow at the end. `bytes` and `view` are replaced whenever `reserve` grows them. */
export class ByteBuffer {
  bytes: Uint8Array;
  view: DataView;
  length = 0;
  /** How far `length` can go before the buffer has to grow. */
  capacity: number;

  constructor(capacity = 1024) {
    this.capacity = capacity;
    this.bytes = new Uint8Array(capacity + SLACK);
    this.view = new DataView(this.bytes.buffer);
  }

  hasRoom(count: number): boolean {
    return this.length + count <= this.capacity;
  }

  reserve(count: number): void {
    if (this.length + count > this.capacity) this.grow(count);
  }

  private grow(count: number): void {
    this.capacity = Math.max(this.length + count, this.capacity * 2);
    const grown = new Uint8Array(this.capacity + SLACK);
    grown.set(this.bytes.subarray(0, this.length));
    this.bytes = grown;
    this.view = new DataView(grown.buffer);
  }

  append(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.bytes.set(bytes, this.length);
    this.length += bytes.length;
  }

  /** For short spans, where it is quicker than a subarray. */
  appendSpan(source: DataView, start: number, end: number): void {
    this.reserve(end - start);
    this.length = copyWords(source, start, end, this.view, this.length);
  }

  appendText(text: string): void {
    this.reserve(text.length * 3);
    // A call to the encoder costs more than copying a short ASCII text.
    if (text.length <= LONGEST_TEXT_COPIED_BY_HAND) {
      const { bytes, length } = this;
      let seen = 0;
      for (let index = 0; index < text.length; index++) {
        const code = text.charCodeAt(index);
        bytes[length + index] = code;
        seen |= code;
      }
      if (seen < Byte.FirstNonAscii) {
        this.length += text.length;
        return;
      }
    }
    this.length += utf8Encoder.encodeInto(text, this.bytes.subarray(this.length)).written;
  }

  /** The filled bytes, valid until the buffer is next written. */
  filled(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }

  text(start: number, end: number): string {
    if (end - start > LONGEST_TEXT_COPIED_BY_HAND) return toText(this.bytes.subarray(start, end));
    const codes = new Array<number>(end - start);
    let seen = 0;
    for (let at = start; at < end; at++) seen |= codes[at - start] = this.bytes[at]!;
    return seen < Byte.FirstNonAscii
      ? String.fromCharCode(...codes)
      : toText(this.bytes.subarray(start, end));
  }
}

/** A copy of `array` with room for at least `length` numbers. */
export function grown<T extends Int32Array | Uint8Array | Float64Array>(
  array: T,
  length: number,
): T {
  const Kind = array.constructor as new (length: number) => T;
  const larger = new Kind(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}
