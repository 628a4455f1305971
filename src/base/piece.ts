import type { ByteBuffer } from './byte-buffer.js';
import { copyWords, SLACK, toBytes } from './bytes.js';

/**
 * Constant text, encoded once. Its first words are kept in fields, as doubles, because writing
 * those takes a third of the instructions that a loop does. No eight bytes of UTF-8 form a NaN.
 */
export class Piece {
  readonly length: number;
  private readonly view: DataView;
  private readonly word0: number;
  private readonly word1: number;
  private readonly word2: number;
  private readonly word3: number;

  constructor(text: string) {
    const padded = toBytes(text + ' '.repeat(SLACK));
    this.length = (padded.length - SLACK) | 0;
    this.view = new DataView(padded.buffer, padded.byteOffset);
    this.word0 = this.view.getFloat64(0, true);
    this.word1 = this.view.getFloat64(8, true);
    this.word2 = this.view.getFloat64(16, true);
    this.word3 = this.view.getFloat64(24, true);
  }

  /** Writes at `at`, where the caller has made room, and returns the position after it. */
  put(view: DataView, at: number): number {
    const { length } = this;
    view.setFloat64(at, this.word0, true);
    if (length > 8) {
      view.setFloat64((at + 8) | 0, this.word1, true);
      if (length > 16) this.putRest(view, at);
    }
    return (at + length) | 0;
  }

  appendTo(out: ByteBuffer): void {
    out.reserve(this.length);
    out.length = this.put(out.view, out.length);
  }

  private putRest(view: DataView, at: number): void {
    view.setFloat64((at + 16) | 0, this.word2, true);
    view.setFloat64((at + 24) | 0, this.word3, true);
    if (this.length > 32) copyWords(this.view, 32, this.length, view, at + 32);
  }
}
