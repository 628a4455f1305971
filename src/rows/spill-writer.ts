import { ok, okAsync } from 'neverthrow';
import { ByteBuffer } from '../base/byte-buffer.js';
import { TRANSFER_BYTES } from '../base/chunks.js';
import { type Outcome, steps } from '../base/results.js';
import { type Kind, packedLength, packRow } from '../dedupe/packed-rows.js';
import { Versions } from '../dedupe/versions.js';
import type { Batch } from '../model/batch.js';
import type { FileStore, FileWriter } from '../ports/file-store.js';
import type { RowPlan } from './row-plan.js';
import { hashesPerBucket, OFFSET_BYTES, type Spill, type SpillTarget } from './spill.js';

/** A pile has at least this much in each bucket, on average, which is what a merge reads from it at a time. */
const BYTES_PER_BUCKET = 12 * 1024;
const PILE_BYTES = 4 * 1024 * 1024;
/** On a remote store each read of a pile is a request, so there have to be few piles. */
const REMOTE_PILE_BYTES = 32 * 1024 * 1024;
/** A bucket with this many times its share has a key that repeats, and is thinned out so that none can fill a merge's memory. */
const MOST_SHARES = 3;

/** Sorts a task's rows into buckets by hash, and writes them to a spill a pile at a time. */
export class SpillWriter {
  private readonly buckets: (ByteBuffer | undefined)[];
  private readonly shift: number;
  private readonly bytesPerBucket: number;
  private readonly versions: Versions;
  private readonly out = new ByteBuffer();
  private readonly offsets: DataView;
  private readonly piles: { start: number; end: number }[] = [];
  private writer: FileWriter | undefined = undefined;
  private held = 0;
  private written = 0;
  private rows = 0;

  constructor(
    private readonly files: FileStore,
    private readonly plan: RowPlan,
    private readonly target: SpillTarget,
  ) {
    this.buckets = Array.from({ length: target.buckets }, () => undefined);
    this.offsets = new DataView(new ArrayBuffer((target.buckets + 1) * OFFSET_BYTES));
    this.shift = Math.log2(hashesPerBucket(target)) | 0;
    const pileBytes = files.isRemote ? REMOTE_PILE_BYTES : PILE_BYTES;
    this.bytesPerBucket = Math.max(pileBytes / target.buckets, BYTES_PER_BUCKET);
    this.versions = new Versions(plan.table, plan.keys);
  }

  add(batch: Batch, row: number, kind: Kind): void {
    const hash = this.plan.keys.hash(batch, row);
    const bucket = (this.buckets[hash >> this.shift] ??= new ByteBuffer());
    this.held += packRow(batch, row, hash, kind, bucket);
    this.rows++;
  }

  /** Wait for it before adding more. */
  flush(): Outcome<void> {
    return this.held >= this.buckets.length * this.bytesPerBucket ? this.writePile() : okAsync();
  }

  /** Gives no spill if there were no rows. */
  finish(): Outcome<Spill[]> {
    const { piles, target } = this;
    return this.writePile()
      .andThen(() => this.writer?.finish() ?? ok())
      .map(() => (this.writer ? [{ ...target, piles, rows: this.rows, bytes: this.written }] : []));
  }

  async abort(): Promise<void> {
    await this.writer?.abort();
  }

  private writePile(): Outcome<void> {
    const { buckets, out, files, target } = this;
    if (this.held === 0) return okAsync();
    return steps(this, async function* () {
      const writer = (this.writer ??= yield* files.openWriter(target.path, { isScratch: true }));
      const { offsets } = this;
      let length = 0;
      for (let next = 0; next < buckets.length; length += out.length) {
        next = this.gather(next, length);
        yield* writer.write(out.filled());
      }
      length -= offsets.byteLength;
      this.piles.push({ start: this.written, end: this.written + length });
      this.written += length + offsets.byteLength;
      this.held = 0;
      return ok();
    });
  }

  /** Fills `out` with buckets from `first` on, and returns the next. The offsets follow the last. */
  private gather(first: number, position: number): number {
    const { buckets, offsets, out } = this;
    let next = first;
    for (out.length = 0; next < buckets.length && out.length < TRANSFER_BYTES;) {
      this.empty(next++);
      offsets.setUint32(next * OFFSET_BYTES, position + out.length, true);
    }
    if (next === buckets.length) out.append(new Uint8Array(offsets.buffer));
    return next;
  }

  /** Moves a bucket's rows to `out`. */
  private empty(number: number): void {
    const bucket = this.buckets[number];
    if (bucket === undefined) return;
    if (bucket.length > MOST_SHARES * this.bytesPerBucket) {
      this.thinOut(bucket);
      this.buckets[number] = undefined;
    } else {
      this.out.append(bucket.filled());
      bucket.length = 0;
    }
  }

  private thinOut(bucket: ByteBuffer): void {
    const { versions, out } = this;
    versions.clear();
    versions.data.append(bucket.filled());
    versions.addPacked(0);
    versions.sort();
    this.rows -= versions.count;
    const { bytes, view } = versions.data;
    for (let first = 0; first < versions.count;) {
      for (const version of versions.contenders(first, (first = versions.endOfHash(first)))) {
        const start = versions.start(version);
        out.append(bytes.subarray(start, start + packedLength(view, start)));
        this.rows++;
      }
    }
  }
}
