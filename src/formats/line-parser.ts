import { err, ok, type Result } from 'neverthrow';
import { grown } from '../base/byte-buffer.js';
import { Byte, isLineBreak } from '../base/bytes.js';
import { LakeError } from '../base/errors.js';
import type { Batch, Original, RowOrigin } from '../model/batch.js';
import { InputBuffer, linesBeforeBadBytes, recordTooLong } from './input-buffer.js';
import type { Intake } from './intake.js';
import { BATCH_BYTES, type RangeParser } from './reader.js';
import { notUtf8 } from './transcoder.js';

/** What `readRow` gives when the record goes on past the bytes read so far. */
export const UNFINISHED = -1;

export interface RowReader {
  /** Why the last record gave no row, if it was not simply blank. */
  readonly problem: LakeError | undefined;
  /** The lines that the last record took. */
  readonly lines: number;
  /** Reads the record at `from`, and returns where the next starts. There is a line break before `limit`. */
  readRow(from: number, limit: number, line: number): number;
}

/** What comes before a file's first record, and how to read the records. */
export interface Top {
  readonly rows: RowReader;
  readonly dataStart: number;
  readonly lines: number;
  /** Set for CSV, whose rows mean nothing without it. */
  readonly header?: string;
  guessStart(window: Uint8Array): number;
}

/** A format whose records end at line breaks. */
export interface LineFormat {
  /** Undefined if the lines before `limit` do not settle it. */
  readTop(limit: number, isEnd: boolean): Result<Top | undefined, LakeError>;
  /** Adds what the record's place in the file says about its problem. */
  explain(problem: LakeError, place: { isFirst: boolean; lacksLineBreak: boolean }): LakeError;
}

export class LineParser implements RangeParser, RowOrigin {
  readonly lookBehind = 1;
  passed = 0;

  private readonly batch: Batch;
  private readonly input: InputBuffer;
  private top: Top | undefined = undefined;
  private stopAt = Infinity;
  /** The start and end of each row's text. */
  private spans = new Int32Array(0);

  constructor(
    private readonly intake: Intake,
    private readonly format: LineFormat,
  ) {
    this.batch = intake.filler.batch;
    this.input = new InputBuffer(this.batch.data);
  }

  get offset(): number {
    return this.input.offset;
  }

  get isDone(): boolean {
    return this.top !== undefined && this.offset >= this.stopAt;
  }

  startFile(stopAt: number): void {
    this.top = undefined;
    this.resumeAt(0, stopAt);
  }

  resumeAt(offset: number, stopAt: number): void {
    this.input.restartAt(offset);
    this.stopAt = stopAt;
    this.passed = 0;
  }

  guessStart(window: Uint8Array): number {
    return this.top!.guessStart(window);
  }

  push(chunk: Uint8Array): void {
    this.input.append(chunk);
  }

  end(): void {
    this.input.isEnd = true;
  }

  nextBatch(): Result<Batch | undefined, LakeError> {
    const { input, batch } = this;
    if (!input.isReady) return ok(undefined);
    input.clearAppended();
    batch.rowCount = 0;
    batch.origin = this;
    const limit = this.endOfLines();
    const error = this.top === undefined ? this.readTop(limit) : undefined;
    if (error) return err(error);
    while (
      this.top !== undefined &&
      !this.isDone &&
      input.at < limit &&
      !this.intake.survey?.isFull
    ) {
      const from = input.at;
      const problem = this.readRows(this.top.rows, limit);
      if (problem) return err(problem);
      if (batch.rowCount > 0) return ok(batch);
      if (input.at === from) return this.stalled(true);
    }
    return this.isDone ? ok(undefined) : this.stalled(false);
  }

  locate(row: number): { line: number } {
    return { line: this.batch.positions[row]! };
  }

  original(row: number): Original {
    return this.originalAt(this.spans[row * 2]!, this.spans[row * 2 + 1]!);
  }

  private originalAt(start: number, end: number): Original {
    return {
      text: this.batch.data.text(start, end).replace(/(?:\r\n?|\n)$/, ''),
      header: this.top!.header,
    };
  }

  /** The end of the last whole line. At the file's end, a line break is put after the last. */
  private endOfLines(): number {
    const { at, length, isEnd } = this.input;
    const { bytes } = this.batch.data;
    if (isEnd) {
      bytes[length] = Byte.LineFeed;
      return length + 1;
    }
    // A carriage return at the very end may be half of a line break.
    let end = bytes[length - 1] === Byte.Return ? length - 1 : length;
    while (end > at && !isLineBreak(bytes[end - 1]!)) end--;
    return end;
  }

  private stalled(isInQuotes: boolean): Result<undefined, LakeError> {
    const { input } = this;
    const location = { line: this.passed + 1 };
    if (input.isOverLimit)
      return err(
        recordTooLong('Look for a quote that is never closed, or for lost line breaks.').at(
          location,
        ),
      );
    if (input.isEnd && isInQuotes) {
      return err(
        new LakeError(
          'malformed-input',
          'A quote in this row is never closed. The file may be cut off.',
          { location },
        ),
      );
    }
    input.awaitMore();
    return ok(undefined);
  }

  private checkText(start: number, end: number): LakeError | undefined {
    const { intake } = this;
    const bytes = this.batch.data.bytes.subarray(start, end);
    if (intake.isUtf8(bytes)) return undefined;
    return notUtf8().at({
      line: this.passed + 1 + linesBeforeBadBytes(bytes, (line) => intake.isUtf8(line)),
    });
  }

  private readTop(limit: number): LakeError | undefined {
    const { input } = this;
    const top = this.format.readTop(limit, input.isEnd);
    // A header in another encoding cannot match, and the encoding is the cause to report.
    const badBytes = this.checkText(0, top.isErr() ? limit : (top.value?.dataStart ?? 0));
    if (top.isErr() || badBytes || top.value === undefined)
      return badBytes ?? (top.isErr() ? top.error : undefined);
    this.top = top.value;
    this.passed = this.top.lines;
    input.at = this.top.dataStart;
    return undefined;
  }

  private readRows(rows: RowReader, limit: number): LakeError | undefined {
    const { input, batch } = this;
    const from = input.at;
    const stop = Math.min(limit, from + BATCH_BYTES, from + this.stopAt - input.offset) | 0;
    const mostRows = this.intake.batchRows;
    if (this.spans.length === 0) this.spans = grown(this.spans, mostRows * 2);
    const { spans } = this;
    let lines = this.passed;
    let at = from;
    while (at < stop && batch.rowCount < mostRows) {
      const row = batch.rowCount;
      const next = rows.readRow(at, limit, lines + 1);
      if (next === UNFINISHED) break;
      if (rows.problem !== undefined) {
        const error = this.reject(rows.problem, at, next, lines + 1);
        if (error) return this.checkText(from, next) ?? error;
      }
      spans[row << 1] = at;
      spans[(row << 1) | 1] = next;
      lines += rows.lines;
      at = next;
    }
    const badBytes = this.checkText(from, at);
    input.at = at;
    this.passed = lines;
    return badBytes;
  }

  private reject(
    problem: LakeError,
    start: number,
    end: number,
    line: number,
  ): LakeError | undefined {
    const { origin, length } = this.input;
    const place = { isFirst: origin + start === this.top!.dataStart, lacksLineBreak: end > length };
    return this.intake.reject(this.format.explain(problem, place).at({ line }), () =>
      this.originalAt(start, end),
    );
  }
}
