import type { ByteBuffer } from '../../base/byte-buffer.js';
import { afterByteOrderMark, afterLineBreak, isLineBreak } from '../../base/bytes.js';
import { LakeError, quoteAll } from '../../base/errors.js';
import type { CsvOptions } from '../reader.js';
import { CellState, readTextRecord } from './cell-scanner.js';

const USUAL_DELIMITERS = [',', ';', '\t', '|'];
const SEPARATOR_LINE = /^"?sep=([\t -~])"?[,;\t|]*$/i;
const BLANK_LINE = /^[ \t,;|]*$/;

/** A quote still open after this many bytes is a stray one in a title, not part of a header. */
export const LONGEST_HEADER = 1024 * 1024;

/** The bytes read so far from the top of a file. They end in a line break. */
export interface TopBytes {
  readonly data: ByteBuffer;
  readonly limit: number;
  readonly isEnd: boolean;
}

/** Where a file's records start, and what separates their cells. */
export interface Frame {
  readonly delimiter: number;
  readonly dataStart: number;
  /** The lines before `dataStart`. */
  readonly lines: number;
}

export interface TopLine {
  readonly start: number;
  readonly next: number;
  readonly line: number;
  readonly text: string;
  /** The separators that the file may have. */
  readonly delimiters: readonly number[];
}

/** The lines that could be the header: all but blank ones, a `sep=` line and counted title rows. */
export function* topLines(
  { data, limit }: TopBytes,
  { header, delimiter, titleRows = 0 }: CsvOptions,
): Generator<TopLine> {
  const { bytes } = data;
  let delimiters = delimiter === undefined ? USUAL_DELIMITERS : [delimiter];
  let linesToSkip = titleRows;
  for (let line = 1, at = afterByteOrderMark(bytes); at < limit; line++) {
    const start = at;
    while (!isLineBreak(bytes[at]!)) at++;
    const text = data.text(start, at);
    at = afterLineBreak(bytes, at);
    const declared = line === 1 ? SEPARATOR_LINE.exec(text)?.[1] : undefined;
    if (declared !== undefined) delimiters = [delimiter ?? declared];
    if (
      declared !== undefined ||
      linesToSkip-- > 0 ||
      (header === false ? text.trim() === '' : BLANK_LINE.test(text))
    )
      continue;
    yield { start, next: at, line, text, delimiters: delimiters.map((char) => char.charCodeAt(0)) };
  }
}

/** Moves a frame past the rows under the header. Undefined if they have not all arrived. */
export function afterUnitRows(
  { data, limit, isEnd }: TopBytes,
  frame: Frame,
  unitRows = 0,
): Frame | undefined {
  let { dataStart, lines } = frame;
  for (let left = unitRows; left > 0; left--) {
    const units =
      dataStart < limit ? readTextRecord(data, dataStart, limit, frame.delimiter) : CellState.Open;
    if (units === CellState.Open && !isEnd) return undefined;
    if (typeof units !== 'object') break;
    dataStart = units.next;
    lines += units.lines;
  }
  return { ...frame, dataStart, lines };
}

export function ambiguousDelimiter(delimiters: readonly number[], line: number): LakeError {
  const shown = quoteAll(delimiters.map((code) => String.fromCharCode(code)));
  return new LakeError('bad-header', `The separator could be any of ${shown}. Set csv.delimiter.`, {
    location: { line },
  });
}
