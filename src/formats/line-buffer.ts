import { Byte, isLineBreak } from '../base/bytes.js';
import { MAX_RECORD_BYTES } from '../base/limits.js';
import type { Batch } from '../model/batch.js';
import { BATCH_BYTES } from './reader.js';

/**
 * Keeps the unread bytes of a file at the front of a batch's buffer, so that cells can point into
 * them. Values that the batch appends go after them, and are dropped with each batch.
 */
export class LineBuffer {
  /** The first unread byte. */
  at = 0;
  /** The end of the last whole line. Scanning stops at a line break, so it never passes this. */
  limit = 0;
  isEnd = false;
  /** The position in the file of the buffer's first byte. */
  private origin = 0;
  private length = 0;
  private worthRetrying = 0;

  constructor(private readonly batch: Batch) {}

  /** The position in the file of the first unread byte. */
  get offset(): number {
    return this.origin + Math.min(this.at, this.isEnd ? this.length - 1 : this.length);
  }

  get isOverLimit(): boolean {
    return this.length - this.at > MAX_RECORD_BYTES;
  }

  /** Whether enough has arrived for another try, which keeps the work on a long record linear. */
  get isReady(): boolean {
    return this.isEnd || this.isOverLimit || this.length - this.at >= this.worthRetrying;
  }

  restartAt(offset: number): void {
    this.origin = offset;
    this.at = this.limit = this.length = this.worthRetrying = 0;
    this.isEnd = false;
  }

  append(chunk: Uint8Array): void {
    const { data } = this.batch;
    if (this.at > 0) data.bytes.copyWithin(0, this.at, this.length);
    this.origin += this.at;
    this.limit -= this.at;
    const unread = (data.length = this.length - this.at);
    this.at = 0;
    data.append(chunk);
    this.length = data.length;

    // A carriage return at the very end may be half of a line break.
    const { bytes } = data;
    let end = bytes[this.length - 1] === Byte.Return ? this.length - 1 : this.length;
    while (end >= unread && end > 0 && !isLineBreak(bytes[end - 1]!)) end--;
    if (end >= unread) this.limit = end;
  }

  /** Ends the last line, whether or not the file did. */
  end(): void {
    this.append(Uint8Array.of(Byte.LineFeed));
    this.isEnd = true;
  }

  /** Empties the batch, and leaves its quick readers room to append. */
  startBatch(): void {
    this.batch.rowCount = 0;
    this.batch.data.length = this.length;
    this.batch.data.reserve(Math.min(this.length, BATCH_BYTES) * 2);
  }

  /** Notes that the unread bytes hold no whole record yet. */
  awaitMore(): void {
    const unread = this.length - this.at;
    this.worthRetrying = unread > BATCH_BYTES ? unread * 2 : 0;
  }
}
