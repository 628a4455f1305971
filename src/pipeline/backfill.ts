import { err, ok, safeTry } from 'neverthrow';
import { amended, fail } from '../base/errors.js';
import { callback, checkOptions } from '../base/options.js';
import type { Outcome } from '../base/results.js';
import type { Source } from '../ports/source.js';
import { backfillRange, type BackfillRange, valuesOf } from './backfill-range.js';
import type { RunReport } from './commit-run.js';
import { type StoredDefinition, strategyOf } from './definition.js';
import { backfillOptions, type BackfillOptions, type RunOptions } from './run-options.js';
import type { SourceContext, SourceFunction } from './source-progress.js';

/** Gives the source of one step. `next` is where the step after it starts. */
export type StepSource<Value> = (
  value: Value,
  context: { readonly next: Value } & Pick<SourceContext, 'signal'>,
) => Source | PromiseLike<Source>;

/** A day has one name, whether the range gave it as a date or as its midnight. */
function nameOf(value: string | number): string {
  return String(value).replace('T00:00:00Z', '');
}

/** Each step's run has an id, so one that is done does nothing. */
export function backfill(
  definition: StoredDefinition,
  range: BackfillRange,
  sourceOf: StepSource<unknown>,
  options: BackfillOptions,
  run: (source: SourceFunction, options: RunOptions) => Outcome<RunReport>,
): Outcome<RunReport[]> {
  const strategy = strategyOf(definition);
  return safeTry(async function* () {
    const { id = '', ...others } = yield* checkOptions(backfillOptions, options);
    const values = yield* checkOptions(backfillRange, range).andThen(valuesOf);
    yield* checkOptions(callback(), sourceOf);
    if (strategy === 'full-refresh' || definition.deleteMissing)
      return fail(
        'invalid-options',
        'Each step would replace the one before. A backfill needs a strategy that adds, and no deleteMissing.',
      );
    const reports: RunReport[] = [];
    for (const [index, value] of values.slice(0, -1).entries()) {
      const next = values[index + 1]!;
      const outcome = await run(({ signal }) => sourceOf(value, { next, signal }), {
        ...others,
        rawDate: typeof value === 'string' ? value : undefined,
        runId: `backfill ${JSON.stringify([id, nameOf(value), nameOf(next)])}`,
        slice: strategy === 'incremental-drop-and-load' ? nameOf(value) : undefined,
      });
      if (outcome.isOk()) reports.push(outcome.value);
      // Steps before the first with any record have no data set to commit to.
      else if (outcome.error.code !== 'nothing-to-infer') {
        const reason = `${outcome.error.reason} The backfill stopped at ${value}.`;
        return err(amended(outcome.error, { reason }));
      }
    }
    return ok(reports);
  });
}
