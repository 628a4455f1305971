import type { ByteBuffer } from '../../base/byte-buffer.js';
import { afterLineBreak } from '../../base/bytes.js';
import { observeCell } from '../../infer/observe.js';
import { Seen, type Shape } from '../../infer/shape.js';
import type { Survey } from '../../infer/survey.js';
import type { Spelling } from '../../model/values/spelling.js';
import { type RowReader, UNFINISHED } from '../line-parser.js';
import { CellScanner, CellState } from './cell-scanner.js';
import type { GuessedLayout } from './guess-layout.js';

/** Shows a survey the cells of each record. Malformed ones are left for the typed reading to report. */
export class SurveyReader implements RowReader {
  readonly problem = undefined;
  lines = 0;
  private readonly scanner: CellScanner;
  private readonly columns: readonly Shape[];

  constructor(
    private readonly data: ByteBuffer,
    { delimiter, labels }: GuessedLayout,
    private readonly survey: Survey,
    private readonly spelling: Spelling,
    private readonly nullValues: readonly string[],
  ) {
    this.scanner = new CellScanner(data, delimiter);
    this.columns = survey.columnsOf(labels);
  }

  readRow(from: number, limit: number): number {
    const { scanner, survey, columns } = this;
    const cells: string[] = [];
    let isWellFormed = true;
    this.lines = 1;
    for (
      let at = from;
      at === from || this.data.bytes[scanner.next] === scanner.delimiter;
      at = scanner.next + 1
    ) {
      const state = scanner.scan(at, limit);
      if (state === CellState.Open) return UNFINISHED;
      if (state === CellState.TextAfterQuote) scanner.scanBare(scanner.next);
      const column = columns[cells.length];
      isWellFormed &&=
        state === CellState.Whole && (column !== undefined || scanner.start === scanner.end);
      // Nothing can widen a column of text, so its cells are not even decoded.
      cells.push(survey.isFull || !column || column.seen & Seen.String ? '' : scanner.text());
      this.lines += scanner.lineBreaks;
    }
    if (isWellFormed && cells.length >= columns.length && !survey.isFull) {
      survey.rows++;
      columns.forEach((column, index) => {
        if (cells[index] !== '' && !this.nullValues.includes(cells[index]!))
          observeCell(column, cells[index]!, this.spelling);
      });
    }
    return afterLineBreak(this.data.bytes, scanner.next);
  }
}
