import type { ByteBuffer } from '../../base/byte-buffer.js';
import { Byte, copyWords, skipDigits, skipMinus } from '../../base/bytes.js';
import type { Spelling } from '../../model/values/spelling.js';

/** Writes the standard spelling of a cell after the data, which has room. Returns its end, or -1. */
export type Respell = (data: ByteBuffer, start: number, end: number) => number;

const GROUP_DIGITS = 3;

/** Takes out marks between thousands and zeros after the fraction, and turns a decimal comma into a point. */
export function numberRespeller({ decimalSeparator }: Spelling, isWhole: boolean): Respell {
  const [decimalMark, groupMark] =
    decimalSeparator === ',' ? [Byte.Comma, Byte.Dot] : [Byte.Dot, Byte.Comma];
  const isUndecided = decimalSeparator === undefined;
  return ({ bytes, view, length }, start, end) => {
    const first = skipMinus(bytes, start);
    let at = skipDigits(view, first);
    let to = copyWords(view, start, at, view, length);
    const mayBeGrouped = at > first && at - first <= GROUP_DIGITS && bytes[first] !== Byte.Zero;
    let groups = 0;
    for (; mayBeGrouped && at < end && bytes[at] === groupMark; groups++) {
      const next = at + 1 + GROUP_DIGITS;
      if (skipDigits(view, at + 1) !== next) return -1;
      to = copyWords(view, at + 1, next, view, to);
      at = next;
    }
    // 1,234 may be a fraction, and 10.100.100.200 an address.
    if (at === end) return (isUndecided && groups === 1) || groups === 3 ? -1 : to;

    const fraction = at + 1;
    const next = bytes[at] === decimalMark ? skipDigits(view, fraction) : fraction;
    if (next === fraction || next > end || (next < end && groups > 0)) return -1;
    if (isWhole && isUndecided && next - fraction === GROUP_DIGITS) return -1;
    let last = end;
    while (next === end && bytes[last - 1] === Byte.Zero) last--;
    bytes[to] = Byte.Dot;
    return last === fraction ? to : copyWords(view, fraction, last, view, to + 1);
  };
}
