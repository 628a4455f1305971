import { ByteBuffer, grown } from '../base/byte-buffer.js';
import { repeatedByte, Byte, skipPlainText } from '../base/bytes.js';
import { type ErrorLocation, LakeError } from '../base/errors.js';
import type { Table } from './table.js';
import { type Refusal, type ValueType } from './values/value-type.js';

/** What a writer has to know about a cell before it copies the bytes. */
export const enum Mark {
  Null = 0,
  /** Text with nothing to escape between quotes, or a number in plain digits. */
  Plain = 1,
  /** Anything else: it may need escaping, or have an exponent, or be NaN or infinite. */
  Special = 2,
}

const QUOTES = repeatedByte(Byte.Quote);
const NOT_PLAIN_DIGITS = /[eN]/;

/**
 * Rows of a table, as every reader gives them and every writer takes them. Each cell is a span of
 * `data` that holds a checked value in its canonical text. The span usually lies in the source's
 * own bytes; a value that had to be respelled is appended after them.
 *
 * Cells are numbered `row * width + column`. A reader reuses its batch, so a batch is valid only
 * until that reader's next call.
 */
export class Batch {
  readonly data = new ByteBuffer();
  readonly width: number;
  rowCount = 0;
  /** The start and the end of each cell. */
  spans = new Int32Array(0);
  marks = new Uint8Array(0);
  /** Where each row stood in its source. */
  positions = new Float64Array(0);
  positionUnit: 'line' | 'record' = 'record';

  constructor(readonly table: Table) {
    this.width = table.columns.length;
  }

  clear(): void {
    this.rowCount = 0;
    this.data.length = 0;
  }

  /** Makes room for one more row and a spare cell after it, and returns its first cell. */
  openRow(position: number): number {
    const row = this.rowCount;
    if (row === this.positions.length) {
      this.positions = grown(this.positions, 16);
      const cells = this.positions.length * this.width + 1;
      this.marks = grown(this.marks, cells);
      this.spans = grown(this.spans, cells * 2);
    }
    this.positions[row] = position;
    return row * this.width;
  }

  setPlain(cell: number, start: number, end: number): void {
    this.set(cell, start, end, Mark.Plain);
  }

  set(cell: number, start: number, end: number, mark: Mark): void {
    const { spans } = this;
    spans[cell * 2] = start;
    spans[cell * 2 + 1] = end;
    this.marks[cell] = mark;
  }

  /** Appends canonical text of the given type, and sets the cell to it. */
  setText(cell: number, type: ValueType, canonical: string): void {
    const { data } = this;
    const start = data.length;
    data.appendText(canonical);
    data.bytes[data.length] = 0;
    const isPlain =
      type.kind === 'double' || type.kind === 'float'
        ? !NOT_PLAIN_DIGITS.test(canonical)
        : skipPlainText(data.view, start, QUOTES) === data.length;
    this.set(cell, start, data.length, isPlain ? Mark.Plain : Mark.Special);
  }

  /** The canonical text of a cell, or null. */
  text(row: number, column: number): string | null {
    const cell = row * this.width + column;
    if (this.marks[cell] === Mark.Null) return null;
    return this.data.text(this.spans[cell * 2]!, this.spans[cell * 2 + 1]!);
  }

  locate(row: number): ErrorLocation {
    return { [this.positionUnit]: this.positions[row]! };
  }
}

/** The error for a value that its column refused. The reader adds the line. */
export function badCell(refusal: Refusal, column: string, value?: string, advice = ''): LakeError {
  const location = { column: column + refusal.path, value };
  return new LakeError(refusal.code, refusal.reason + advice, { location });
}
