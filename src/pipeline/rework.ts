import { safeTry } from 'neverthrow';
import { fail } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import type { DataStore } from '../lake/data-store.js';
import { noDataSet } from '../store/catalog.js';
import { Ledger } from '../store/ledger.js';
import type { OpenRun } from '../store/open-run.js';
import { commitRun, type RunReport } from './commit-run.js';
import type { StoredDefinition } from './definition.js';
import type { Call } from './execute.js';
import { Load, type Purpose } from './load.js';
import { applyFix, type Fix, readBadRows } from './replay.js';
import { stateOf } from './state.js';
import { loadBadRows } from './stored-bad-rows.js';
import { inferredConversion } from './with-schema.js';

/** A run whose input, if any, is the quarantined rows. */
export function rework(
  store: DataStore,
  definition: StoredDefinition,
  { call, run }: { readonly call: Call; readonly run: OpenRun },
  purpose: Exclude<Purpose, 'source'>,
  fix?: Fix,
): Outcome<RunReport> {
  const state = stateOf(run.previous);
  const badRowFiles = (purpose === 'replay' && state?.badRowFiles) || [];
  return safeTry(async function* () {
    if (purpose === 'replay' && badRowFiles.length === 0)
      return fail('no-input', 'The data set has no quarantined rows.');
    if (state === undefined) return noDataSet(run.name);
    if (badRowFiles.some(({ slice }) => slice !== undefined))
      return fail(
        'invalid-options',
        'A slice is replaced whole. Correct its input, and run it again.',
      );
    const { schema } = state.definition;
    const stored = yield* loadBadRows(store, definition, badRowFiles);
    const { rows, isMended } = yield* applyFix(stored, fix);
    const ledger = yield* Ledger.open(run.ports, run.previous!.ledger);
    const load = new Load(run, call, ledger, definition, { isMended }, purpose);
    // The rows have been selected already, and none that is still bad may be lost to a limit.
    const attempt = yield* load.read(readBadRows(rows), {
      ...(definition.schema
        ? { ...definition, schema: definition.schema }
        : inferredConversion(definition, schema, schema)),
      records: undefined,
      maxBadRows: Math.max(rows.length, definition.maxBadRows ?? 0),
    });
    const filtered = attempt.written.filtered + stored.length - rows.length;
    const written = yield* load.finish({ ...attempt, written: { ...attempt.written, filtered } });
    return commitRun(store, run, written);
  });
}
