import { afterLineBreak, Byte, isLineBreak } from '../../base/bytes.js';

/** With no schema to find the separator by, a quote opens a cell after any of the usual ones. */
const BEFORE_CELL = new Set(Array.from(',;\t|\r\n', (char) => char.charCodeAt(0)));

function afterRecord(bytes: Uint8Array, from: number): number {
  let mayOpen = true;
  for (let at = from; at < bytes.length; at++) {
    const byte = bytes[at]!;
    if (isLineBreak(byte)) return afterLineBreak(bytes, at);
    if (byte === Byte.Quote && mayOpen) {
      // A doubled quote closes the cell and opens it again, so `mayOpen` stays true.
      at = bytes.indexOf(Byte.Quote, at + 1);
      if (at < 0) break;
    } else if (byte !== Byte.Space) {
      mayOpen = BEFORE_CELL.has(byte);
    }
  }
  return bytes.length;
}

/** Gives the first record start at or after an offset. The offsets asked for must not decrease. */
export function nextRecordStarts(bytes: Uint8Array): (offset: number) => number {
  let at = 0;
  return (offset) => {
    while (at < offset) at = afterRecord(bytes, at);
    return at;
  };
}
