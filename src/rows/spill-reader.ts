import { okAsync } from 'neverthrow';
import type { ByteBuffer } from '../base/byte-buffer.js';
import { atOnce, type Outcome } from '../base/results.js';
import { sumOf } from '../base/sum-of.js';
import type { FileStore } from '../ports/file-store.js';
import { hashesPerBucket, OFFSET_BYTES, type Spill } from './spill.js';

const SPILLS_AT_ONCE = 8;

interface Located {
  readonly path: string;
  readonly ranges: readonly number[];
  readonly length: number;
}

/** Finds the part of a spill that has the hashes from `from` up to `to`, some buckets at a time. */
class SpillIndex {
  /** For each pile, where these buckets start, and where the last ends. */
  private offsets: DataView | undefined = undefined;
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

  /** Where the whole buckets that have these hashes lie, pile by pile. */
  locate(from: number, to: number): Outcome<Located> {
    const { path, piles } = this.spill;
    const [first, last] = this.bucketsOf(from, to);
    return this.readOffsets().map((offsets) => {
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
      return { path, ranges, length };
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

/** Reads the rows that all of a run's spills have in a span of hashes. */
export class SpillReader {
  private readonly indexes: readonly SpillIndex[];

  constructor(
    private readonly files: FileStore,
    spills: readonly Spill[],
    { from, to }: { readonly from: number; readonly to: number },
  ) {
    this.indexes = spills.map((spill) => new SpillIndex(files, spill, from, to));
  }

  /** Appends the whole buckets that have these hashes to `data`, in their order of arrival. */
  read(from: number, to: number, data: ByteBuffer): Outcome<unknown> {
    const { files } = this;
    const lanes = files.isRemote ? SPILLS_AT_ONCE : 1;
    return atOnce(this.indexes, (index) => index.locate(from, to), lanes).andThen((found) => {
      data.reserve(sumOf(found, ({ length }) => length));
      const places = found.map(({ length }) =>
        data.bytes.subarray(data.length, (data.length += length)),
      );
      return atOnce(
        found,
        ({ path, ranges }, at) => files.readRanges(path, ranges, places[at]!),
        lanes,
      );
    });
  }
}
