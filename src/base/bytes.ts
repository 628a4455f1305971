/** A const enum, so that the bundler writes the numbers into the hot loops. */
export const enum Byte {
  Tab = 0x09,
  LineFeed = 0x0a,
  Return = 0x0d,
  Space = 0x20,
  Quote = 0x22,
  Percent = 0x25,
  Plus = 0x2b,
  Comma = 0x2c,
  Minus = 0x2d,
  Dot = 0x2e,
  Zero = 0x30,
  Nine = 0x39,
  Colon = 0x3a,
  UpperT = 0x54,
  UpperZ = 0x5a,
  Backslash = 0x5c,
  FirstNonAscii = 0x80,
}

/** Buffers keep this many spare bytes at their end, so that loops can work on whole words. */
export const SLACK = 64;

export const utf8Encoder = new TextEncoder();
// A leading U+FEFF in a cell is data, so the decoder must not drop it.
const utf8Decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const lenientDecoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function toBytes(text: string): Uint8Array {
  return utf8Encoder.encode(text);
}

/** For bytes that are known to be UTF-8, or that are only shown in a message. */
export function toText(bytes: Uint8Array): string {
  return lenientDecoder.decode(bytes);
}

export function isUtf8(bytes: Uint8Array): boolean {
  try {
    utf8Decoder.decode(bytes);
    return true;
  } catch {
    return false;
  }
}

/** Whether the text has no lone surrogate, which UTF-8 cannot hold. */
export function isWellFormed(text: string): boolean {
  return (text as string & { isWellFormed(): boolean }).isWellFormed();
}

export function concatBytes(chunks: readonly Uint8Array[]): Uint8Array {
  const joined = new Uint8Array(chunks.reduce((total, chunk) => total + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    joined.set(chunk, at);
    at += chunk.length;
  }
  return joined;
}

export function isLineBreak(byte: number): boolean {
  return byte === Byte.LineFeed || byte === Byte.Return;
}

/** The index of the lowest byte whose top bit is set in `flags`. */
function firstFlagged(flags: number): number {
  return (31 - Math.clz32(flags & -flags)) >> 3;
}

/** The position of the first byte that is not a digit, four bytes at a time. */
export function skipDigits(view: DataView, from: number): number {
  for (let at = from; ; at += 4) {
    const word = view.getInt32(at, true);
    const flags = ((word + 0x46464646) | (word - 0x30303030)) & 0x80808080;
    if (flags !== 0) return at + firstFlagged(flags);
  }
}

/** A byte in all four places of a word, as `skipPlainText` takes it. */
export function repeatedByte(byte: number): number {
  return Math.imul(byte, 0x01010101);
}

/**
 * The position of the first control character, quote, backslash or `stop` byte, four bytes at a
 * time. Text without these stands between quotes unchanged, in JSON and in Turtle.
 */
export function skipPlainText(view: DataView, from: number, stop: number): number {
  for (let at = from; ; at += 4) {
    const word = view.getInt32(at, true);
    // Flipping bit 1 puts the quote just after the control characters, so one test finds both.
    const flags =
      (((word ^ 0x02020202) - 0x21212121) |
        ((word ^ 0x5c5c5c5c) - 0x01010101) |
        ((word ^ stop) - 0x01010101)) &
      ~word &
      0x80808080;
    if (flags !== 0) return at + firstFlagged(flags);
  }
}

/** Copies in steps of eight, so it may read and write up to seven bytes more than asked. */
export function copyWords(
  source: DataView,
  start: number,
  end: number,
  target: DataView,
  at: number,
): number {
  for (let from = start, to = at; from < end; from += 8, to += 8) {
    target.setInt32(to, source.getInt32(from, true), true);
    target.setInt32(to + 4, source.getInt32(from + 4, true), true);
  }
  return at + end - start;
}

export function countCodePoints(bytes: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if ((bytes[at]! & 0xc0) !== 0x80) count++;
  return count;
}
