import type { ByteBuffer } from './byte-buffer.js';
import { Byte, copyWords, repeatedByte, skipPlainText } from './bytes.js';
import { Piece } from './piece.js';

const QUOTES = repeatedByte(Byte.Quote);
const LONGEST_ESCAPE = 6;
/** Beyond this, the engine's own copy makes up for the cost of calling it. */
const LONGEST_COPIED_BY_HAND = 384;

/** JSON's escapes are all valid in Turtle and N-Triples. */
const ESCAPES = Array.from(
  { length: Byte.Backslash + 1 },
  (_, byte) => new Piece(JSON.stringify(String.fromCharCode(byte)).slice(1, -1)),
);

/** Appends a span of text as it has to stand between a literal's quotes. */
export function appendEscaped(
  source: ByteBuffer,
  start: number,
  end: number,
  out: ByteBuffer,
): void {
  const { bytes, view } = source;
  // Borrows the byte after the span as a stop for the scan.
  const borrowed = bytes[end]!;
  bytes[end] = 0;
  for (let at = start; at < end;) {
    const special = skipPlainText(view, at, QUOTES);
    out.reserve(special - at + LONGEST_ESCAPE);
    if (special - at > LONGEST_COPIED_BY_HAND) out.append(bytes.subarray(at, special));
    else out.length = copyWords(view, at, special, out.view, out.length);
    if (special < end) out.length = ESCAPES[bytes[special]!]!.put(out.view, out.length);
    at = special + 1;
  }
  bytes[end] = borrowed;
}
