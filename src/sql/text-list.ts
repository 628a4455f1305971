import { ByteBuffer } from '../base/byte-buffer.js';
import { copyWords, toText } from '../base/bytes.js';
import { Piece } from '../base/piece.js';
import { type Batch, Size } from '../model/batch.js';
import { isCopiedAsIs, sqlValueOf } from './sql-values.js';
import type { SqlColumn } from './table-plan.js';

const NULL = new Piece(',null');
const OPEN = new Piece(',"');

/** Gathers one column's values as a JSON list of texts, with bytes in hex. */
export class TextList {
  private readonly out = new ByteBuffer();
  private readonly close: Piece;
  private readonly isCopied: boolean;
  private readonly convert: (canonical: string) => string | Uint8Array;

  constructor(private readonly column: SqlColumn) {
    this.close = new Piece(`${column.valueType.suffix ?? ''}"`);
    this.isCopied = isCopiedAsIs(column.valueType);
    this.convert = sqlValueOf(column.valueType);
  }

  /** Gives the bytes that it now holds. */
  add(batch: Batch): number {
    const { out, close, isCopied } = this;
    const { index } = this.column;
    for (let row = 0; row < batch.rowCount; row++) {
      const cell = row * batch.width + index;
      const size = batch.size(cell);
      if (size === Size.Null) {
        NULL.appendTo(out);
      } else if (size >= 0 && isCopied) {
        const start = batch.start(cell);
        out.reserve(OPEN.length + size + close.length);
        const end = copyWords(
          batch.data.view,
          start,
          start + size,
          out.view,
          OPEN.put(out.view, out.length),
        );
        out.length = close.put(out.view, end);
      } else {
        const value = this.convert(batch.text(row, index)!);
        out.appendText(`,${JSON.stringify(typeof value === 'string' ? value : value.toHex())}`);
      }
    }
    return out.length;
  }

  take(): string {
    const list = `[${toText(this.out.filled().subarray(1))}]`;
    this.out.length = 0;
    return list;
  }
}
