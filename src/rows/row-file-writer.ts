import { ResultAsync } from 'neverthrow';
import { ByteBuffer } from '../base/byte-buffer.js';
import { finishing, type Outcome } from '../base/results.js';
import { SYNC_BYTES } from '../formats/avro/container-header.js';
import { containerHeader } from '../formats/stored-rows/container.js';
import { endOfRow, orderAt } from '../formats/stored-rows/envelope.js';
import { containerSchema } from '../formats/stored-rows/stored-columns.js';
import { appendInt } from '../formats/stored-rows/varints.js';
import type { Table } from '../model/table.js';
import type { RowFile } from '../store/kept-rows.js';
import { type Storage, StoredFileWriter, streamFile } from '../store/stored-file.js';
import { BlockIndex, slotOf } from './block-index.js';

const MOST_BYTES = 128 * 1024 * 1024;
const MOST_SLOTS = 1024 * 1024;

/** Writes one Avro container, with a block for each slot that has rows, and then its index. */
export class RowFileWriter {
  /** Whether the next row has to go into another file. */
  isFull = false;
  private readonly sync = crypto.getRandomValues(new Uint8Array(SYNC_BYTES));
  private readonly blocks = new ByteBuffer();

  private readonly index: BlockIndex;
  private count = 0;
  private to = 0;

  private constructor(
    private readonly storage: Storage,
    private readonly stem: string,
    private readonly writer: StoredFileWriter,
    table: Table,
    private readonly layout: Pick<RowFile, 'from' | 'shift'>,
  ) {
    const header = containerHeader(containerSchema(table), this.sync);
    this.blocks.append(header);
    this.index = new BlockIndex(storage.codec, header);
  }

  /** `stem` is the path without an extension. */
  static open(
    storage: Storage,
    stem: string,
    table: Table,
    layout: Pick<RowFile, 'from' | 'shift'>,
  ): Outcome<RowFileWriter> {
    return StoredFileWriter.open(storage, `${stem}.avro`).map(
      (writer) => new RowFileWriter(storage, stem, writer, table, layout),
    );
  }

  /** Writes the rows of each slot that is complete, and gives where the rest start. */
  write(rows: ByteBuffer, start: number, isLast: boolean): Outcome<number> {
    const { blocks } = this;
    let at = start;
    for (let next = 0; at < rows.length && next >= 0; at = Math.max(at, next))
      next = this.addBlock(rows, at, isLast);
    return this.writer.write(blocks.filled()).map(() => ((blocks.length = 0), at));
  }

  finish(): Outcome<RowFile> {
    const { storage, stem, writer, count, to } = this;
    const finished = ResultAsync.combine([
      writer.finish(),
      streamFile(storage, `${stem}.index`, (write) => write(this.index.entries.filled())),
    ]);
    return finishing(
      () => finished.map(([rows, index]) => ({ rows, index, ...this.layout, to, count })),
      () => writer.abort(),
    );
  }

  abort(): Promise<void> {
    return this.writer.abort();
  }

  /** Returns where the next slot's rows start, or -1 if it added nothing. */
  private addBlock({ bytes, view, length }: ByteBuffer, start: number, isLast: boolean): number {
    const { blocks, index } = this;
    const { shift } = this.layout;
    let last = orderAt(view, start);
    const slot = slotOf(this.layout, last);
    this.isFull = slot >= MOST_SLOTS || index.end >= MOST_BYTES;
    let count = 1;
    let end = endOfRow(view, start);
    for (; end < length && (orderAt(view, end) ^ last) >>> shift === 0; count++) {
      last = orderAt(view, end);
      end = endOfRow(view, end);
    }
    if (this.isFull || (end === length && !isLast)) return -1;

    const blockStart = blocks.length;
    appendInt(blocks, count);
    appendInt(blocks, end - start);
    blocks.append(bytes.subarray(start, end));
    blocks.append(this.sync);
    index.add(slot, blocks.bytes.subarray(blockStart, blocks.length));
    this.count += count;
    this.to = last + 1;
    return end;
  }
}
