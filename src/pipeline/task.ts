import type { ByteRange } from '../partition/plan-ranges.js';
import type { SourceFile } from '../ports/source.js';
import type { RowTarget } from '../rows/segment-writer.js';
import type { Spill, SpillTarget } from '../rows/spill.js';
import type { RowFile } from '../store/kept-rows.js';
import type { PartFile, PartTarget } from '../store/part-writer.js';
import type { Ending, Host } from '../work/host.js';
import type { Conversion, ReadOptions } from './conversion.js';
import type { BadRow } from './quarantine.js';
import type { UserFunctions } from './user-code.js';

/** Which of a run's tasks one is. */
export interface TaskPlace {
  readonly index: number;
  readonly count: number;
  /** Of all the tasks together, if that is known. */
  readonly inputBytes: number | undefined;
}

/** Where a task puts what it reads. Rows with keys go only to a spill, to be merged. */
export interface Outputs {
  readonly parts?: PartTarget;
  readonly rows?: RowTarget;
  readonly spill?: SpillTarget;
}

export interface WriteWork {
  readonly kind: 'write';
  readonly conversion: Conversion;
  /** Fields that a header must have, because earlier runs filled them. */
  readonly expectedFields: readonly string[];
  readonly outputs: Outputs;
}

/** Reads untyped, to infer a schema. */
export interface SurveyWork {
  readonly kind: 'survey';
  readonly options: ReadOptions;
}

/** A share of a run's work. It is plain JSON, and means the same on any thread or machine. */
export interface Task {
  readonly work: WriteWork | SurveyWork;
  readonly ranges: readonly ByteRange<SourceFile>[];
  /** Where the first range's first record starts. Without it, a task in mid-file guesses. */
  readonly exactStart?: number;
}

export interface TaskHost extends Host {
  readonly functions?: UserFunctions;
}

/** What came of reading and writing some input. */
export interface Written {
  readonly files: readonly PartFile[];
  readonly rowFiles: readonly RowFile[];
  readonly spills: readonly Spill[];
  /** Those accepted. */
  readonly rows: number;
  readonly filtered: number;
  readonly badRows: readonly BadRow[];
  /** Values of the cursor's field, as canonical text, among which is its greatest. */
  readonly cursors: readonly string[];
  /** Fields that had a value in some row. */
  readonly filledFields: readonly string[];
  /** Fields that some header lacked. */
  readonly absentFields: readonly string[];
  /** Fields whose key no record had. Undefined if no record had keys. */
  readonly unmetFields?: readonly string[];
  /** Fields whose key some record lacked. */
  readonly optionalFields: readonly string[];
  /** Names in the input that the schema does not have. */
  readonly skippedColumns: readonly string[];
}

/** Where in their files a task's ranges really lay. */
export interface Seams {
  /** Where the first range's first record started, if that is in mid-file and the task got so far. */
  began?: number;
  /** Where the record after the last range starts. */
  ended: number;
  /** The lines, or else the records, in the last range. */
  passed: number;
}

/** Nothing in a report counts, not even a failure, unless it began where the task before it ended. */
export type TaskReport<T> = Readonly<Seams> & Ending<T>;
