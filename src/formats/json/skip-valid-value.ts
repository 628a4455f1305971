import type { ByteBuffer } from '../../base/byte-buffer.js';
import { Byte, skipDigits, skipMinus, startsWith, toBytes } from '../../base/bytes.js';
import { skipSpace } from './json-bytes.js';
import { skipValidString } from './json-strings.js';

const WORDS = ['true', 'false', 'null'].map(toBytes);
/** Deeper values take the complete path, which knows the limit. */
const DEEPEST = 32;

function skipNumber({ bytes, view }: ByteBuffer, start: number): number {
  const first = skipMinus(bytes, start);
  let end = skipDigits(view, first);
  if (end === first || (bytes[first] === Byte.Zero && end - first > 1)) return -1;
  if (bytes[end] === Byte.Dot && end + 1 === (end = skipDigits(view, end + 1))) return -1;
  if (bytes[end] !== Byte.LowerE && bytes[end] !== Byte.UpperE) return end;
  const power = bytes[end + 1] === Byte.Plus ? end + 2 : skipMinus(bytes, end + 1);
  end = skipDigits(view, power);
  return end > power ? end : -1;
}

function skipScalar(data: ByteBuffer, start: number, limit: number): number {
  const { bytes } = data;
  if (bytes[start] === Byte.Quote) return skipValidString(data, start, limit);
  if (bytes[start]! <= Byte.Nine) return skipNumber(data, start);
  for (const word of WORDS) if (startsWith(bytes, word, start)) return start + word.length;
  return -1;
}

/** Checks a value that nobody wants, without building it. Returns the position after it, or -1. */
export function skipValidValue(
  data: ByteBuffer,
  start: number,
  limit: number,
  crossesLines: boolean,
  depth = 0,
): number {
  const { bytes } = data;
  const isObject = bytes[start] === Byte.OpenBrace;
  if (!isObject && bytes[start] !== Byte.OpenBracket) return skipScalar(data, start, limit);
  const closer = isObject ? Byte.CloseBrace : Byte.CloseBracket;
  let at = skipSpace(bytes, start + 1, crossesLines);
  if (bytes[at] === closer) return at + 1;
  while (at < limit && depth < DEEPEST) {
    if (isObject) {
      at = bytes[at] === Byte.Quote ? skipValidString(data, at, limit) : -1;
      if (at < 0 || bytes[(at = skipSpace(bytes, at, crossesLines))] !== Byte.Colon) break;
      at = skipSpace(bytes, at + 1, crossesLines);
    }
    at = skipValidValue(data, at, limit, crossesLines, depth + 1);
    if (at < 0) break;
    at = skipSpace(bytes, at, crossesLines);
    if (bytes[at] !== Byte.Comma) return bytes[at] === closer ? at + 1 : -1;
    at = skipSpace(bytes, at + 1, crossesLines);
  }
  return -1;
}
