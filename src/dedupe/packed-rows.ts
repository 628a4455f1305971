import type { ByteBuffer } from '../base/byte-buffer.js';
import { type Batch, Size } from '../model/batch.js';

// Rows on their way from a reader to a merge. A packed row is its hash, its length and kind, a mark for
// each cell, and the cells' text, so unpacking it only points a batch's cells at it. Cells that lay
// close together in their source are copied as one span, with the separators between them.

export const enum Kind {
  Put,
  Delete,
  /** The key of a quarantined row, which must not count as missing. */
  Present,
}

const enum Header {
  Bytes = 8,
}

/** A plain cell's mark is its length, above two bits for the gap before it. */
const enum Mark {
  WidestGap = 3,
  Longest = 62,
  Null = 254,
  /** The cell's `Size` stands before its text, in four bytes. */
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

function appendOther(batch: Batch, cell: number, out: ByteBuffer): void {
  out.reserve(4);
  out.view.setInt32(out.length, batch.size(cell), true);
  out.length += 4;
  out.appendSpan(batch.data.view, batch.start(cell), batch.end(cell));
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
  const first = out.length;
  let mark = (first + Header.Bytes) | 0;
  out.reserve(Header.Bytes + width);
  out.length = (mark + width) | 0;
  for (let cell = Math.imul(row, width), last = (cell + width) | 0; cell < last;) {
    const { bytes } = out;
    const start = cells[cell << 1]!;
    let end = start;
    let size = 0;
    for (; cell < last; cell = (cell + 1) | 0, mark = (mark + 1) | 0) {
      size = cells[(cell << 1) | 1]!;
      const gap = (cells[cell << 1]! - end) | 0;
      if (size >>> 0 <= Mark.Longest && gap >>> 0 <= Mark.WidestGap) {
        bytes[mark] = (size << 2) | gap;
        end = (end + gap + size) | 0;
      } else if (size === Size.Null) {
        bytes[mark] = Mark.Null;
      } else {
        break;
      }
    }
    out.appendSpan(batch.data.view, start, end);
    if (cell < last && size >>> 0 > Mark.Longest) {
      out.bytes[mark++] = Mark.Other;
      appendOther(batch, cell++, out);
    }
  }
  const { view } = out;
  const length = (out.length - first) | 0;
  view.setInt32(first, hash, true);
  view.setInt32(first + 4, (length << 2) | kind, true);
  return length;
}

/** Adds the packed row at `from` in the batch's own buffer. */
export function unpackRow(batch: Batch, from: number): void {
  let to = batch.openRow(0) << 1;
  const { cells } = batch;
  const { bytes, view } = batch.data;
  const text = (from + Header.Bytes + batch.width) | 0;
  for (let place = (from + Header.Bytes) | 0, at = text; place < text; place = (place + 1) | 0) {
    const mark = bytes[place]!;
    let size = mark >> 2;
    let length = size;
    if (mark < Mark.Null) {
      at = (at + (mark & Mark.WidestGap)) | 0;
    } else if (mark === Mark.Null) {
      size = Size.Null;
      length = 0;
    } else {
      size = view.getInt32(at, true);
      length = size < 0 ? (Size.Special - size) | 0 : size;
      at = (at + 4) | 0;
    }
    cells[to] = at;
    cells[to | 1] = size;
    to = (to + 2) | 0;
    at = (at + length) | 0;
  }
  batch.rowCount++;
}
