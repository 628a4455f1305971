import { err, ok, type Result } from 'neverthrow';
import { fail, type LakeError, quote } from '../../base/errors.js';
import { MAX_COLUMNS } from '../../base/limits.js';
import { observeCell } from '../../infer/observe.js';
import { emptyShape, Seen } from '../../infer/shape.js';
import { mayBeGroupedByPoints } from '../../model/values/number-text.js';
import type { Spelling } from '../../model/values/spelling.js';
import { labelsOf, tooManyColumns, withoutTrailingBlanks } from '../../table/match-header.js';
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

// With no table to find the header by, whatever looks doubtful is asked about and never skipped.

export interface GuessedLayout extends Frame {
  readonly labels: readonly string[];
}

interface Sample {
  readonly delimiter: number;
  /** The first is the header, if there is one. None is blank. */
  readonly records: readonly TextRecord[];
  /** The number of cells that most of them have. */
  readonly usualWidth: number;
}

const SEMICOLON = ';'.charCodeAt(0);
const SAMPLE_RECORDS = 24;
const TYPED =
  (Seen.Boolean | Seen.Number | Seen.Text) & ~(Seen.String | Seen.NotFinite | Seen.Code);

/** Codes, and the usual words for a missing value. */
const NO_UNIT = /^(?:[+-]?\d.*|#.{2,}|n\/?a|nan|null|none|unknown|inf|[-?])$/i;

function mostCommon(numbers: readonly number[]): number {
  const countOf = (number: number): number => numbers.filter((other) => other === number).length;
  return numbers.reduce((best, number) => (countOf(number) >= countOf(best) ? number : best), 0);
}

function sampleWith(
  { data, limit, isEnd }: TopBytes,
  start: number,
  delimiter: number,
): Sample | undefined {
  const records: TextRecord[] = [];
  for (let at = start; records.length < SAMPLE_RECORDS;) {
    const record = at < limit ? readTextRecord(data, at, limit, delimiter) : CellState.Open;
    if (record === CellState.Open && !isEnd && limit - start < LONGEST_HEADER) return undefined;
    if (typeof record !== 'object') break;
    if (record.cells.some((cell) => cell !== '')) records.push(record);
    at = record.next;
  }
  return { delimiter, records, usualWidth: mostCommon(records.map(({ cells }) => cells.length)) };
}

function widthOf({ records }: Sample): number {
  return records[0]?.cells.length ?? 0;
}

/** Whether the separator gives the first line several cells, and as many as the rest, but for trailing ones. */
function agrees(sample: Sample): boolean {
  const { records, usualWidth } = sample;
  return (
    widthOf(sample) > 1 &&
    usualWidth > 1 &&
    withoutTrailingBlanks(records[0]!.cells).length <= usualWidth &&
    usualWidth <= widthOf(sample) + 1
  );
}

function widest(samples: readonly Sample[]): Sample {
  const cellsOf = (sample: Sample): number => Math.max(widthOf(sample), sample.usualWidth);
  return samples.reduce((best, other) => (cellsOf(other) > cellsOf(best) ? other : best));
}

function isTyped(cell: string | undefined, spelling: Spelling): boolean {
  return !!cell && (observeCell(emptyShape(), cell, spelling).seen & TYPED) !== 0;
}

/** The columns in which all of some records that have a value have a typed one. */
function typedColumns(records: readonly TextRecord[], spelling: Spelling): number[] {
  return (records[0]?.cells ?? []).flatMap((_, column) => {
    const filled = records.map(({ cells }) => cells[column]).filter(Boolean);
    return filled.length > 0 && filled.every((cell) => isTyped(cell, spelling)) ? [column] : [];
  });
}

function findDoubt(
  { records, delimiter }: Sample,
  { header, titleRows, unitRows }: CsvOptions,
  spelling: Spelling,
): string | undefined {
  const [first, second, ...rest] = records;
  const widths = records.slice(1).map(({ cells }) => withoutTrailingBlanks(cells).length);
  const labels = withoutTrailingBlanks(first!.cells);
  if (titleRows === undefined && labels.length < mostCommon(widths)) {
    return 'This line has fewer cells than the rows under it. If it is a title, set csv.titleRows to the number of lines above the header. Otherwise check csv.delimiter.';
  }
  const value = typedColumns(records, spelling)
    .map((column) => first!.cells[column])
    .find(Boolean);
  if (header === undefined && value !== undefined && second !== undefined) {
    return `This line looks like data, as ${quote(value)} is no name. Set csv.header to false if it is, or else to true.`;
  }
  // Semicolons mostly come from places where a point separates thousands.
  const pointed = records.flatMap(({ cells }) => cells.filter((cell) => /^-?\d+\.\d+$/.test(cell)));
  if (
    delimiter === SEMICOLON &&
    pointed.length > 0 &&
    pointed.every((cell) => mayBeGroupedByPoints(cell, spelling))
  ) {
    return `The point in ${quote(pointed[0]!)} may separate thousands. Set decimalSeparator to ',' if it does, or else to '.'.`;
  }
  const under = typedColumns(rest, spelling)
    .map((column) => second!.cells[column])
    .filter(Boolean);
  const isUnits =
    unitRows === undefined &&
    rest.length > 1 &&
    under.length > 0 &&
    !under.some((cell) => NO_UNIT.test(cell!) || isTyped(cell, spelling));
  return isUnits
    ? `The row under this header has ${quote(under[0]!)} where later rows have no text. Set csv.unitRows to 1 if it holds units, or else to 0.`
    : undefined;
}

/** Undefined if the bytes do not settle it, or if the file is blank. */
export function guessLayout(
  top: TopBytes,
  options: CsvOptions,
  spelling: Spelling,
): Result<GuessedLayout | undefined, LakeError> {
  const [first] = topLines(top, options);
  if (first === undefined) return ok(undefined);
  const { start, line } = first;
  const samples = first.delimiters.map((delimiter) => sampleWith(top, start, delimiter));
  if (samples.includes(undefined)) return ok(undefined);
  const agreeing = (samples as Sample[]).filter(agrees);
  const sample = widest(agreeing.length > 0 ? agreeing : (samples as Sample[]));
  // A header that one separator cuts into more names than another settles it. Without one, nothing does.
  const rivals = agreeing.filter(
    (other) => options.header === false || widthOf(other) >= widthOf(sample),
  );
  if (rivals.length > 1)
    return err(
      ambiguousDelimiter(
        rivals.map(({ delimiter }) => delimiter),
        line,
      ),
    );
  const {
    delimiter,
    records: [header],
  } = sample;
  if (header === undefined)
    return fail(
      'bad-header',
      'The quotes in this line do not pair up. If it is a title, set csv.titleRows.',
      { location: { line } },
    );
  if (header.cells.length > MAX_COLUMNS) return err(tooManyColumns().at({ line }));
  if (options.header === false) {
    return ok({
      delimiter,
      dataStart: start,
      lines: line - 1,
      labels: header.cells.map((_, index) => `column_${index + 1}`),
    });
  }
  const doubt = findDoubt(sample, options, spelling);
  if (doubt !== undefined) return fail('bad-header', doubt, { location: { line } });
  const frame = afterUnitRows(
    top,
    { delimiter, dataStart: header.next, lines: line - 1 + header.lines },
    options.unitRows,
  );
  return ok(frame && { ...frame, labels: labelsOf(header.cells) });
}
