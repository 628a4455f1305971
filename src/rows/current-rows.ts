import { err, ok, okAsync, type Result } from 'neverthrow';
import { fail, type LakeError, quote, quoteAll } from '../base/errors.js';
import { contained, type Outcome } from '../base/results.js';
import { badCell, Batch } from '../model/batch.js';
import { leafOf, type PlainRecord } from '../model/records.js';
import { isObject } from '../model/values/nested.js';
import { type Spelling, spellingOfHost } from '../model/values/spelling.js';
import { Refusal, showValue } from '../model/values/value-type.js';
import type { KeptRows, RowShape, Segment } from '../store/kept-rows.js';
import { showName } from '../store/layout.js';
import { Ledger } from '../store/ledger.js';
import type { Manifest } from '../store/manifest.js';
import type { Host } from '../work/host.js';
import { type Batches, chained, scan, type StoredKey } from './read-rows.js';
import { planRows, type RowPlan } from './row-plan.js';
import { fileByFile, type Sources, type Span, spansOfHashes } from './sources.js';

export interface FoundRow {
  readonly record: PlainRecord;
  /** The number of the run that wrote it. */
  readonly sequence: number;
}

export function keptRowsOf(run: Manifest): Result<KeptRows, LakeError> {
  return run.kept
    ? ok(run.kept)
    : fail(
        'no-rows',
        `Run ${run.sequence} of ${quote(showName(run))} kept only its graph. Set keepRows in the definition, and load the data again.`,
      );
}

export function liveRecord(key: StoredKey): PlainRecord | undefined {
  const version = key.liveIn();
  return version === undefined ? undefined : key.recordOf(version);
}

/** Stored rows that are read together. */
export interface Scan {
  readonly sources: Sources;
  readonly span: Span;
  readonly slice?: string;
}

export function scansOf(
  { files }: Host,
  { keys }: RowShape,
  segments: readonly Segment[],
  slice?: string,
): Scan[] {
  const sources = { segments };
  return keys
    ? [{ sources, span: spansOfHashes(files, sources, 1)[0]! }]
    : segments.flatMap((segment) => fileByFile(files, segment)).map((file) => ({ ...file, slice }));
}

/** What has to be read for all rows as of a run. */
export function currentScans(host: Host, run: Manifest): Outcome<Scan[]> {
  return keptRowsOf(run).asyncAndThen(({ shape, segments }) =>
    shape.keys
      ? okAsync(scansOf(host, shape, segments))
      : Ledger.open(host, run.ledger).map(({ slices }) =>
          slices.flatMap(([, { name, segment }]) => scansOf(host, shape, [segment], name)),
        ),
  );
}

/** The records as of a run. */
export function currentRows(host: Host, run: Manifest): Outcome<Batches<PlainRecord>> {
  return keptRowsOf(run)
    .andThen(({ shape }) => planRows(shape))
    .asyncAndThen((plan) =>
      currentScans(host, run).map((all) =>
        chained(all.map((share) => scan(host, plan, share, liveRecord))),
      ),
    );
}

/** A row with only the key in it. That is a value, a list of them, or a record that has them. */
function keyRow(
  { table, keys }: RowPlan,
  key: unknown,
  spelling: Spelling,
): Result<Batch, LakeError> {
  const columns = keys.unique.map((column) => table.columns[column]!);
  const values: unknown[] = isObject(key)
    ? columns.map((column) => leafOf(key, column))
    : [key].flat();
  if (values.length !== columns.length || values.every((value) => value === undefined)) {
    const fields = quoteAll(keys.fields.unique);
    return fail('invalid-options', `Give the values of ${fields}, in a list or in a record.`);
  }
  const batch = new Batch(table);
  batch.openRow(0);
  for (const [index, { type, name }] of columns.entries()) {
    const value = values[index] ?? null;
    const text = value === null ? null : type.fromValue(value, spelling, 0);
    if (text instanceof Refusal) return err(badCell(text, name, showValue(value)));
    if (text === null) batch.setNull(keys.unique[index]!);
    else batch.setText(keys.unique[index]!, type, text);
  }
  return ok(batch);
}

/** Reads one block of each segment. */
export function lookUp(host: Host, run: Manifest, key: unknown): Outcome<FoundRow | undefined> {
  return keptRowsOf(run).asyncAndThen(({ shape, segments }) =>
    (shape.keys ? planRows(shape) : fail('invalid-options', 'The data set has no unique keys.'))
      .andThen((plan) =>
        keyRow(plan, key, spellingOfHost(shape.spelling)).map((row) => ({ plan, row })),
      )
      .asyncAndThen(({ plan, row }) => {
        const { keys } = plan;
        const from = keys.hash(row, 0);
        const share = { sources: { segments }, span: { from, to: from + 1, step: 1 } };
        const found = scan(host, plan, share, (stored) => {
          const version = stored.liveIn();
          return version === undefined ||
            keys.keyText(stored.rowOf(version), 0) !== keys.keyText(row, 0)
            ? undefined
            : {
                record: stored.recordOf(version),
                sequence: stored.window.sequenceOf(version),
              };
        });
        return contained(async () => {
          for await (const batch of found) return batch.map(([first]) => first);
          return ok(undefined);
        });
      }),
  );
}
