import { ok, okAsync } from 'neverthrow';
import * as v from 'valibot';
import { fail, quote } from '../base/errors.js';
import { wholeNumber } from '../base/options.js';
import { type Outcome, steps } from '../base/results.js';
import { type Change, changesOf } from '../rows/changes.js';
import { type Batches, chained, unwrapped } from '../rows/read-rows.js';
import { type Catalog, noDataSet } from '../store/catalog.js';
import { type DataSetName, showName } from '../store/layout.js';
import type { Manifest } from '../store/manifest.js';
import type { Host } from '../work/host.js';

/** A run's id or its sequence number. */
export type RunRef = string | number;

export const runRef = v.union([v.string(), wholeNumber(1)], "must be a run's id or its sequence.");

/** A kept run, by default the newest. */
export function findRun(catalog: Catalog, name: DataSetName, given?: RunRef): Outcome<Manifest> {
  const ref = /^\d+$/.test(String(given)) ? Number(given) : given;
  return steps(catalog, async function* () {
    const newest = yield* this.newest(name);
    if (newest === undefined) return noDataSet(name);
    let run: Manifest | undefined = newest;
    if (typeof ref === 'number') run = yield* this.run(newest, ref);
    while (typeof ref === 'string' && run && run.run !== ref)
      run = yield* this.run(newest, run.sequence - 1);
    return run
      ? ok(run)
      : fail(
          'not-found',
          `${quote(showName(name))} has no run ${quote(String(ref))}. It may have been pruned; listRuns shows those that are kept.`,
        );
  });
}

/** The changes of each run after `since`. Without that, the oldest kept run's records come as inserted. */
export function changesSince(
  host: Host,
  catalog: Catalog,
  name: DataSetName,
  since: RunRef | undefined,
): Outcome<Batches<Change>> {
  return findRun(catalog, name).andThen((newest) =>
    (since === undefined ? catalog.oldest(newest) : findRun(catalog, name, since)).map((first) => {
      let previous = first;
      const next = (): Outcome<Batches<Change>> =>
        catalog
          .run(newest, previous.sequence + 1)
          .andThen((run) => (run ? okAsync(run) : findRun(catalog, name, previous.sequence + 1)))
          .map((run) => {
            const changes = changesOf(host, run, previous);
            previous = run;
            return changes;
          });
      const later = Array.from({ length: newest.sequence - first.sequence }, () => unwrapped(next));
      return chained(since === undefined ? [changesOf(host, first), ...later] : later);
    }),
  );
}
