import type { ByteBuffer } from '../base/byte-buffer.js';
import { toBytes } from '../base/bytes.js';

/** Constant text, encoded once and then copied eight bytes at a time. */
export class Piece {
  readonly length: number;
  // No eight bytes of UTF-8 form a NaN, whose bits an engine would be free to change.
  private readonly words: Float64Array;

  constructor(text: string) {
    const encoded = toBytes(text);
    const padded = new Uint8Array(Math.ceil(encoded.length / 8) * 8);
    padded.set(encoded);
    const view = new DataView(padded.buffer);
    this.length = encoded.length;
    this.words = Float64Array.from({ length: padded.length / 8 }, (_, word) =>
      view.getFloat64(word * 8, true),
    );
  }

  /** Writes at `at`, where the caller has made room, and returns the position after it. */
  put(view: DataView, at: number): number {
    const { words } = this;
    for (let word = 0; word < words.length; word++)
      view.setFloat64(at + word * 8, words[word]!, true);
    return at + this.length;
  }

  appendTo(out: ByteBuffer): void {
    out.reserve(this.length);
    out.length = this.put(out.view, out.length);
  }
}
