import type { ByteBuffer } from '../../base/byte-buffer.js';
import { Byte, repeatedByte, skipPlainText } from '../../base/bytes.js';
import { compareBytes } from '../../model/values/order.js';
import { skipSpace, skipValue } from './json-bytes.js';

const QUOTES = repeatedByte(Byte.Quote);
/** Characters that start with a lower byte have the same order in UTF-8 as in a JavaScript string. */
const FIRST_OF_FOUR_BYTES = 0xf0;

export interface MapEntry {
  /** Without its quotes. */
  readonly keyStart: number;
  readonly keyEnd: number;
  readonly start: number;
  readonly end: number;
}

function entryAt(data: ByteBuffer, at: number, limit: number): MapEntry | undefined {
  const { bytes, view } = data;
  if (bytes[at] !== Byte.Quote) return undefined;
  const keyStart = at + 1;
  const keyEnd = skipPlainText(view, keyStart, QUOTES);
  if (bytes[keyEnd] !== Byte.Quote) return undefined;
  for (let index = keyStart; index < keyEnd; index++)
    if (bytes[index]! >= FIRST_OF_FOUR_BYTES) return undefined;
  const colon = skipSpace(bytes, keyEnd + 1, true);
  if (bytes[colon] !== Byte.Colon) return undefined;
  const start = skipSpace(bytes, colon + 1, true);
  const end = skipValue(data, start, limit);
  return end > start ? { keyStart, keyEnd, start, end } : undefined;
}

/**
 * The entries of the object that fills `data` up to a zero at `limit`, in the order of a map's
 * canonical text. Undefined if a key has an escape or comes twice, or the object is malformed.
 */
export function sortedEntries(data: ByteBuffer, limit: number): MapEntry[] | undefined {
  const { bytes } = data;
  const entries: MapEntry[] = [];
  let at = skipSpace(bytes, 1, true);
  for (let more = bytes[at] !== Byte.CloseBrace; more;) {
    const entry = entryAt(data, at, limit);
    if (entry === undefined) return undefined;
    entries.push(entry);
    at = skipSpace(bytes, entry.end, true);
    more = bytes[at] === Byte.Comma;
    if (more) at = skipSpace(bytes, at + 1, true);
  }
  if (at !== limit - 1 || bytes[at] !== Byte.CloseBrace) return undefined;
  const compare = (a: MapEntry, b: MapEntry): number =>
    compareBytes(data, a.keyStart, a.keyEnd, b.keyStart, b.keyEnd);
  const ascends = (entry: MapEntry, index: number): boolean =>
    index === 0 || compare(entries[index - 1]!, entry) < 0;
  return entries.every(ascends) || entries.sort(compare).every(ascends) ? entries : undefined;
}
