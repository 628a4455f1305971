import type { ByteBuffer } from '../../base/byte-buffer.js';
import type { Batch } from '../../model/batch.js';
import type { Table } from '../../model/table.js';
import { STANDARD_SPELLING } from '../../model/values/spelling.js';
import { inBranch } from '../../model/values/union.js';
import { Cursor } from '../avro/cursor.js';
import { storedColumn, type StoredColumn, Wire } from './stored-columns.js';

/** Turns what `AvroRowEncoder` wrote back into cells. The rows lie in the buffer of their batch. */
export class AvroRowDecoder {
  private readonly columns: readonly StoredColumn[];
  private readonly cursor: Cursor;

  constructor(table: Table, data: ByteBuffer) {
    this.columns = table.columns.map(storedColumn);
    this.cursor = new Cursor(data);
  }

  decode(batch: Batch, start: number, end: number): void {
    const { columns, cursor } = this;
    const { data } = batch;
    cursor.reset(start, end);
    for (let index = 0, cell = batch.openRow(0); index < columns.length; index++, cell++) {
      const column = columns[index]!;
      const { wire } = column;
      if (wire === Wire.Null || (column.isOptional && data.bytes[cursor.at++] === 0))
        batch.setNull(cell);
      else if (wire === Wire.Text) this.setText(batch, cell);
      else if (wire === Wire.Branch) this.setBranch(batch, cell, column);
      else this.setValue(batch, cell, column);
    }
    batch.rowCount++;
  }

  private setText(batch: Batch, cell: number): void {
    const { cursor } = this;
    batch.setScanned(cell, cursor.skip(cursor.long() as number), cursor.at);
  }

  private setBranch(batch: Batch, cell: number, { type }: StoredColumn): void {
    batch.setText(cell, type, inBranch(Number(this.cursor.long()), this.cursor.text()));
  }

  private setValue(batch: Batch, cell: number, { form, type }: StoredColumn): void {
    const value = this.cursor.scalar(form, 0);
    if (type.quickSetter?.(batch, cell, value)) return;
    const canonical = type.fromValue(value, STANDARD_SPELLING, 0);
    // Only the blanks of a tombstone can be refused.
    if (typeof canonical === 'string') batch.setText(cell, type, canonical);
    else batch.setNull(cell);
  }
}
