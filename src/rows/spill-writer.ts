import { ok, okAsync } from 'neverthrow';
import { ByteBuffer } from '../base/byte-buffer.js';
import { copyWords } from '../base/bytes.js';
import { CHUNK_BYTES } from '../base/chunks.js';
import { type Outcome, steps } from '../base/results.js';
import { type Kind, packedLength, packRow } from '../dedupe/packed-rows.js';
import { ARRIVING, Versions } from '../dedupe/versions.js';
import type { Batch } from '../model/batch.js';
import type { FileStore, FileWriter } from '../ports/file-store.js';
import type { RowPlan } from './row-plan.js';
import { BUCKETS, HASHES_PER_BUCKET, OFFSET_BYTES, type Spill, type SpillTarget } from './spill.js';

/** A key with more versions than this in a pile is thinned out, so that none can fill a merge's memory. */
const MOST_VERSIONS = 4;
const MOST_CELLS = 2 * 1024 * 1024;

/** Sorts a task's rows by hash, a pile at a time, into a spill. */
export class SpillWriter {
  private readonly versions: Versions;
  private readonly out = new ByteBuffer(CHUNK_BYTES);
  private readonly offsets = new ByteBuffer((BUCKETS + 1) * OFFSET_BYTES);
  private readonly piles: { start: number; end: number }[] = [];
  private writer: FileWriter | undefined;
  private written = 0;
  private pileLength = 0;
  private rows = 0;

  constructor(
    private readonly files: FileStore,
    private readonly plan: RowPlan,
    private readonly target: SpillTarget,
  ) {
    this.versions = new Versions(plan.table, plan.keys);
  }

  add(batch: Batch, row: number, kind: Kind): void {
    const { versions } = this;
    const hash = this.plan.keys.hash(batch, row);
    versions.add(hash, versions.data.length, ARRIVING, kind);
    packRow(batch, row, hash, kind, versions.data);
  }

  /** Wait for it before adding more. */
  flush(): Outcome<void> {
    const { data, count } = this.versions;
    const isFull =
      data.length >= this.target.pileBytes || count * this.plan.table.columns.length >= MOST_CELLS;
    return isFull ? this.writePile() : okAsync();
  }

  /** Gives no spill if there were no rows. */
  finish(): Outcome<Spill[]> {
    const { piles, target } = this;
    return this.writePile()
      .andThen(() => this.writer?.finish() ?? ok())
      .map(() =>
        this.writer ? [{ path: target.path, piles, rows: this.rows, bytes: this.written }] : [],
      );
  }

  async abort(): Promise<void> {
    await this.writer?.abort();
  }

  private writePile(): Outcome<void> {
    const { versions, out, offsets } = this;
    if (versions.count === 0) return okAsync();
    return steps(this, async function* () {
      const writer = (this.writer ??= yield* this.files.openWriter(this.target.path, {
        isScratch: true,
      }));
      versions.sort();
      this.pileLength = offsets.length = 0;
      for (let next = 0; next < versions.count; out.length = 0) {
        next = this.gather(next);
        yield* writer.write(out.filled());
      }
      this.passBuckets(BUCKETS);
      yield* writer.write(offsets.filled());
      this.piles.push({ start: this.written, end: this.written + this.pileLength });
      this.written += this.pileLength + offsets.length;
      versions.clear();
      return ok();
    });
  }

  /** Copies versions to `out` until that is full, and returns the next. */
  private gather(from: number): number {
    const { versions, out } = this;
    let first = from;
    while (first < versions.count && out.length < CHUNK_BYTES) {
      const end = versions.endOfHash(first);
      this.passBuckets((versions.hash(first) / HASHES_PER_BUCKET) | 0);
      if (end - first <= MOST_VERSIONS) while (first < end) this.copy(first++);
      else for (const version of versions.contenders(first, (first = end))) this.copy(version);
    }
    return first;
  }

  private passBuckets(last: number): void {
    const { offsets } = this;
    for (; offsets.length <= last * OFFSET_BYTES; offsets.length += OFFSET_BYTES)
      offsets.view.setUint32(offsets.length, this.pileLength, true);
  }

  private copy(version: number): void {
    const { versions, out } = this;
    const { view } = versions.data;
    const start = versions.start(version);
    const length = packedLength(view, start);
    out.reserve(length);
    out.length = copyWords(view, start, start + length, out.view, out.length);
    this.pileLength += length;
    this.rows++;
  }
}
