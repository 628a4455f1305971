import { okAsync } from 'neverthrow';
import type { ByteBuffer } from '../base/byte-buffer.js';
import type { Outcome } from '../base/results.js';
import type { FileStore } from '../ports/file-store.js';
import { HASHES_PER_BUCKET, OFFSET_BYTES, type Spill } from './spill.js';

/** Reads the rows of a spill whose hashes lie from `from` up to `to`, some buckets at a time. */
export class SpillReader {
  /** For each pile, where these buckets start, and where the last ends. */
  private offsets: DataView | undefined;
  private readonly firstBucket: number;
  private readonly pileBytes: number;

  constructor(
    private readonly files: FileStore,
    private readonly spill: Spill,
    from: number,
    to: number,
  ) {
    this.firstBucket = from / HASHES_PER_BUCKET;
    this.pileBytes = ((to - from) / HASHES_PER_BUCKET + 1) * OFFSET_BYTES;
  }

  /** Appends packed rows to `data`, pile by pile. */
  read(from: number, to: number, data: ByteBuffer): Outcome<void> {
    const { path, piles } = this.spill;
    return this.readOffsets().andThen((offsets) => {
      const [first, last] = [from, to].map(
        (hash) => (hash / HASHES_PER_BUCKET - this.firstBucket) * OFFSET_BYTES,
      ) as [number, number];
      const ranges: number[] = [];
      let length = 0;
      piles.forEach((pile, index) => {
        const start = offsets.getUint32(index * this.pileBytes + first, true);
        const end = offsets.getUint32(index * this.pileBytes + last, true);
        if (end > start) ranges.push(pile.start + start, pile.start + end);
        length += end - start;
      });
      data.reserve(length);
      return this.files
        .readRanges(path, ranges, data.bytes.subarray(data.length))
        .map(() => void (data.length += length));
    });
  }

  private readOffsets(): Outcome<DataView> {
    if (this.offsets) return okAsync(this.offsets);
    const { path, piles } = this.spill;
    const bytes = new Uint8Array(piles.length * this.pileBytes);
    const ranges = piles.flatMap(({ end }) => {
      const start = end + this.firstBucket * OFFSET_BYTES;
      return [start, start + this.pileBytes];
    });
    return this.files
      .readRanges(path, ranges, bytes)
      .map(() => (this.offsets = new DataView(bytes.buffer)));
  }
}
