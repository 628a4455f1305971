import { ByteBuffer, grown } from '../base/byte-buffer.js';
import { Byte, repeatedByte, skipPlainText, startsWith, toBytes } from '../base/bytes.js';
import { type ErrorLocation, LakeError } from '../base/errors.js';
import type { Table } from './table.js';
import type { Refusal, ValueType } from './values/value-type.js';

/**
 * A cell's size says what kind it is too, so that a writer decides with one comparison.
 * From 0 up it is the length of a plain cell: text with nothing to escape between quotes, or a
 * number in plain digits. Below `Null` it is `Special` minus the length of any other.
 */
export const enum Size {
  Null = -1,
  Special = -2,
}

/** A row as its source had it. */
export interface Original {
  /** A row of CSV if there is a `header`, and else JSON. */
  readonly text: string;
  /** All of the CSV file before its first row. */
  readonly header?: string;
}

export interface RowOrigin {
  locate(row: number): ErrorLocation;
  original(row: number): Original;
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
  readonly width: number;
  rowCount = 0;
  /** The start and the `Size` of each cell. */
  cells = new Int32Array(0);
  /** Where each row stood in its source. */
  positions = new Float64Array(0);
  /** Set by whoever fills the batch. */
  origin: RowOrigin = {
    locate: (row) => ({ record: this.positions[row] }),
    original: () => ({ text: '' }),
  };

  constructor(
    readonly table: Table,
    readonly data = new ByteBuffer(),
  ) {
    this.width = table.columns.length;
  }

  /** @internal */
  clear(): void {
    this.rowCount = 0;
    this.data.length = 0;
  }

  /** Makes room for one more row and a spare cell after it, and returns its first cell. @internal */
  openRow(position: number): number {
    const row = this.rowCount;
    if (row === this.positions.length) this.grow();
    this.positions[row] = position;
    return row * this.width;
  }

  /** @internal */
  set(cell: number, start: number, size: number): void {
    const { cells } = this;
    cells[cell << 1] = start;
    cells[(cell << 1) | 1] = size;
  }

  /** @internal */
  setPlain(cell: number, start: number, end: number): void {
    this.set(cell, start, end - start);
  }

  /** @internal */
  setSpecial(cell: number, start: number, end: number): void {
    this.set(cell, start, Size.Special - (end - start));
  }

  /** @internal */
  setNull(cell: number): void {
    this.set(cell, 0, Size.Null);
  }

  /** Sets the cell to plain text just written after the data, up to `end`, unless that is -1. @internal */
  setAppended(cell: number, end: number): boolean {
    if (end < 0) return false;
    this.setPlain(cell, this.data.length, end);
    this.data.length = end;
    return true;
  }

  /** Appends canonical text of the given type, and sets the cell to it. @internal */
  setText(cell: number, type: ValueType, canonical: string): void {
    const { data } = this;
    const start = data.length;
    data.appendText(canonical);
    if (type.kind !== 'double' && type.kind !== 'float') this.setScanned(cell, start, data.length);
    else if (NOT_PLAIN_DIGITS.test(canonical)) this.setSpecial(cell, start, data.length);
    else this.setPlain(cell, start, data.length);
  }

  /** Sets the cell to text that may or may not be plain. @internal */
  setScanned(cell: number, start: number, end: number): void {
    const { bytes, view } = this.data;
    // Borrows the byte after the text as a stop for the scan.
    const borrowed = bytes[end]!;
    bytes[end] = 0;
    if (skipPlainText(view, start, QUOTES) === end) this.setPlain(cell, start, end);
    else this.setSpecial(cell, start, end);
    bytes[end] = borrowed;
  }

  /** Adds a copy of a row of another batch of the same table. @internal */
  appendRow(from: Batch, row: number, position: number): void {
    const { width } = this;
    const firstCell = this.openRow(position);
    for (let column = 0; column < width; column++)
      this.copyCell(firstCell + column, from, row * width + column);
    this.rowCount++;
  }

  /** Sets a cell to a copy of another batch's. @internal */
  copyCell(cell: number, from: Batch, source: number): void {
    const { data } = this;
    this.set(cell, data.length, from.size(source));
    if (from.isNull(source)) return;
    data.appendSpan(from.data.view, from.start(source), from.end(source));
  }

  /** Adds a row of a batch that has the same table and buffer. @internal */
  shareRow(from: Batch, row: number): void {
    const span = this.width << 1;
    const to = this.openRow(0) << 1;
    const { cells } = this;
    const source = from.cells;
    for (let index = 0; index < span; index++) cells[to + index] = source[row * span + index]!;
    this.rowCount++;
  }

  /** The rows after them move up, so `origin` no longer knows them. @internal */
  dropRows(rows: ReadonlySet<number>): void {
    const span = this.width << 1;
    let kept = 0;
    for (let row = 0; row < this.rowCount; row++)
      if (!rows.has(row)) this.cells.copyWithin(kept++ * span, row * span, (row + 1) * span);
    this.rowCount = kept;
  }

  size(cell: number): number {
    return this.cells[(cell << 1) | 1]!;
  }

  isNull(cell: number): boolean {
    return this.size(cell) === Size.Null;
  }

  start(cell: number): number {
    return this.cells[cell << 1]!;
  }

  /** The end of a cell that is not null. */
  end(cell: number): number {
    const size = this.size(cell);
    return this.start(cell) + (size < 0 ? Size.Special - size : size);
  }

  /** The canonical text of a cell, or null. */
  text(row: number, column: number): string | null {
    const cell = row * this.width + column;
    return this.isNull(cell) ? null : this.data.text(this.start(cell), this.end(cell));
  }

  private grow(): void {
    this.positions = grown(this.positions, 16);
    this.cells = grown(this.cells, (this.positions.length * this.width + 1) * 2);
  }
}

/** Tells whether a row's cell in a column has this canonical text. */
export function cellTest(column: number, text: string): (batch: Batch, row: number) => boolean {
  const wanted = toBytes(text);
  return (batch, row) => {
    const cell = row * batch.width + column;
    return (
      !batch.isNull(cell) &&
      batch.end(cell) - batch.start(cell) === wanted.length &&
      startsWith(batch.data.bytes, wanted, batch.start(cell))
    );
  };
}

/** The error for a value that its column refused. The reader adds the line. */
export function badCell(refusal: Refusal, column: string, value?: string, advice = ''): LakeError {
  const location = { column: column + refusal.path, value };
  return new LakeError(refusal.code, refusal.reason + advice, { location });
}
