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
  Greater = 0x3e,
  OpenBracket = 0x5b,
  CloseBracket = 0x5d,
  OpenBrace = 0x7b,
  CloseBrace = 0x7d,
  UpperE = 0x45,
  UpperT = 0x54,
  UpperZ = 0x5a,
  Backslash = 0x5c,
  LowerE = 0x65,
  FirstNonAscii = 0x80,
}

/** Buffers keep this many spare bytes at their end, so that loops can work on whole words. */
export const SLACK = 64;

export const utf8Encoder = new TextEncoder();
// A leading U+FEFF in a cell is data, so the decoder must not drop it.
const utf8Decoder = new TextDecoder('utf-8', { ignoreBOM: true });
const strictDecoder = new TextDecoder('utf-8', { fatal: true });

export function toBytes(text: string): Uint8Array {
  return utf8Encoder.encode(text);
}

/** For bytes that are known to be UTF-8, or that are only shown in a message. */
export function toText(bytes: Uint8Array): string {
  return utf8Decoder.decode(bytes);
}

export function isUtf8(bytes: Uint8Array): boolean {
  try {
    strictDecoder.decode(bytes);
    return true;
  } catch {
    return false;
  }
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

/** Without a branch, because signs are as hard to predict as coin tosses. */
export function skipMinus(bytes: Uint8Array, at: number): number {
  return at + (((bytes[at]! ^ Byte.Minus) - 1) >>> 31);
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

/** Copies in steps of sixteen, so it may read and write up to sixteen bytes more than asked. */
export function copyWords(
  source: DataView,
  start: number,
  end: number,
  target: DataView,
  at: number,
): number {
  // Most spans take one step, and the compiler drops more checks where there is no loop.
  copySixteen(source, start, target, at);
  if (((end - start) | 0) > 16) copyRest(source, start + 16, end, target, at + 16);
  return (at + end - start) | 0;
}

function copyRest(
  source: DataView,
  start: number,
  end: number,
  target: DataView,
  at: number,
): void {
  for (let from = start; from < end; from = (from + 16) | 0)
    copySixteen(source, from, target, (at + from - start) | 0);
}

function copySixteen(source: DataView, from: number, target: DataView, to: number): void {
  const first = source.getFloat64(from, true);
  const second = source.getFloat64((from + 8) | 0, true);
  if (first === first && second === second) {
    target.setFloat64(to, first, true);
    target.setFloat64((to + 8) | 0, second, true);
  } else {
    copyAsBytes(source, from, target, to);
  }
}

/** An engine may change the bits of a NaN. */
function copyAsBytes(source: DataView, from: number, target: DataView, to: number): void {
  for (let index = 0; index < 16; index++)
    target.setUint8(to + index, source.getUint8(from + index));
}

export function countCodePoints(bytes: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if ((bytes[at]! & 0xc0) !== 0x80) count++;
  return count;
}

export function startsWith(bytes: Uint8Array, prefix: ArrayLike<number>, at = 0): boolean {
  for (let index = 0; index < prefix.length; index++)
    if (bytes[at + index] !== prefix[index]) return false;
  return true;
}

const BYTE_ORDER_MARK = [0xef, 0xbb, 0xbf];

/** Where a file's text starts. */
export function afterByteOrderMark(bytes: Uint8Array): number {
  return startsWith(bytes, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
}

/** The position after the line break at `at`. */
export function afterLineBreak(bytes: Uint8Array, at: number): number {
  return bytes[at] === Byte.Return && bytes[at + 1] === Byte.LineFeed ? at + 2 : at + 1;
}
