import { ok, type Result } from 'neverthrow';
import type * as v from 'valibot';
import { checkKind } from '../base/arguments.js';
import { fail, type LakeError } from '../base/errors.js';
import { checkOptions } from '../base/options.js';
import { finishing, type Outcome, steps } from '../base/results.js';
import type { Table } from '../model/table.js';
import type { Source } from '../ports/source.js';
import type { DataStore, Snapshot } from '../store/data-store.js';
import type { OpenRun } from '../store/open-run.js';
import { commitRun, type RunReport } from './commit-run.js';
import {
  type CheckedDefinition,
  checkDefinition,
  type PipelineDefinition,
  type StoredDefinition,
} from './definition.js';
import { type DryRun, dryRun } from './dry-run.js';
import type { Call } from './execute.js';
import {
  checkContinuity,
  checkKeysKept,
  checkShrinking,
  stateOf,
  stillFilled,
  strategyOf,
} from './guards.js';
import { type Input, withSource } from './open-source.js';
import type { BadRow } from './quarantine.js';
import { applyFix, readBadRows } from './replay.js';
import {
  type DryRunOptions,
  dryRunOptions,
  type ReplayOptions,
  replayOptions,
  type RunOptions,
  runOptions,
  writeOptions,
} from './run-options.js';
import { loadBadRows } from './stored-bad-rows.js';
import { inferFromAll, withSchema } from './with-schema.js';
import { type Job, type WriteOptions, writeRun } from './write-source.js';

/** One call of the host's, with its source open and a run begun. A run writes nothing until it is asked to. */
interface Begun {
  readonly input: Input;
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
      .andThen(() => checkDefinition(definition))
      .map((checked) => new Pipeline(store, checked));
  }

  /** Reads the source and commits it as the data set's next run, whole or not at all. */
  run(source: Source, options: RunOptions = {}): Outcome<RunReport> {
    return this.begin(source, runOptions, options, (begun) => this.load(begun, options));
  }

  /** Shows how the first rows would be read and written. It writes nothing. */
  dryRun(source: Source, options: DryRunOptions = {}): Outcome<DryRun> {
    return this.begin(source, dryRunOptions, options, ({ input, call, run }) =>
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
  inferSchema(source: Source, options: WriteOptions = {}): Outcome<object> {
    return this.begin(source, writeOptions, options, ({ input, call }) =>
      inferFromAll(input, this.definition, undefined, call),
    );
  }

  /** A folder that holds exactly the current graph. */
  snapshot(): Outcome<Snapshot> {
    return this.store.snapshot(this.definition);
  }

  /** The quarantined rows that the current graph lacks. */
  badRows(): Outcome<BadRow[]> {
    return this.store
      .beginRun(this.definition)
      .andThen((run) => loadBadRows(this.store, stateOf(run.previous)?.badRowFiles ?? []));
  }

  /** Reads the quarantined rows again, under this definition, and adds those that now fit to the graph. */
  replay(options: ReplayOptions = {}): Outcome<RunReport> {
    return this.begin([], replayOptions, options, (begun) => this.reload(begun, options));
  }

  private begin<T, Options extends WriteOptions>(
    source: Source,
    rules: v.GenericSchema<unknown, Options>,
    options: Options,
    work: (begun: Begun) => Outcome<T>,
  ): Outcome<T> {
    const checked = checkOptions(rules, options);
    const { signal, onProgress } = checked.unwrapOr<WriteOptions>({});
    return withSource(source, signal, (input, interrupt) =>
      checked
        .asyncAndThen(() => this.store.beginRun(this.definition))
        .andThen((run) => {
          const call = {
            ports: run.ports,
            splitBytes: run.settings.splitBytes,
            interrupt,
            functions: this.checked.functions,
            onProgress,
          };
          return finishing(
            () => work({ input, call, run }),
            (outcome) => outcome.isErr() && run.abort(),
          );
        }),
    );
  }

  private load(
    { input, call, run }: Begun,
    { rebuild, allowShrink, allowMissingColumns = false }: RunOptions,
  ): Outcome<RunReport> {
    const { definition } = this;
    const previous = rebuild ? undefined : run.previous;
    const state = stateOf(previous);
    const appends = strategyOf(definition) === 'full-refresh-append' && previous !== undefined;
    const expectedFields = allowMissingColumns ? [] : (state?.filledFields ?? []);
    const job: Job = {
      run,
      call,
      expectedFields,
      check: (plan) => checkContinuity(definition, plan, state, appends),
    };

    return withSchema(input, definition, state?.definition.schema, call, (conversion) =>
      writeRun(input, conversion, job),
    )
      .andThrough((written) => checkKeysKept(written, expectedFields, appends))
      .andThrough(({ rows }) => (appends || allowShrink ? ok() : checkShrinking(rows, previous)))
      .andThen((written) =>
        commitRun(this.store, run, written, appends, {
          definition: { ...definition, schema: written.schema },
          filledFields: stillFilled(state, written, allowMissingColumns),
          badRowFiles: appends ? (state?.badRowFiles ?? []) : [],
        }),
      );
  }

  private reload({ call, run }: Begun, { fix }: ReplayOptions): Outcome<RunReport> {
    const state = stateOf(run.previous);
    return steps(this, async function* () {
      if (state === undefined || state.badRowFiles.length === 0)
        return fail('no-input', 'The data set has no quarantined rows.');
      const definition = {
        ...this.definition,
        schema: this.definition.schema ?? state.definition.schema,
      };
      const stored = yield* loadBadRows(this.store, state.badRowFiles);
      const rows = await applyFix(stored, fix);
      // The rows have been selected already, and none that is still bad may be lost to a limit.
      const conversion = {
        ...definition,
        isInferred: this.table === undefined,
        records: undefined,
        maxBadRows: Math.max(rows.length, definition.maxBadRows ?? 0),
      };
      const job: Job = {
        run,
        call,
        expectedFields: [],
        check: (plan) => checkContinuity(this.definition, plan, state, true),
      };
      const written = yield* writeRun(readBadRows(rows), conversion, job);
      const filtered = written.filtered + stored.length - rows.length;
      return commitRun(this.store, run, { ...written, filtered }, true, {
        definition,
        filledFields: stillFilled(state, written, false),
        badRowFiles: [],
      });
    });
  }
}
