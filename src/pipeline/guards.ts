import { err, ok, type Result } from 'neverthrow';
import { fail, type LakeError } from '../base/errors.js';
import type { Manifest } from '../store/manifest.js';
import { missingColumns } from './column-notes.js';
import type { PipelineState } from './state.js';
import type { Written } from './task.js';

export function stillFilled(
  previous: PipelineState | undefined,
  { absentFields, unmetFields = [], filledFields }: Written,
  isAllowed: boolean,
): string[] {
  const gone = isAllowed ? [...absentFields, ...unmetFields] : [];
  return [
    ...new Set([
      ...(previous?.filledFields ?? []).filter((field) => !gone.includes(field)),
      ...filledFields,
    ]),
  ];
}

/**
 * Records with keys have no header, and may leave a field out. It counts as gone if no record of a
 * full refresh has it, or if an append brings a new one in its stead.
 */
export function checkKeysKept(
  written: Written,
  expectedFields: readonly string[],
  appends: boolean,
): Result<void, LakeError> {
  const { unmetFields = [], filledFields, skippedColumns } = written;
  const lost = unmetFields.filter(
    (field) => expectedFields.includes(field) && !filledFields.includes(field),
  );
  const fresh = [
    ...skippedColumns,
    ...filledFields.filter((field) => !expectedFields.includes(field)),
  ];
  return lost.length === 0 || (appends && fresh.length === 0)
    ? ok()
    : err(missingColumns(lost, fresh));
}

/** A cut-off export must not wipe out a data set. */
export function checkShrinking(
  rows: number,
  previous: Manifest | undefined,
): Result<void, LakeError> {
  const before = previous?.totals.rows ?? 0;
  if (rows * 2 >= before) return ok();
  return fail(
    'shrink-refused',
    `The data set would shrink from ${before} rows to ${rows}. Check that the input is complete, or run with allowShrink.`,
  );
}
