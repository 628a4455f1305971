import { okAsync } from 'neverthrow';
import type { ByteBuffer } from '../base/byte-buffer.js';
import type { Outcome } from '../base/results.js';
import type { FileStore } from '../ports/file-store.js';
import { hashesPerBucket, OFFSET_BYTES, type Spill } from './spill.js';

/** Reads the part of a spill that has the hashes from `from` up to `to`, some buckets at a time. */
export class SpillReader {
  /** For each pile, where these buckets start, and where the last ends. */
  private offsets: DataView | undefined;
  private readonly firstBucket: number;
  private readonly bytesPerPile: number;

  constructor(
    private readonly files: FileStore,
    private readonly spill: Spill,
    from: number,
    to: number,
  ) {
    const [first, end] = this.bucketsOf(from, to);
    this.firstBucket = first;
    this.bytesPerPile = (end - first + 1) * OFFSET_BYTES;
  }

  /** Appends the whole buckets that have these hashes to `data`, pile by pile. */
  read(from: number, to: number, data: ByteBuffer): Outcome<void> {
    const { path, piles } = this.spill;
    const [first, last] = this.bucketsOf(from, to);
    return this.readOffsets().andThen((offsets) => {
      const offsetOf = (pile: number, bucket: number): number =>
        offsets.getUint32(
          pile * this.bytesPerPile + (bucket - this.firstBucket) * OFFSET_BYTES,
          true,
        );
      const ranges: number[] = [];
      let length = 0;
      piles.forEach((pile, index) => {
        const start = offsetOf(index, first);
        const end = offsetOf(index, last);
        if (end > start) ranges.push(pile.start + start, pile.start + end);
        length += end - start;
      });
      data.reserve(length);
      return this.files
        .readRanges(path, ranges, data.bytes.subarray(data.length))
        .map(() => void (data.length += length));
    });
  }

  private bucketsOf(from: number, to: number): [first: number, end: number] {
    const size = hashesPerBucket(this.spill);
    return [Math.floor(from / size), Math.ceil(to / size)];
  }

  private readOffsets(): Outcome<DataView> {
    if (this.offsets) return okAsync(this.offsets);
    const { path, piles } = this.spill;
    const bytes = new Uint8Array(piles.length * this.bytesPerPile);
    const ranges = piles.flatMap(({ end }) => {
      const start = end + this.firstBucket * OFFSET_BYTES;
      return [start, start + this.bytesPerPile];
    });
    return this.files
      .readRanges(path, ranges, bytes)
      .map(() => (this.offsets = new DataView(bytes.buffer)));
  }
}
