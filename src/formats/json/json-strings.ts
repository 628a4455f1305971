import type { ByteBuffer } from '../../base/byte-buffer.js';
import { Byte, copyWords, repeatedByte, skipPlainText } from '../../base/bytes.js';

const QUOTES = repeatedByte(Byte.Quote);
const LOWER_U = 0x75;
const UNICODE_ESCAPE_BYTES = 6;

/** By the byte after a backslash. */
const ESCAPED = Int8Array.from({ length: 256 }, (_, byte) => {
  const index = '"\\/bfnrt'.indexOf(String.fromCharCode(byte));
  return index < 0 ? -1 : '"\\/\b\f\n\r\t'.charCodeAt(index);
});
const HEX_VALUES = Int8Array.from({ length: 256 }, (_, byte) =>
  '0123456789abcdef'.indexOf(String.fromCharCode(byte).toLowerCase()),
);

/** The UTF-16 unit of the escape at `at`. It is negative if there is none. */
function unitAt(bytes: Uint8Array, at: number): number {
  if (bytes[at] !== Byte.Backslash) return -1;
  if (bytes[at + 1] !== LOWER_U) return ESCAPED[bytes[at + 1]!]!;
  let unit = 0;
  for (let digit = at + 2; digit < at + UNICODE_ESCAPE_BYTES; digit++)
    unit = (unit << 4) | HEX_VALUES[bytes[digit]!]!;
  return unit;
}

function afterEscape(bytes: Uint8Array, at: number): number {
  return at + (bytes[at + 1] === LOWER_U ? UNICODE_ESCAPE_BYTES : 2);
}

function putCodePoint(bytes: Uint8Array, from: number, point: number): number {
  if (point < Byte.FirstNonAscii) return ((bytes[from] = point), from + 1);
  const more = point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  bytes[from] = (0xff80 >> more) | (point >> (6 * more));
  for (let index = 1; index <= more; index++)
    bytes[from + index] = 0x80 | ((point >> (6 * (more - index))) & 0x3f);
  return from + 1 + more;
}

/** The position after the valid string that opens at `start`, or -1. */
export function skipValidString({ bytes, view }: ByteBuffer, start: number, limit: number): number {
  for (let at = start + 1; at < limit; at = afterEscape(bytes, at)) {
    at = skipPlainText(view, at, QUOTES);
    if (bytes[at] === Byte.Quote) return at + 1;
    if (unitAt(bytes, at) < 0) break;
  }
  return -1;
}

/** Appends the text of the string that opens at `start`. Returns the position after it, or -1. */
export function appendUnescaped(data: ByteBuffer, start: number, limit: number): number {
  for (let at = start + 1; at < limit;) {
    const stop = skipPlainText(data.view, at, QUOTES);
    if (stop >= limit) break;
    data.reserve(stop - at + 4);
    const { bytes, view } = data;
    if (stop > at) data.length = copyWords(view, at, stop, view, data.length);
    if (bytes[stop] === Byte.Quote) return stop + 1;
    let point = unitAt(bytes, stop);
    at = afterEscape(bytes, stop);
    if (point >> 10 === 0xd800 >> 10) {
      const low = unitAt(bytes, at);
      if (low >> 10 !== 0xdc00 >> 10) break;
      point = 0x10000 + (((point & 0x3ff) << 10) | (low & 0x3ff));
      at += UNICODE_ESCAPE_BYTES;
    }
    if (point < 0 || point >> 10 === 0xdc00 >> 10) break;
    data.length = putCodePoint(bytes, data.length, point);
  }
  return -1;
}
