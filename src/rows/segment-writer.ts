import { ok, okAsync, ResultAsync } from 'neverthrow';
import { ByteBuffer } from '../base/byte-buffer.js';
import { TRANSFER_BYTES } from '../base/chunks.js';
import { type Outcome, steps } from '../base/results.js';
import { AvroRowEncoder } from '../formats/stored-rows/encode-row.js';
import { endOfRow, orderAt } from '../formats/stored-rows/envelope.js';
import type { Batch } from '../model/batch.js';
import type { RowFile } from '../store/kept-rows.js';
import type { Storage } from '../store/stored-file.js';
import { RowFileWriter } from './row-file-writer.js';
import type { RowPlan } from './row-plan.js';

/** A lookup reads one block, so blocks are small: on average up to this size, or else one row. */
export const BLOCK_BYTES = 2048;
/** Enough rows to tell how dense they lie. */
const LEAST_ROWS = 16;
const MOST_HELD_BYTES = 32 * 1024 * 1024;

/** Where one task puts its rows. It is plain JSON. */
export interface RowTarget {
  /** What the paths of its files start with. */
  readonly stem: string;
  /** The number of the run. */
  readonly sequence: number;
}

/** Streams rows, which come in ascending `order`, into row files. */
export class SegmentWriter {
  private readonly encoder: AvroRowEncoder;
  private readonly rows = new ByteBuffer();
  /** Every file that is full. The last may still be on its way to the disk. */
  private readonly closed: Outcome<RowFile>[] = [];
  private open: RowFileWriter | undefined = undefined;

  constructor(
    private readonly storage: Storage,
    private readonly plan: RowPlan,
    private readonly target: RowTarget,
  ) {
    const isKey = plan.table.columns.map((_, column) => plan.keys.has(column));
    this.encoder = new AvroRowEncoder(plan.table, (column) => isKey[column]!, this.rows);
  }

  /** Of the rows that have not been written yet. */
  get heldBytes(): number {
    return this.rows.length;
  }

  add(
    batch: Batch,
    row: number,
    order: number,
    isDeleted: boolean,
    sequence = this.target.sequence,
  ): void {
    this.encoder.append(batch, row, order, sequence, isDeleted);
  }

  /** Adds a row, envelope and all, that was stored under this same schema. */
  addStored(data: ByteBuffer, start: number): void {
    this.rows.appendSpan(data.view, start, endOfRow(data.view, start));
  }

  /** Wait for it before adding more. */
  flush(): Outcome<void> {
    return this.rows.length < TRANSFER_BYTES ? okAsync() : this.drain(false);
  }

  finish(): Outcome<RowFile[]> {
    return this.drain(true).andThen(() => {
      this.close();
      return ResultAsync.combine(this.closed);
    });
  }

  /** Removes all that this writer wrote. */
  async abort(): Promise<void> {
    await this.open?.abort();
    await Promise.all(this.closed);
    for (let number = 0; number < this.closed.length; number++) {
      await this.storage.files.remove(`${this.stemOf(number)}.avro`);
      await this.storage.files.remove(`${this.stemOf(number)}.index`);
    }
  }

  private stemOf(number: number): string {
    return `${this.target.stem}-${number}`;
  }

  private close(): void {
    if (this.open) this.closed.push(this.open.finish());
    this.open = undefined;
  }

  private drain(isLast: boolean): Outcome<void> {
    const { rows, storage, plan, closed } = this;
    return steps(this, async function* () {
      let at = 0;
      while (at < rows.length) {
        if (this.open === undefined) {
          const layout = this.layOut(at, isLast);
          if (layout === undefined) break;
          const stem = this.stemOf(closed.length);
          this.open = yield* RowFileWriter.open(storage, stem, plan.table, layout);
        }
        at = yield* this.open.write(rows, at, isLast);
        if (!this.open.isFull) break;
        this.close();
      }
      rows.bytes.copyWithin(0, at, rows.length);
      rows.length -= at;
      return ok();
    });
  }

  /** Sizes a file's slots by its first rows. Hashes are even, so the rest will lie as densely. */
  private layOut(start: number, isLast: boolean): Pick<RowFile, 'from' | 'shift'> | undefined {
    const { view, length } = this.rows;
    const from = orderAt(view, start);
    let last = from;
    let count = 0;
    for (let at = start; at < length; at = endOfRow(view, at), count++) last = orderAt(view, at);
    if (!isLast && count < LEAST_ROWS && length - start < MOST_HELD_BYTES) return undefined;
    const blocks = Math.min(count, (length - start) / BLOCK_BYTES);
    const shift = Math.floor(Math.log2((last + 1 - from) / blocks));
    return { from, shift: Math.max(0, Math.min(shift, 31)) };
  }
}
