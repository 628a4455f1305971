import type { ByteBuffer } from '../../base/byte-buffer.js';
import { Byte, isLineBreak, repeatedByte, skipPlainText } from '../../base/bytes.js';

const QUOTES = repeatedByte(Byte.Quote);

export function isSpace(byte: number): boolean {
  return byte === Byte.Space || byte === Byte.LineFeed || byte === Byte.Return || byte === Byte.Tab;
}

export function skipSpace(bytes: Uint8Array, from: number, crossesLines: boolean): number {
  let at = from;
  while (isSpace(bytes[at]!) && (crossesLines || !isLineBreak(bytes[at]!))) at++;
  return at;
}

/** The position after the string that opens at `start`, or -1 if it does not close before `limit`. */
function skipString({ bytes, view }: ByteBuffer, start: number, limit: number): number {
  for (let at = start + 1; at < limit; at += bytes[at] === Byte.Backslash ? 2 : 1) {
    at = skipPlainText(view, at, QUOTES);
    if (at >= limit) break;
    // A line break cannot be in a string. Ending here lets the parser say so.
    if (bytes[at] === Byte.Quote || isLineBreak(bytes[at]!))
      return at + Number(bytes[at] === Byte.Quote);
  }
  return -1;
}

/**
 * The position after the value at `start`, or -1 if it does not end before `limit`. It pairs quotes
 * and brackets and checks nothing else: whoever wants the value parses it.
 */
export function skipValue(
  data: ByteBuffer,
  start: number,
  limit: number,
  crossesLines = true,
): number {
  const { bytes } = data;
  for (let at = start, depth = 0; at < limit; at++) {
    const byte = bytes[at]!;
    if (byte === Byte.Quote) {
      at = skipString(data, at, limit) - 1;
      if (at < 0 || depth === 0) return Math.max(at + 1, -1);
    } else if (byte === Byte.OpenBrace || byte === Byte.OpenBracket) {
      depth++;
    } else if (byte === Byte.CloseBrace || byte === Byte.CloseBracket) {
      if (--depth <= 0) return depth === 0 ? at + 1 : at;
    } else if (depth === 0 && (byte === Byte.Comma || isSpace(byte))) {
      return at;
    } else if (!crossesLines && isLineBreak(byte)) {
      break;
    }
  }
  return -1;
}

export function countLineFeeds({ bytes, view }: ByteBuffer, start: number, end: number): number {
  let count = 0;
  let at = start | 0;
  for (const last = (end - 4) | 0; at <= last; at = (at + 4) | 0) {
    const word = view.getInt32(at, true) ^ 0x0a0a0a0a;
    const zeros = ~(((word & 0x7f7f7f7f) + 0x7f7f7f7f) | word | 0x7f7f7f7f);
    count = (count + (Math.imul(zeros >>> 7, 0x01010101) >> 24)) | 0;
  }
  for (; at < end; at++) if (bytes[at] === Byte.LineFeed) count++;
  return count;
}
