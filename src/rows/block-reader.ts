import { err, ok, okAsync } from 'neverthrow';
import { ByteBuffer } from '../base/byte-buffer.js';
import type { Outcome } from '../base/results.js';
import { damaged } from '../store/documents.js';
import type { RowFile } from '../store/kept-rows.js';
import type { Storage } from '../store/stored-file.js';
import { blockChecksum, INDEX_ENTRY_BYTES, rebuildIndex } from './block-index.js';

/** Reading this much more of an index costs less than another call. */
const GAP_BYTES = 8 * 1024;

/** Adds a range to a list of starts and ends, or extends the last if that ends within `gap`. Gives the bytes added. */
function addRange(ranges: number[], start: number, end: number, gap: number): number {
  const last = ranges.length - 1;
  if (last < 0 || start - ranges[last]! > gap) {
    ranges.push(start, end);
    return end - start;
  }
  const added = end - ranges[last]!;
  ranges[last] = end;
  return added;
}

/** Reads single blocks of row files, and checks each. */
export class BlockReader {
  private readonly entries = new ByteBuffer();

  constructor(private readonly storage: Storage) {}

  /** Appends the blocks of some slots, which are in order, to `data`. */
  read(file: RowFile, slots: readonly number[], data: ByteBuffer): Outcome<void> {
    if (slots.length === 0) return okAsync();
    const attempt = (): Outcome<void> =>
      this.readEntries(file, slots).andThen((places) => this.readBlocks(file, slots, places, data));
    return attempt().orElse((error) =>
      error.code === 'corrupt' || error.code === 'not-found'
        ? rebuildIndex(this.storage, file).andThen(attempt)
        : err(error),
    );
  }

  /** Gives where in `entries` the entry before each slot's own lies. */
  private readEntries({ index }: RowFile, slots: readonly number[]): Outcome<number[]> {
    const { entries } = this;
    const ranges: number[] = [];
    let length = 0;
    const places = slots.map((slot) => {
      const start = slot * INDEX_ENTRY_BYTES;
      length += addRange(ranges, start, start + 2 * INDEX_ENTRY_BYTES, GAP_BYTES);
      return length - 2 * INDEX_ENTRY_BYTES;
    });
    entries.reserve(length);
    return this.storage.files.readRanges(index.path, ranges, entries.bytes).map(() => places);
  }

  private readBlocks(
    { rows, index }: RowFile,
    slots: readonly number[],
    places: readonly number[],
    data: ByteBuffer,
  ): Outcome<void> {
    const { files, codec } = this.storage;
    const { view } = this.entries;
    const startAt = (place: number): number => view.getUint32(place, true);
    const endAt = (place: number): number => startAt(place + INDEX_ENTRY_BYTES);
    const ranges: number[] = [];
    let length = 0;
    let reached = 0;
    for (const place of places) {
      const start = startAt(place);
      if (start < reached || (reached = endAt(place)) < start || reached > rows.bytes)
        return okAsync().andThen(() => damaged(index.path, 'its entries are out of order.'));
      if (reached > start) length += addRange(ranges, start, reached, 0);
    }
    data.reserve(length);
    return files.readRanges(rows.path, ranges, data.bytes.subarray(data.length)).andThen(() => {
      let at = data.length;
      for (let next = 0; next < places.length; next++) {
        const place = places[next]!;
        const block = data.bytes.subarray(at, (at += endAt(place) - startAt(place)));
        if (blockChecksum(codec, slots[next]!, block) !== startAt(place + INDEX_ENTRY_BYTES + 4))
          return damaged(rows.path, 'a block fails its checksum.');
      }
      data.length = at;
      return ok();
    });
  }
}
