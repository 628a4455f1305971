import type { ErrorJson } from '../base/errors.js';
import type { ByteRange } from '../partition/plan-ranges.js';
import type { SourceFile } from '../ports/source.js';
import type { PartFile, PartTarget } from '../store/part-writer.js';
import type { Conversion } from './conversion.js';

/** A share of a run's work. It is plain JSON, and means the same on any thread or machine. */
export interface Task {
  readonly conversion: Conversion;
  readonly ranges: readonly ByteRange<SourceFile>[];
  /** Where the first range's first record starts. Without it, a task in mid-file guesses. */
  readonly exactStart?: number;
  /** Fields that a header must have, because earlier runs filled them. */
  readonly expectedFields: readonly string[];
  readonly target: PartTarget;
}

/** What came of reading and writing some input. */
export interface Written {
  readonly files: readonly PartFile[];
  readonly rows: number;
  /** Fields that had a value in some row. */
  readonly filledFields: readonly string[];
  /** Fields that some header lacked. */
  readonly absentFields: readonly string[];
  /** Names in the input that the schema does not have. */
  readonly skippedColumns: readonly string[];
}

/** Where in their files a task's ranges really lay. */
export interface Seams {
  /** Where the first range's first record started, if the task got that far. */
  began?: number;
  /** Where the record after the last range starts. */
  ended: number;
  /** The lines in the last range. */
  lines: number;
  /** How many ranges were read to their end. */
  rangesRead: number;
}

/** Nothing in a report counts, not even a failure, unless it began where the task before it ended. */
export type TaskReport = Readonly<Seams> &
  ({ readonly written: Written } | { readonly failure: ErrorJson });
