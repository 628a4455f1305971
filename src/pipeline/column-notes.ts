import { LakeError, quoteAll } from '../base/errors.js';
import type { RecordFiller } from '../formats/objects/record-filler.js';
import { everLeftOut, neverMet } from '../formats/objects/record-plan.js';
import { outgrown } from '../infer/fits.js';
import { badCell, type Batch } from '../model/batch.js';
import { UNNAMED } from '../table/match-header.js';
import type { Written } from './task.js';

export function missingColumns(lost: readonly string[], unknown: readonly string[]): LakeError {
  const instead = unknown.length > 0 ? ` It has the unknown ${quoteAll(unknown)}.` : '';
  return new LakeError(
    'missing-columns',
    `The input lacks ${quoteAll(lost)}, which earlier runs filled.${instead} Give a renamed field an alias, or run with allowMissingColumns.`,
  );
}

function hasValue(batch: Batch, column: number): boolean {
  for (let cell = column; cell < batch.rowCount * batch.width; cell += batch.width) {
    if (!batch.isNull(cell) && batch.size(cell) !== 0) return true;
  }
  return false;
}

/** Notes how a task's input differs from its table. */
export class ColumnNotes {
  private readonly fields: readonly string[];
  private readonly absent = new Set<string>();
  private readonly skipped = new Set<string>();
  private emptyColumns: number[];
  private hasRows = false;
  /** Of the file being read. A default does not count as filling them. */
  private absentColumns: ReadonlySet<number> = new Set();

  constructor(
    private readonly filler: RecordFiller,
    private readonly expectedFields: readonly string[],
  ) {
    this.fields = filler.batch.table.columns.map(({ field }) => field);
    this.emptyColumns = this.fields.map((_, column) => column);
  }

  startFile(): void {
    this.absentColumns = new Set();
  }

  noteHeader(
    absentColumns: readonly number[],
    unknownNames: readonly string[],
  ): LakeError | undefined {
    const named = unknownNames.find((name) => !UNNAMED.test(name));
    if (this.filler.isInferred && named !== undefined) return badCell(outgrown(), named);
    this.absentColumns = new Set(absentColumns);
    const absent = absentColumns.map((column) => this.fields[column]!);
    for (const field of absent) this.absent.add(field);
    for (const name of unknownNames) this.skipped.add(name);
    const lost = absent.filter((field) => this.expectedFields.includes(field));
    return lost.length > 0 ? missingColumns(lost, unknownNames) : undefined;
  }

  noteBatch(batch: Batch): void {
    this.hasRows = true;
    this.emptyColumns = this.emptyColumns.filter(
      (column) => this.absentColumns.has(column) || !hasValue(batch, column),
    );
  }

  summary(): Pick<
    Written,
    'filledFields' | 'absentFields' | 'unmetFields' | 'optionalFields' | 'skippedColumns'
  > {
    const { plan, batch, serial, unknownKeys } = this.filler;
    const empty = new Set(this.emptyColumns);
    const hadKeys = serial > 0 && (this.hasRows || unknownKeys.size > 0);
    return {
      filledFields: this.fields.filter((_, column) => !empty.has(column)),
      absentFields: [...this.absent],
      unmetFields: hadKeys ? neverMet(plan, batch.table) : undefined,
      optionalFields: everLeftOut(plan, batch.table),
      skippedColumns: [...this.skipped, ...unknownKeys],
    };
  }
}
