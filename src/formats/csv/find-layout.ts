import { err, ok, type Result } from 'neverthrow';
import type { LakeError } from '../../base/errors.js';
import type { Table } from '../../model/table.js';
import {
  type HeaderMatch,
  HeaderMatcher,
  withoutTrailingBlanks,
} from '../../table/match-header.js';
import type { CsvOptions } from '../reader.js';
import { CellState, readTextRecord, type TextRecord } from './cell-scanner.js';
import {
  afterUnitRows,
  ambiguousDelimiter,
  type Frame,
  LONGEST_HEADER,
  type TopBytes,
  topLines,
} from './top-lines.js';

/** How a file's records are written, and where they start. */
export interface Layout extends HeaderMatch, Frame {
  /** Whether the bytes before `dataStart` settle the layout alone. */
  readonly isSure: boolean;
}

interface Candidate {
  readonly record: TextRecord;
  readonly delimiter: number;
  readonly line: number;
  readonly score: number;
}

const MOST_TITLE_LINES = 30;

/** A line as wide as the header could be a row, so it is never skipped unasked. */
function areTitles(
  starts: readonly number[],
  { record, delimiter }: Candidate,
  { data, limit }: TopBytes,
): boolean {
  return starts.every((start) => {
    const line = readTextRecord(data, start, limit, delimiter);
    return (
      typeof line !== 'object' ||
      withoutTrailingBlanks(line.cells).length < withoutTrailingBlanks(record.cells).length
    );
  });
}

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

  /** Undefined if the bytes do not settle it, or if the file is blank. */
  find(top: TopBytes): Result<Layout | undefined, LakeError> {
    const { data, limit, isEnd } = top;
    const mostLines = this.options.titleRows === undefined ? MOST_TITLE_LINES : 1;
    const above: number[] = [];
    let first: Candidate | undefined;
    for (const { start, next, line, text, delimiters } of topLines(top, this.options)) {
      const candidates: Candidate[] = [];
      for (const delimiter of delimiters) {
        const record = readTextRecord(data, start, limit, delimiter);
        if (record === CellState.Open && !isEnd && limit - start < LONGEST_HEADER)
          return ok(undefined);
        const isWhole = typeof record === 'object';
        candidates.push({
          record: isWhole ? record : { cells: [text], next, lines: 1 },
          delimiter,
          line,
          score: isWhole ? this.score(record) : -1,
        });
      }
      const best = candidates.reduce((one, other) => (other.score > one.score ? other : one));
      if (this.options.header === false) return this.byPosition(candidates, best, start);
      first ??= best;
      if (best.score >= this.sureScore)
        return this.byName(areTitles(above, best, top) ? best : first, top);
      if (above.push(start) === mostLines) return this.byName(first, top);
    }
    return first !== undefined && isEnd ? this.byName(first, top) : ok(undefined);
  }

  private score({ cells }: TextRecord): number {
    if (this.options.header !== false) return this.matcher.score(cells);
    const width = this.table.columns.length;
    return Number(cells.length >= width && withoutTrailingBlanks(cells).length <= width);
  }

  private byPosition(
    candidates: readonly Candidate[],
    { delimiter, line }: Candidate,
    dataStart: number,
  ): Result<Layout, LakeError> {
    const { columns } = this.table;
    const fitting = candidates
      .filter(({ score }) => score > 0)
      .map((candidate) => candidate.delimiter);
    if (fitting.length > 1 && columns.length > 1) return err(ambiguousDelimiter(fitting, line));
    return ok({
      delimiter,
      dataStart,
      lines: line - 1,
      targets: columns.map((_, index) => index),
      skipped: [],
      absent: [],
      isSure: false,
    });
  }

  private byName(
    { record, delimiter, line, score }: Candidate,
    top: TopBytes,
  ): Result<Layout | undefined, LakeError> {
    const { unitRows } = this.options;
    const frame = afterUnitRows(
      top,
      { delimiter, dataStart: record.next, lines: line - 1 + record.lines },
      unitRows,
    );
    return this.matcher
      .match(record.cells)
      .map((match) => frame && { ...match, ...frame, isSure: score >= this.sureScore && !unitRows })
      .mapErr((error) => error.at({ line }));
  }
}
