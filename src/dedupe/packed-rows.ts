import type { ByteBuffer } from '../base/byte-buffer.js';
import { copyWords } from '../base/bytes.js';
import { type Batch, Size } from '../model/batch.js';

// Rows on their way from a reader to a merge. A packed row is its hash, then its length and kind,
// then the size and text of each cell, so unpacking it only points a batch's cells at it.

export const enum Kind {
  Put,
  Delete,
  /** The key of a quarantined row, which must not count as missing. */
  Present,
}

const enum Packed {
  HeaderBytes = 8,
  /** A size byte up to this is the length of a plain cell. Room for those is made once for a row. */
  LongestCopied = 40,
  Null = 254,
  /** The cell's `Size` follows in four bytes. */
  Other = 255,
}

export function packedHash(view: DataView, at: number): number {
  return view.getInt32(at, true);
}

export function packedLength(view: DataView, at: number): number {
  return view.getInt32(at + 4, true) >>> 2;
}

export function packedKind(view: DataView, at: number): Kind {
  return view.getInt32(at + 4, true) & 3;
}

/** Returns how many bytes it added. */
export function packRow(
  batch: Batch,
  row: number,
  hash: number,
  kind: Kind,
  out: ByteBuffer,
): number {
  const { cells, width } = batch;
  const source = batch.data.view;
  const first = out.length;
  const room = (Packed.HeaderBytes + Math.imul(width, Packed.LongestCopied + 1)) | 0;
  out.reserve(room);
  let { view } = out;
  let at = (first + Packed.HeaderBytes) | 0;
  for (let cell = Math.imul(row, width), last = (cell + width) | 0; cell < last; cell++) {
    const start = cells[cell << 1]!;
    const size = cells[(cell << 1) | 1]!;
    if (size >>> 0 <= Packed.LongestCopied) {
      view.setUint8(at, size);
      at = copyWords(source, start, (start + size) | 0, view, (at + 1) | 0);
    } else if (size === Size.Null) {
      view.setUint8(at++, Packed.Null);
    } else {
      const end = batch.end(cell);
      out.length = at;
      out.reserve(end - start + room);
      view = out.view;
      view.setUint8(at, Packed.Other);
      view.setInt32(at + 1, size, true);
      at = copyWords(source, start, end, view, at + 5);
    }
  }
  view.setInt32(first, hash, true);
  view.setInt32(first + 4, ((at - first) << 2) | kind, true);
  out.length = at;
  return (at - first) | 0;
}

/** Adds the packed row at `from` in the batch's own buffer. */
export function unpackRow(batch: Batch, from: number): void {
  const firstCell = batch.openRow(0);
  const { cells } = batch;
  const { bytes, view } = batch.data;
  let at = (from + Packed.HeaderBytes) | 0;
  for (let cell = firstCell, last = firstCell + batch.width; cell < last; cell++) {
    let size = bytes[at++]!;
    let length = size;
    if (size === Packed.Null) {
      size = Size.Null;
      length = 0;
    } else if (size === Packed.Other) {
      size = view.getInt32(at, true);
      length = size < 0 ? Size.Special - size : size;
      at += 4;
    }
    cells[cell << 1] = at;
    cells[(cell << 1) | 1] = size;
    at = (at + length) | 0;
  }
  batch.rowCount++;
}
