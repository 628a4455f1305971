import { err, ok, okAsync } from 'neverthrow';
import * as v from 'valibot';
import { checkKind } from '../base/arguments.js';
import type { LakeError } from '../base/errors.js';
import { checkOptions, flag, optionsOf, signalRule } from '../base/options.js';
import { type Outcome, steps } from '../base/results.js';
import type { AsOf, DataStore } from '../lake/data-store.js';
import { findRun, runRef } from '../lake/history.js';
import { type Commit, type Destination, type Holding, isSameCommit } from '../ports/destination.js';
import { Catalog } from '../store/catalog.js';
import { checkName, type DataSetName, sequenceInToken, showName } from '../store/layout.js';
import type { Manifest } from '../store/manifest.js';
import { checkSignal } from '../work/interrupt.js';
import { oneAtATime } from '../work/one-at-a-time.js';
import { deliveredGraph } from './delivered-graph.js';
import { deliveredRows } from './delivered-rows.js';
import { checkDestination, checkOwner } from './destination-checks.js';

export interface SyncOptions extends AsOf {
  /** Replaces whatever the destination holds, although another data set or program wrote it. */
  readonly takeOver?: boolean;
  readonly signal?: AbortSignal;
}

export interface SyncStep extends Pick<Manifest, 'run' | 'sequence' | 'commitToken'> {
  /** `whole` if the destination was loaded from the snapshot as of this run. */
  readonly kind: Manifest['kind'];
}

/** The run that the destination now holds. */
export interface SyncReport extends Omit<SyncStep, 'kind'> {
  /** What this call committed to it, in order. It is empty if the destination was up to date. */
  readonly applied: readonly SyncStep[];
}

const syncOptions = optionsOf<SyncOptions>({
  asOf: v.optional(runRef),
  takeOver: flag,
  signal: signalRule,
});

function commitOf(manifest: Manifest): Commit {
  const { dataSetId, commitToken, run } = manifest;
  return { dataSet: showName(manifest), dataSetId, commitToken, run };
}

function isAboutTheRun({ code, retryable }: LakeError): boolean {
  return (
    !retryable &&
    ['bad-row', 'record-too-large', 'database-failed', 'table-mismatch', 'corrupt'].includes(code)
  );
}

class Sync {
  private readonly catalog: Catalog;
  private readonly applied: SyncStep[] = [];
  /** The commit that the destination is thought to have. */
  private held: Commit | undefined;

  constructor(
    private readonly store: DataStore,
    private readonly name: DataSetName,
    private readonly destination: Destination,
    private readonly options: SyncOptions,
  ) {
    this.catalog = new Catalog(store.ports);
  }

  run(): Outcome<SyncReport> {
    return this.destination.inspect(this.options.signal).andThen((holding) => this.from(holding));
  }

  /** The store is read after the destination, which therefore cannot be ahead through another caller. */
  private from(holding: Holding): Outcome<SyncReport> {
    const { destination, options, applied } = this;
    this.held = holding.commit;
    return findRun(this.catalog, this.name, options.asOf)
      .andThrough(({ dataSetId }) =>
        checkOwner(destination, holding, dataSetId, options.takeOver ?? false),
      )
      .andThrough((goal) =>
        this.applyChanges(holding, goal).andThen((isDone) =>
          isDone ? okAsync(true) : this.apply(goal, 'whole'),
        ),
      )
      .map(({ run, sequence, commitToken }): SyncReport => ({
        run,
        sequence,
        commitToken,
        applied,
      }))
      .orElse((error) =>
        error.code === 'conflict'
          ? destination
              .inspect(this.options.signal)
              .andThen((now) => (isSameCommit(now.commit, this.held) ? err(error) : this.from(now)))
          : err(error),
      );
  }

  /** Gives false if changes cannot lead from what the destination holds to the goal. */
  private applyChanges({ commit, isEmpty, isDamaged }: Holding, goal: Manifest): Outcome<boolean> {
    if (commit?.dataSetId !== goal.dataSetId || isDamaged) return okAsync(false);
    if (isSameCommit(commit, commitOf(goal))) return okAsync(!isEmpty || goal.totals.rows === 0);
    const held = sequenceInToken(commit.commitToken);
    if (isEmpty || !(held >= goal.wholeSince && held < goal.sequence)) return okAsync(false);
    return steps(this, async function* () {
      for (let sequence = held + 1; sequence <= goal.sequence; sequence++) {
        const run = yield* this.catalog.run(goal, sequence);
        if (run?.parent !== this.held!.run) return ok(false);
        const isApplied = yield* this.apply(run, 'change').orElse((error) =>
          // The run may have been pruned meanwhile, or hold a value that a later one corrects.
          error.code === 'not-found' || (sequence < goal.sequence && isAboutTheRun(error))
            ? ok(false)
            : err(error),
        );
        if (!isApplied) return ok(false);
      }
      return ok(true);
    });
  }

  private apply(manifest: Manifest, kind: SyncStep['kind']): Outcome<boolean> {
    const { store } = this;
    const { signal, takeOver = false } = this.options;
    const { run, sequence, commitToken } = manifest;
    const commit = commitOf(manifest);
    return checkSignal(signal)
      .asyncAndThen(() =>
        this.destination.apply({
          kind,
          commit,
          after: this.held,
          takeOver,
          signal,
          graph: () => deliveredGraph(store, manifest, kind, signal),
          rows: () => deliveredRows(store.ports, manifest, kind, signal),
        }),
      )
      .map((answer) => {
        if (answer !== 'applied') return false;
        this.held = commit;
        this.applied.push({ run, sequence, commitToken, kind });
        return true;
      });
  }
}

/** Brings a destination up to a data set's newest run. Each run reaches it exactly once. */
export function syncDataSet(
  store: DataStore,
  dataSet: DataSetName,
  destination: Destination,
  options: SyncOptions = {},
): Outcome<SyncReport> {
  return checkKind(store, 'beginRun', 'a DataStore')
    .andThen(() => checkOptions(syncOptions, options))
    .andThen(() => checkName(dataSet))
    .andThrough(() => checkDestination(destination))
    .asyncAndThen((name) =>
      oneAtATime(destination, () => new Sync(store, name, destination, options).run()),
    );
}
