import type { ByteBuffer } from '../base/byte-buffer.js';
import { afterLineBreak, isLineBreak } from '../base/bytes.js';
import { LakeError } from '../base/errors.js';
import { MAX_RECORD_BYTES } from '../base/limits.js';
import { BATCH_BYTES } from './reader.js';

/**
 * Keeps the unread bytes of a file at the front of a buffer, with a zero after them that stops any
 * scan. If that is a batch's buffer, cells point into those bytes, and values that the batch
 * appends go after them.
 */
export class InputBuffer {
  /** The first unread byte. */
  at = 0;
  length = 0;
  isEnd = false;
  /** The position in the file of the buffer's first byte. */
  origin = 0;
  private worthRetrying = 0;

  constructor(readonly data: ByteBuffer) {}

  /** The position in the file of the first unread byte. */
  get offset(): number {
    return this.origin + Math.min(this.at, this.length);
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
    this.at = this.length = this.worthRetrying = 0;
    this.isEnd = false;
  }

  append(chunk: Uint8Array): void {
    const { data } = this;
    if (this.at > 0) data.bytes.copyWithin(0, this.at, this.length);
    this.origin += this.at;
    data.length = this.length - this.at;
    this.at = 0;
    data.append(chunk);
    this.length = data.length;
    data.bytes[data.length] = 0;
  }

  /** Drops what the last batch appended, and leaves quick readers room to append. */
  clearAppended(): void {
    const { data } = this;
    data.length = this.length;
    data.reserve(Math.min(this.length, BATCH_BYTES) * 2 + 1);
    data.bytes[data.length++] = 0;
  }

  /** Notes that the unread bytes hold no whole record yet. */
  awaitMore(): void {
    const unread = this.length - this.at;
    this.worthRetrying = unread > BATCH_BYTES ? unread * 2 : 0;
  }
}

export function recordTooLong(advice: string): LakeError {
  return new LakeError(
    'limit-exceeded',
    `The record is longer than ${MAX_RECORD_BYTES} bytes. ${advice}`,
  );
}

/** How many lines of some bytes come before the first that is not UTF-8. */
export function linesBeforeBadBytes(
  bytes: Uint8Array,
  isUtf8: (bytes: Uint8Array) => boolean,
): number {
  let lines = 0;
  for (let start = 0, at = 0; at < bytes.length; lines++) {
    while (at < bytes.length && !isLineBreak(bytes[at]!)) at++;
    if (!isUtf8(bytes.subarray(start, at))) break;
    start = at = afterLineBreak(bytes, at);
  }
  return lines;
}
