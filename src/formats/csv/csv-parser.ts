import { err, ok, type Result } from 'neverthrow';
import { Byte } from '../../base/bytes.js';
import { LakeError } from '../../base/errors.js';
import { MAX_RECORD_BYTES } from '../../base/limits.js';
import { Batch } from '../../model/batch.js';
import type { Table } from '../../model/table.js';
import { type Spelling, spellingOf, type SpellingOptions } from '../../model/values/spelling.js';
import { LineBuffer } from '../line-buffer.js';
import { BATCH_BYTES, BATCH_CELLS, type CsvOptions } from '../reader.js';
import { notUtf8 } from '../transcoder.js';
import { type Layout, LayoutFinder } from './find-layout.js';
import { RowReader, UNFINISHED } from './row-reader.js';

const UNITS_ADVICE = ' If this row holds units or a second header, set csv.unitRows.';

/** Turns the UTF-8 bytes of CSV files into batches, one file or byte range after another. */
export class CsvParser {
  layout: Layout | undefined;
  /** The lines read since the file's start, or since `resumeAt`. */
  lines = 0;

  private readonly batch: Batch;
  private readonly input: LineBuffer;
  private readonly finder: LayoutFinder;
  private readonly spelling: Spelling;
  private rows: RowReader | undefined;
  /** The last layout found. It serves the next file too, if that has the same bytes at its top. */
  private known: { layout: Layout; rows: RowReader; top: Uint8Array | undefined } | undefined;
  private stopAt = Infinity;

  constructor(
    table: Table,
    private readonly options: CsvOptions & SpellingOptions,
    private readonly isUtf8: (bytes: Uint8Array) => boolean,
  ) {
    this.batch = new Batch(table);
    this.batch.positionUnit = 'line';
    this.input = new LineBuffer(this.batch);
    this.finder = new LayoutFinder(table, options);
    this.spelling = spellingOf(options);
  }

  /** The position in the file of the next record. */
  get offset(): number {
    return this.input.offset;
  }

  /** Whether every record that starts before the stop has been read. */
  get isDone(): boolean {
    return this.layout !== undefined && this.offset >= this.stopAt;
  }

  /** Starts a file. Records that start at or after `stopAt` are left unread. */
  startFile(stopAt = Infinity): void {
    this.layout = this.rows = undefined;
    this.resumeAt(0, stopAt);
  }

  /** Keeps the layout, and takes the next bytes to come from `offset`, where a record starts. */
  resumeAt(offset: number, stopAt: number): void {
    this.input.restartAt(offset);
    this.stopAt = stopAt;
    this.lines = 0;
  }

  push(chunk: Uint8Array): void {
    this.input.append(chunk);
  }

  end(): void {
    this.input.end();
  }

  /** The next rows, or undefined if it takes more bytes to make any. */
  nextBatch(): Result<Batch | undefined, LakeError> {
    const { input, batch } = this;
    if (!input.isReady) return ok(undefined);
    input.startBatch();
    const error = this.rows === undefined ? this.readLayout() : undefined;
    if (error) return err(error);
    while (this.rows !== undefined && !this.isDone && input.at < input.limit) {
      const from = input.at;
      const problem = this.readRows(this.rows);
      if (problem) return err(problem);
      if (batch.rowCount > 0) return ok(batch);
      if (input.at === from) break;
    }
    return this.isDone ? ok(undefined) : this.stalled();
  }

  private stalled(): Result<undefined, LakeError> {
    const { input } = this;
    const location = { line: this.lines + 1 };
    if (input.isOverLimit) {
      const reason = `The record is longer than ${MAX_RECORD_BYTES} bytes. Look for a quote that is never closed.`;
      return err(new LakeError('limit-exceeded', reason, { location }));
    }
    if (input.isEnd && this.layout !== undefined && input.at < input.limit) {
      const reason = 'A quote in this row is never closed. The file may be cut off.';
      return err(new LakeError('bad-row', reason, { location }));
    }
    input.awaitMore();
    return ok(undefined);
  }

  private isText(start: number, end: number): boolean {
    return this.isUtf8(this.batch.data.bytes.subarray(start, end));
  }

  private readLayout(): LakeError | undefined {
    const { input } = this;
    const { bytes } = this.batch.data;
    const top = this.known?.top;
    if (
      top === undefined ||
      top.length > input.limit ||
      top.some((byte, at) => byte !== bytes[at]) ||
      bytes[top.length] === Byte.LineFeed
    ) {
      this.known = undefined;
      const error = this.findLayout();
      if (error) return error;
    }
    if (this.known === undefined) return undefined;
    ({ layout: this.layout, rows: this.rows } = this.known);
    this.lines = this.layout.lines;
    input.at = this.layout.dataStart;
    return undefined;
  }

  private findLayout(): LakeError | undefined {
    const { input, batch, options } = this;
    const found = this.finder.find(batch.data, input.limit, input.isEnd);
    // A header in another encoding cannot match, and the encoding is the cause to report.
    if (!this.isText(0, found.isErr() ? input.limit : (found.value?.dataStart ?? 0)))
      return notUtf8();
    if (found.isErr()) return found.error;
    const layout = found.value;
    if (layout === undefined) return undefined;
    const rows = new RowReader(batch, layout, this.spelling, options.nullValues ?? []);
    this.known = {
      layout,
      rows,
      top: layout.isSure ? batch.data.bytes.slice(0, layout.dataStart) : undefined,
    };
    return undefined;
  }

  private readRows(rows: RowReader): LakeError | undefined {
    const { input, batch } = this;
    const { at: from, limit } = input;
    const stop = Math.min(limit, from + BATCH_BYTES, from + this.stopAt - input.offset) | 0;
    const mostRows = Math.ceil(BATCH_CELLS / batch.width) | 0;
    let { lines } = this;
    let at = from;
    while (at < stop && batch.rowCount < mostRows) {
      const next = rows.readRow(at, limit, lines + 1);
      if (next === UNFINISHED) break;
      if (rows.problem !== undefined) return this.refuse(rows.problem, from, at, next, lines + 1);
      lines += rows.lines;
      at = next;
    }
    if (!this.isText(from, at)) return this.findBadBytes(from);
    input.at = at;
    this.lines = lines;
    return undefined;
  }

  private refuse(
    problem: LakeError,
    from: number,
    start: number,
    end: number,
    line: number,
  ): LakeError {
    if (!this.isText(from, end)) return this.findBadBytes(from);
    const isUnderHeader =
      this.options.header !== false && this.input.offset + start - from === this.layout!.dataStart;
    const advice = isUnderHeader && problem.reason.startsWith('Expected') ? UNITS_ADVICE : '';
    return new LakeError(problem.code, problem.reason + advice, {
      location: { ...problem.location, line },
    });
  }

  /** Reads the rows again one at a time, to name the line. */
  private findBadBytes(from: number): LakeError {
    const rows = this.rows!;
    let line = this.lines + 1;
    for (let at = from; ; line += rows.lines) {
      this.batch.rowCount = 0;
      if (!this.isText(at, (at = rows.readRow(at, this.input.limit, line))))
        return notUtf8().at({ line });
    }
  }
}
