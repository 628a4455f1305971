import { afterLineBreak, Byte, countCodePoints } from '../../base/bytes.js';
import { LakeError } from '../../base/errors.js';
import { cellFits, outgrown } from '../../infer/fits.js';
import { badCell, type Batch, Size } from '../../model/batch.js';
import type { Column } from '../../model/table.js';
import { valueRequired } from '../../model/values/nested.js';
import type { Spelling } from '../../model/values/spelling.js';
import { Refusal } from '../../model/values/value-type.js';
import { type RowReader, UNFINISHED } from '../line-parser.js';
import type { RecordFiller } from '../objects/record-filler.js';
import { type Defaults, defaultsOf, setDefaults } from './absent-columns.js';
import { type CellPlan, planCells } from './cell-plans.js';
import { CellScanner, CellState } from './cell-scanner.js';
import type { Layout } from './find-layout.js';
import { completeRecords, hasOptionalRecords } from './optional-records.js';

const USUAL_NULL_MARKER = /^(?:#.*|n\/?a|null|none|nil|\\n|[-–—?.]+)$/i;

/** Reads CSV records into a batch, checking each cell in the pass that finds its end. */
export class CsvRowReader implements RowReader {
  problem: LakeError | undefined = undefined;
  lines = 0;

  private readonly batch: Batch;
  private readonly spelling: Spelling;
  private readonly isInferred: boolean;
  private readonly plans: readonly CellPlan[];
  private readonly delimiter: number;
  private readonly scanner: CellScanner;
  private readonly nullValues: ReadonlySet<string>;
  private readonly absent: readonly number[];
  private readonly defaults: Defaults;
  private readonly hasOptionalRecords: boolean;
  private isBlank = true;
  private lacking: Column | undefined = undefined;

  constructor(
    { batch, spelling, isInferred }: RecordFiller,
    layout: Layout,
    nullValues: readonly string[],
  ) {
    this.batch = batch;
    this.spelling = spelling;
    this.isInferred = isInferred;
    const { table } = batch;
    this.plans = planCells(table, layout, spelling, nullValues, isInferred);
    this.delimiter = layout.delimiter;
    this.scanner = new CellScanner(batch.data, layout.delimiter);
    this.nullValues = new Set(nullValues);
    this.hasOptionalRecords = hasOptionalRecords(table);
    this.absent = layout.absent;
    this.defaults = defaultsOf(table, layout.absent);
  }

  readRow(from: number, limit: number, line: number): number {
    const { batch, plans, delimiter } = this;
    const { data } = batch;
    const firstCell = batch.openRow(line);
    const width = plans.length - 1;
    let { bytes } = data;
    let at = from | 0;
    let filled = 0;
    let count = 0;
    let after: number;
    this.problem = this.lacking = undefined;
    this.lines = 1;
    this.isBlank = true;

    do {
      const plan = plans[count < width ? count : width]!;
      const cell = (firstCell + plan.target) | 0;
      const first = bytes[at]!;
      let next = at;
      if (first === delimiter || first === Byte.LineFeed || first === Byte.Return) {
        this.setEmpty(plan, cell);
        after = first;
      } else {
        next =
          (first === Byte.Quote
            ? this.readQuoted(plan, cell, at)
            : plan.readBare(batch, at, cell)) | 0;
        after = next < 0 ? -1 : bytes[next]!;
        if (after === delimiter || after === Byte.LineFeed || after === Byte.Return) {
          filled = 1;
        } else {
          next = this.readAnyCell(plan, cell, at, limit) | 0;
          if (next === UNFINISHED) return UNFINISHED;
          bytes = data.bytes;
          after = bytes[next]!;
        }
      }
      count = (count + 1) | 0;
      at = (next + 1) | 0;
    } while (after === delimiter);

    if (filled !== 0 || !this.isBlank) this.closeRow(firstCell, count);
    return afterLineBreak(bytes, at - 1);
  }

  private readQuoted({ readQuoted }: CellPlan, cell: number, at: number): number {
    const end = readQuoted(this.batch, at + 1, cell);
    return end >= 0 && this.batch.data.bytes[end] === Byte.Quote ? end + 1 : -1;
  }

  private setEmpty(plan: CellPlan, cell: number): void {
    this.batch.set(cell, 0, plan.emptySize);
    if (plan.isRequired) this.lacking ??= plan.column;
  }

  /** The complete path, for whatever the quick one left. Returns the position after the cell. */
  private readAnyCell(plan: CellPlan, cell: number, at: number, limit: number): number {
    const { scanner } = this;
    const { column } = plan;
    const state = scanner.scan(at, limit);
    if (state === CellState.Open) return UNFINISHED;
    this.lines += scanner.lineBreaks;
    if (scanner.hasDoubledQuotes) scanner.undoubleQuotes();
    const { start, end } = scanner;
    if (scanner.isQuoted || end > start) this.isBlank = false;

    if (state === CellState.TextAfterQuote) {
      const reason =
        'Text follows the closing quote. Inside a quoted cell, write each quote twice.';
      this.problem = new LakeError('bad-row', reason, {
        location: { column: column?.name, value: scanner.text() },
      });
      scanner.scanBare(scanner.next);
      return scanner.next;
    }
    if (start === end) this.setEmpty(plan, cell);
    else if (column === undefined) this.skip(plan);
    else if (!this.takeText(plan, cell) && !plan.readContent?.(this.batch, start, end, cell))
      this.convert(plan, column, cell);
    return scanner.next;
  }

  private skip(plan: CellPlan): void {
    if (plan !== this.plans.at(-1)) {
      // An unnamed column is left out of an inferred schema only while it has no value.
      if (this.isInferred)
        this.problem ??= badCell(
          outgrown(),
          `(column ${this.plans.indexOf(plan) + 1})`,
          this.scanner.text(),
        );
      return;
    }
    const reason =
      `The row has more than the ${this.plans.length - 1} cells expected. ` +
      'Put quotes around any cell that holds the separator.';
    this.problem = new LakeError('bad-row', reason, { location: { value: this.scanner.text() } });
  }

  /** Sets a string cell without making a JavaScript string of it, if it is within its length. */
  private takeText({ textBytes }: CellPlan, cell: number): boolean {
    const { batch, scanner } = this;
    const { start, end } = scanner;
    if (
      textBytes < 0 ||
      (end - start > textBytes && countCodePoints(batch.data.bytes, start, end) > textBytes)
    )
      return false;
    if (scanner.isPlain) batch.setPlain(cell, start, end);
    else batch.setSpecial(cell, start, end);
    return true;
  }

  private convert(plan: CellPlan, column: Column, cell: number): void {
    const text = this.scanner.text();
    const isText = column.type.kind === 'string';
    if (this.nullValues.has(text) || (!isText && text.trim() === '')) {
      // A required string column has no null to give, so there the marker stays text.
      if (plan.emptySize === Size.Null) return this.setEmpty(plan, cell);
    }
    const isOutgrown = this.isInferred && !cellFits(column.type, text, this.spelling);
    const canonical = isOutgrown ? outgrown() : column.type.fromText(text, this.spelling);
    if (!(canonical instanceof Refusal)) return this.batch.setText(cell, column.type, canonical);
    const advice =
      !isText && !isOutgrown && USUAL_NULL_MARKER.test(text)
        ? ' If this marks a missing value, list it in csv.nullValues.'
        : '';
    this.problem ??= badCell(canonical, column.name, text, advice);
  }

  private closeRow(firstCell: number, count: number): void {
    const { batch, absent, defaults } = this;
    for (let index = 0; index < absent.length; index++) batch.setNull(firstCell + absent[index]!);
    if (absent.length > 0) setDefaults(batch, firstCell, defaults.ofEveryRow);
    if (count < this.plans.length - 1 || this.lacking !== undefined) this.refuseIncomplete(count);
    if (this.hasOptionalRecords)
      this.problem ??= completeRecords(batch, firstCell, batch.table.members, defaults);
    if (this.problem === undefined) batch.rowCount++;
  }

  private refuseIncomplete(count: number): void {
    const width = this.plans.length - 1;
    const reason = `The row has ${count} of the ${width} cells expected. It may be cut off, or be a note or a total.`;
    if (count < width) this.problem = new LakeError('bad-row', reason);
    else this.problem ??= badCell(valueRequired(), this.lacking!.name);
  }
}
