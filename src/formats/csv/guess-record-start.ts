import { afterLineBreak, Byte, isLineBreak } from '../../base/bytes.js';

/**
 * Whether `bytes` seem to start inside a quoted cell. The first lone quote with text on just one
 * side tells: text before it means that it closes a cell, and text after it that it opens one.
 */
function startsInQuotes(bytes: Uint8Array, delimiter: number): boolean {
  const isEdge = (byte: number): boolean => byte === delimiter || isLineBreak(byte);
  let isOdd = bytes[0] === Byte.Quote;
  for (
    let at = bytes.indexOf(Byte.Quote, 1);
    at > 0 && at < bytes.length - 1;
    at = bytes.indexOf(Byte.Quote, at + 1)
  ) {
    const [before, after] = [bytes[at - 1]!, bytes[at + 1]!];
    if (before !== Byte.Quote && after !== Byte.Quote && isEdge(before) !== isEdge(after)) {
      return isEdge(after) !== isOdd;
    }
    isOdd = !isOdd;
  }
  return false;
}

/**
 * Where the first record after the first byte of a mid-file window probably starts, or -1 if none
 * seems to. It is a guess: only the reader of the bytes before the window can confirm it.
 */
export function guessRecordStart(window: Uint8Array, delimiter: number): number {
  let inQuotes = startsInQuotes(window, delimiter);
  for (let at = 0; at < window.length - 1; at++) {
    if (window[at] === Byte.Quote) inQuotes = !inQuotes;
    else if (!inQuotes && isLineBreak(window[at]!)) return afterLineBreak(window, at);
  }
  return -1;
}
