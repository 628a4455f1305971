import type { LakeError } from '../base/errors.js';
import type { Survey } from '../infer/survey.js';
import type { Original } from '../model/batch.js';
import type { Table } from '../model/table.js';
import type { RecordFiller } from './objects/record-filler.js';
import { BATCH_CELLS } from './reader.js';

/** Where a parser puts what it reads. All the parsers of a task share one. */
export interface Intake {
  /** Has the batch, and the rules for reading values. */
  readonly filler: RecordFiller;
  /** If set, records are shown to it untyped, and the batch stays empty. */
  readonly survey?: Survey;
  /** The most rows in a batch. */
  readonly batchRows: number;
  isUtf8(bytes: Uint8Array): boolean;
  /** Offers a bad row for quarantine. Returns an error if the reading has to stop. */
  reject(error: LakeError, original: () => Original): LakeError | undefined;
  /** Tells how a file's header differs from the table. Returns an error if the reading has to stop. */
  noteHeader(
    absentColumns: readonly number[],
    unknownNames: readonly string[],
  ): LakeError | undefined;
}

export function takeRecord(
  { survey, filler }: Intake,
  record: unknown,
  position: number,
): LakeError | undefined {
  return survey ? survey.addRecord(record) : filler.append(record, position);
}

export function batchRowsOf({ columns }: Table): number {
  return Math.ceil(BATCH_CELLS / columns.length) | 0;
}
