import { err, ok, type Result } from 'neverthrow';
import type * as v from 'valibot';
import { checkKind } from '../base/arguments.js';
import type { LakeError } from '../base/errors.js';
import { checkOptions } from '../base/options.js';
import { finishing, type Outcome } from '../base/results.js';
import type {
  AsOf,
  DataStore,
  LookedUp,
  RowsOptions,
  Since,
  Snapshot,
  SnapshotOptions,
} from '../lake/data-store.js';
import type { RunRef } from '../lake/history.js';
import type { PlainRecord } from '../model/records.js';
import type { Table } from '../model/table.js';
import type { Destination } from '../ports/destination.js';
import type { Change } from '../rows/changes.js';
import type { PartitionSummary } from '../rows/partitions.js';
import type { Batches } from '../rows/read-rows.js';
import { conflict } from '../store/catalog.js';
import { Ledger } from '../store/ledger.js';
import type { OpenRun } from '../store/open-run.js';
import type { PruneOptions, PruneReport } from '../store/prune.js';
import { syncDataSet, type SyncOptions, type SyncReport } from '../sync/sync.js';
import { type AnySource, type UseInput, withAnySource } from './any-source.js';
import type { BackfillRange } from './backfill-range.js';
import { backfill, type StepSource } from './backfill.js';
import { commitRun, repeatedReport, reportOf, type RunReport } from './commit-run.js';
import {
  checkDefinition,
  type CheckedDefinition,
  type PipelineDefinition,
  type StoredDefinition,
} from './definition.js';
import { dryRun, type DryRun } from './dry-run.js';
import { type Call, withCall } from './execute.js';
import { loadSource } from './load-source.js';
import type { Input } from './open-source.js';
import type { BadRow } from './quarantine.js';
import { rebuildFromRaw, type RebuildOptions, type Restored } from './rebuild-from-raw.js';
import { rework } from './rework.js';
import {
  type BackfillOptions,
  dryRunOptions,
  type DryRunOptions,
  replayOptions,
  type ReplayOptions,
  runOptions,
  type RunOptions,
  writeOptions,
  type WriteOptions,
} from './run-options.js';
import { SourceProgress } from './source-progress.js';
import { stateOf } from './state.js';
import { loadBadRows } from './stored-bad-rows.js';
import { inferFromAll, withSchema } from './with-schema.js';

/** One call of the host's, with a run begun. A run writes nothing until it is asked to. */
interface Begun {
  readonly use: UseInput;
  readonly call: Call;
  readonly run: OpenRun;
}

/** Keeps one data set of a store in step with a source. */
export class Pipeline {
  /** Undefined if the schema is inferred. */
  readonly table: Table | undefined;
  private readonly definition: StoredDefinition;

  private constructor(
    private readonly store: DataStore,
    private readonly checked: CheckedDefinition,
  ) {
    this.table = checked.table;
    this.definition = checked.definition;
  }

  /** A pipeline, or one error whose `mistakes` are all that is wrong with the definition. */
  static create(store: DataStore, definition: PipelineDefinition): Result<Pipeline, LakeError> {
    return checkKind(store, 'beginRun', 'a DataStore')
      .andThen(() => checkDefinition(definition, store.settings))
      .map((checked) => new Pipeline(store, checked));
  }

  /** Reads the source and commits it as the data set's next run, whole or not at all. */
  run(source: AnySource, options: RunOptions = {}): Outcome<RunReport> {
    return this.load(source, options);
  }

  /** Replaces the data set with what its landings in Raw give under this definition. */
  rebuildFromRaw(options: RebuildOptions = {}): Outcome<RunReport[]> {
    return rebuildFromRaw(this.store, this.definition, options, {
      run: (...given) => this.load(...given),
      inferSchema: (...given) => this.inferSchema(...given),
    });
  }

  /** Makes one run for each step of a range. Called again, it passes over the steps that are done. */
  backfill<Range extends BackfillRange>(
    range: Range,
    sourceOf: StepSource<Range['from'] extends number ? number : string>,
    options: BackfillOptions = {},
  ): Outcome<RunReport[]> {
    return backfill(
      this.definition,
      range,
      sourceOf as StepSource<unknown>,
      options,
      (source, given) => this.run(source, given),
    );
  }

  /** Shows how the first rows would be read and written. It writes nothing. */
  dryRun(source: AnySource, options: DryRunOptions = {}): Outcome<DryRun> {
    return this.look(source, dryRunOptions, options, (input, { call, run }) =>
      withSchema(
        input,
        this.definition,
        stateOf(run.previous)?.definition.schema,
        call,
        (conversion) => dryRun(input, conversion, options.rows ?? 5, call),
      ),
    );
  }

  /** Reads all of the source, and gives an Avro schema that holds it. It writes nothing. */
  inferSchema(source: AnySource, options: WriteOptions = {}): Outcome<object> {
    return this.look(source, writeOptions, options, (input, { call }) =>
      inferFromAll(input, this.definition, undefined, call),
    );
  }

  /** A folder that holds exactly the graph, now or as of an earlier run. */
  snapshot(options?: SnapshotOptions): Outcome<Snapshot> {
    return this.store.snapshot(this.definition, options);
  }

  /** Applies to a destination every run that it has not yet seen. */
  sync(destination: Destination, options?: SyncOptions): Outcome<SyncReport> {
    return syncDataSet(this.store, this.definition, destination, options);
  }

  /** The records, now or as of an earlier run, a batch at a time. */
  rows(options?: RowsOptions): Batches<PlainRecord> {
    return this.store.rows(this.definition, options);
  }

  /** The partitions that have rows. */
  partitions(options?: AsOf): Outcome<PartitionSummary[]> {
    return this.store.partitions(this.definition, options);
  }

  /** The record with a key, and the run that wrote it. */
  lookup(key: unknown, options?: AsOf): Outcome<LookedUp | undefined> {
    return this.store.lookup(this.definition, key, options);
  }

  /** What each run after `since` did to the records, a batch at a time. */
  changes(options?: Since): Batches<Change> {
    return this.store.changes(this.definition, options);
  }

  /** Commits a new run that has the graph, the rows and the source's progress of an earlier one. */
  rollback(to: RunRef): Outcome<RunReport> {
    return this.store.rollback(this.definition, to).map((run) => reportOf(this.store, run));
  }

  /** Removes old runs, if asked to, and whatever no kept run needs. */
  prune(options?: PruneOptions): Outcome<PruneReport> {
    return this.store.prune(this.definition, options);
  }

  /** Writes the graph anew from the kept rows, if this definition would write it otherwise. */
  remap(options: WriteOptions = {}): Outcome<RunReport> {
    return this.begin([], writeOptions, options, (begun) =>
      rework(this.store, this.definition, begun, 'remap'),
    );
  }

  /** Leaves one version of each record in the kept rows, and one copy of it in the graph. */
  vacuum(options: WriteOptions = {}): Outcome<RunReport> {
    return this.begin([], writeOptions, options, (begun) =>
      rework(this.store, this.definition, begun, 'vacuum'),
    );
  }

  /** The quarantined rows that the data set lacks. */
  badRows(): Outcome<BadRow[]> {
    return this.store
      .beginRun(this.definition)
      .andThen((run) =>
        loadBadRows(this.store, this.definition, stateOf(run.previous)?.badRowFiles ?? []),
      );
  }

  /** Reads the quarantined rows again, under this definition, and adds those that now fit. */
  replay(options: ReplayOptions = {}): Outcome<RunReport> {
    return this.begin([], replayOptions, options, (begun) =>
      rework(this.store, this.definition, begun, 'replay', options.fix),
    );
  }

  private load(source: AnySource, options: RunOptions, restored?: Restored): Outcome<RunReport> {
    const { store, definition } = this;
    return this.begin(source, runOptions, options, ({ use, call, run }) =>
      Ledger.open(run.ports, run.previous?.ledger).andThen((ledger) => {
        if (restored && restored.parent !== run.previous?.run) return conflict(run.name);
        const done = options.runId === undefined ? undefined : ledger.get('run', options.runId);
        return done
          ? ok(repeatedReport(store, run.previous!, done))
          : loadSource(run, call, ledger, definition, { ...options, restored }, use).andThen(
              (written) => commitRun(store, run, written),
            );
      }),
    );
  }

  private begin<T, Options extends WriteOptions>(
    source: AnySource,
    rules: v.GenericSchema<unknown, Options>,
    options: Options,
    work: (begun: Begun) => Outcome<T>,
  ): Outcome<T> {
    const { functions } = this.checked;
    const checked = checkOptions(rules, options);
    const { signal, onProgress } = checked.unwrapOr<WriteOptions>({});
    return withAnySource(source, signal, (use, interrupt) =>
      checked
        .asyncAndThen(() => this.store.beginRun(this.definition))
        .andThen((run) =>
          finishing(
            () =>
              withCall(run, { interrupt, functions, onProgress }, (call) =>
                work({ use, call, run }),
              ),
            (outcome) => outcome.isErr() && run.abort(),
          ).orElse((error) =>
            // What it built on may have been pruned or deleted, once it was no longer the newest.
            error.code === 'not-found'
              ? run.isOvertaken().andThen((is) => (is ? conflict(run.name) : err(error)))
              : err(error),
          ),
        ),
    );
  }

  /** A call that only reads its source, from the beginning. */
  private look<T, Options extends WriteOptions>(
    source: AnySource,
    rules: v.GenericSchema<unknown, Options>,
    options: Options,
    work: (input: Input, begun: Begun) => Outcome<T>,
  ): Outcome<T> {
    return this.begin(source, rules, options, (begun) =>
      begun.use(new SourceProgress(undefined, undefined).contextOf(options.signal), (input) =>
        work(input, begun),
      ),
    );
  }
}
