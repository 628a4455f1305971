import { err, ok, type Result } from 'neverthrow';
import { fail, type LakeError } from '../base/errors.js';
import { rowsOf } from '../store/kept-rows.js';
import type { Manifest } from '../store/manifest.js';
import { missingColumns } from './column-notes.js';
import type { LoadOptions } from './load.js';
import type { PipelineState } from './state.js';
import type { Written } from './task.js';

export function stillFilled(
  previous: PipelineState | undefined,
  { absentFields, unmetFields = [], optionalFields, filledFields }: Written,
  { allowMissingColumns, restored }: LoadOptions,
): string[] {
  const gone = allowMissingColumns ? [...absentFields, ...unmetFields] : [];
  const staysOptional = (field: string): boolean =>
    restored?.unfilledFields.includes(field) === true &&
    (absentFields.includes(field) || optionalFields.includes(field));
  return [
    ...new Set([
      ...(previous?.filledFields ?? []).filter((field) => !gone.includes(field)),
      ...filledFields.filter((field) => !staysOptional(field)),
    ]),
  ];
}

/**
 * Records with keys have no header, and may leave a field out. It counts as gone if no record of a
 * complete input has it. In any other it does only if a key has come in its stead: one that the schema
 * lacks or, for a field that was never left out before, one of `newFields`.
 */
export function checkKeysKept(
  { unmetFields = [], filledFields, skippedColumns }: Written,
  {
    filledFields: expected,
    optionalFields,
  }: Pick<PipelineState, 'filledFields' | 'optionalFields'>,
  newFields: readonly string[] | undefined,
): Result<void, LakeError> {
  const lost = unmetFields.filter(
    (field) => expected.includes(field) && !filledFields.includes(field),
  );
  const isRenamed =
    skippedColumns.length > 0 ||
    (newFields?.length !== 0 && lost.some((field) => !optionalFields.includes(field)));
  return lost.length > 0 && (newFields === undefined || isRenamed)
    ? err(missingColumns(lost, [...skippedColumns, ...(newFields ?? [])]))
    : ok();
}

/** A cut-off export must not wipe out a data set. */
export function checkShrinking(
  rows: number,
  previous: Manifest | undefined,
): Result<void, LakeError> {
  const kept = previous?.kept;
  // With copies, only each executor's own records are known to differ.
  const before = kept?.hasCopies
    ? Math.max(...kept.segments.map(rowsOf))
    : (previous?.totals.rows ?? 0);
  if (rows * 2 >= before) return ok();
  return fail(
    'shrink-refused',
    `The data set would shrink from ${before} rows to ${rows}. Check that the input is complete, or run with allowShrink.`,
  );
}
