import { err, ok, type Result } from 'neverthrow';
import type { ByteBuffer } from '../../base/byte-buffer.js';
import { isLineBreak } from '../../base/bytes.js';
import type { LakeError } from '../../base/errors.js';
import type { Table } from '../../model/table.js';
import type { CsvOptions } from '../reader.js';
import { afterLineBreak, CellState, readTextRecord, type TextRecord } from './cell-scanner.js';
import { type HeaderMatch, HeaderMatcher, withoutTrailingBlanks } from './match-header.js';

/** How a file's records are written, and where they start. */
export interface Layout extends HeaderMatch {
  readonly delimiter: number;
  readonly dataStart: number;
  /** The lines before `dataStart`. */
  readonly lines: number;
  /** Whether the bytes before `dataStart` settle the layout alone. */
  readonly isSure: boolean;
}

interface Candidate {
  readonly record: TextRecord;
  readonly delimiter: number;
  readonly line: number;
  readonly score: number;
}

const USUAL_DELIMITERS = [',', ';', '\t', '|'];
const SEPARATOR_LINE = /^"?sep=([\t -~])"?[,;\t|]*$/i;
const BLANK_LINE = /^[ \t,;|]*$/;
const MOST_TITLE_LINES = 30;
/** A quote still open after this many bytes is a stray one in a title, not part of a header. */
const LONGEST_HEADER = 1024 * 1024;

/** Finds the layout of each file of one table, from the bytes at the file's top. */
export class LayoutFinder {
  private readonly matcher: HeaderMatcher;
  /** The first line that names this many columns is the header. A title may name one by chance. */
  private readonly sureScore: number;

  constructor(
    private readonly table: Table,
    private readonly options: CsvOptions,
  ) {
    this.matcher = new HeaderMatcher(table);
    this.sureScore = Math.min(2, table.columns.length);
  }

  /** Undefined if the lines before `limit` do not settle it, or if the file is blank. */
  find(data: ByteBuffer, limit: number, isEnd: boolean): Result<Layout | undefined, LakeError> {
    const { header = true, delimiter, titleRows } = this.options;
    const { bytes } = data;
    let delimiters = delimiter === undefined ? USUAL_DELIMITERS : [delimiter];
    let linesToSkip = titleRows ?? 0;
    let triesLeft = titleRows === undefined ? MOST_TITLE_LINES : 1;
    let best: Candidate | undefined;

    let at = bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf ? 3 : 0;
    for (let line = 1; triesLeft > 0 && at < limit; line++) {
      const start = at;
      while (!isLineBreak(bytes[at]!)) at++;
      const text = data.text(start, at);
      at = afterLineBreak(bytes, at);
      const declared = line === 1 ? SEPARATOR_LINE.exec(text)?.[1] : undefined;
      if (declared !== undefined) delimiters = [delimiter ?? declared];
      if (declared !== undefined || linesToSkip-- > 0 || BLANK_LINE.test(text)) continue;

      for (const code of delimiters.map((char) => char.charCodeAt(0))) {
        const record = readTextRecord(data, start, limit, code);
        if (record === CellState.Open && !isEnd && limit - start < LONGEST_HEADER)
          return ok(undefined);
        const candidate = this.candidate(record, code, line) ?? {
          // A record that cannot be read is left for the row reader to report.
          record: { cells: [text], next: at, lines: 1 },
          delimiter: code,
          line,
          score: -1,
        };
        if (best === undefined || candidate.score > best.score) best = candidate;
      }
      if (!header) return ok(this.byPosition(best!.delimiter, start, line - 1));
      triesLeft = best!.score >= this.sureScore ? 0 : triesLeft - 1;
    }
    if (best === undefined || (triesLeft > 0 && !isEnd)) return ok(undefined);
    return this.byName(best, data, limit, isEnd);
  }

  private candidate(
    record: ReturnType<typeof readTextRecord>,
    delimiter: number,
    line: number,
  ): Candidate | undefined {
    if (typeof record !== 'object') return undefined;
    const width = this.table.columns.length;
    const fits =
      record.cells.length >= width && withoutTrailingBlanks(record.cells).length <= width;
    const score = this.options.header === false ? Number(fits) : this.matcher.score(record.cells);
    return { record, delimiter, line, score };
  }

  private byPosition(delimiter: number, dataStart: number, lines: number): Layout {
    const targets = this.table.columns.map((_, index) => index);
    return { targets, skipped: [], absent: [], delimiter, dataStart, lines, isSure: false };
  }

  private byName(
    { record, delimiter, line, score }: Candidate,
    data: ByteBuffer,
    limit: number,
    isEnd: boolean,
  ): Result<Layout | undefined, LakeError> {
    const match = this.matcher.match(record.cells);
    if (match.isErr()) return err(match.error.at({ line }));
    let dataStart = record.next;
    let lines = line - 1 + record.lines;
    for (let left = this.options.unitRows ?? 0; left > 0; left--) {
      const units =
        dataStart < limit ? readTextRecord(data, dataStart, limit, delimiter) : CellState.Open;
      if (units === CellState.Open && !isEnd) return ok(undefined);
      if (typeof units !== 'object') break;
      dataStart = units.next;
      lines += units.lines;
    }
    return ok({
      ...match.value,
      delimiter,
      dataStart,
      lines,
      isSure: score >= this.sureScore && !this.options.unitRows,
    });
  }
}
