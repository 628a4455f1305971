import { ok, type Result } from 'neverthrow';
import * as v from 'valibot';
import { fail, type LakeError } from '../base/errors.js';
import { callback, checkOptions, optionsOf, wholeNumber } from '../base/options.js';
import { finishing, type Outcome, steps } from '../base/results.js';
import type { Table } from '../model/table.js';
import type { Source } from '../ports/source.js';
import { deriveOntology } from '../rdf/ontology.js';
import type { DataStore, Snapshot } from '../store/data-store.js';
import type { Manifest } from '../store/manifest.js';
import type { OpenRun } from '../store/open-run.js';
import { type CheckedDefinition, checkDefinition, type PipelineDefinition } from './definition.js';
import { type DryRun, dryRun } from './dry-run.js';
import { checkContinuity, checkShrinking, nextState, stateOf } from './guards.js';
import type { Interrupt } from './interrupt.js';
import type { Input } from './open-source.js';
import {
  withSource,
  type WriteOptions,
  writeOpenSource,
  type WrittenSource,
} from './write-source.js';

export interface RunOptions extends Pick<WriteOptions, 'signal' | 'onProgress'> {
  /** Lets a full refresh shrink the data set by more than half. */
  readonly allowShrink?: boolean;
  /** Lets a header lack a column that earlier runs filled. */
  readonly allowMissingColumns?: boolean;
  /** Replaces the data set with this run's input, whatever earlier runs held or how they were defined. */
  readonly rebuild?: boolean;
}

export interface DryRunOptions extends Pick<WriteOptions, 'signal'> {
  /** Default 5. */
  readonly rows?: number;
}

export interface RunReport
  extends
    Pick<Manifest, 'run' | 'sequence' | 'commitToken' | 'kind' | 'directory' | 'files' | 'counts'>,
    Pick<WrittenSource, 'skippedColumns' | 'tasks' | 'workers'> {
  /** The folder of `files`, as a database would name it. */
  readonly loadPath: string;
}

const flag = v.optional(v.boolean());
const signal = v.optional(
  v.custom<AbortSignal>(
    (value) => typeof (value as AbortSignal | null)?.addEventListener === 'function',
    'must be an AbortSignal.',
  ),
);
const runOptions = optionsOf<RunOptions>({
  signal,
  onProgress: v.optional(callback<RunOptions['onProgress']>()),
  allowShrink: flag,
  allowMissingColumns: flag,
  rebuild: flag,
});
const dryRunOptions = optionsOf<DryRunOptions>({ signal, rows: v.optional(wholeNumber(1)) });

/** Keeps one data set of a store in step with a source. */
export class Pipeline {
  private constructor(
    private readonly store: DataStore,
    private readonly checked: CheckedDefinition,
  ) {}

  /** A pipeline, or one error whose `mistakes` are all that is wrong with the definition. */
  static create(store: DataStore, definition: PipelineDefinition): Result<Pipeline, LakeError> {
    if (typeof store?.beginRun !== 'function') {
      return fail(
        'invalid-options',
        'The first argument must be a DataStore. Unwrap the Result that opening one gives.',
      );
    }
    return checkDefinition(definition).map((checked) => new Pipeline(store, checked));
  }

  get table(): Table {
    return this.checked.plan.root.table;
  }

  /** Reads the source and commits it as the data set's next run, whole or not at all. */
  run(source: Source, options: RunOptions = {}): Outcome<RunReport> {
    return checkOptions(runOptions, options).asyncAndThen(() =>
      withSource(source, options.signal, (input, interrupt) =>
        this.store.beginRun(this.checked.definition).andThen((run) =>
          finishing(
            () => this.load(run, input, interrupt, options),
            () => run.abort(),
          ),
        ),
      ),
    );
  }

  /** Shows how the first rows would be read and written. It writes nothing. */
  dryRun(source: Source, options: DryRunOptions = {}): Outcome<DryRun> {
    return checkOptions(dryRunOptions, options).asyncAndThen(({ rows = 5 }) =>
      withSource(source, options.signal, (input, interrupt) =>
        dryRun(input, this.checked, rows, this.store.ports.codec, interrupt),
      ),
    );
  }

  /** A folder that holds exactly the current graph. */
  snapshot(): Outcome<Snapshot> {
    return this.store.snapshot(this.checked.definition);
  }

  private load(
    run: OpenRun,
    input: Input,
    interrupt: Interrupt,
    options: RunOptions,
  ): Outcome<RunReport> {
    const { checked } = this;
    const { definition, plan } = checked;
    const previous = options.rebuild ? undefined : run.previous;
    const state = stateOf(previous);
    const appends = definition.strategy === 'full-refresh-append' && previous !== undefined;

    return steps(this, async function* () {
      yield* checkContinuity(checked, state);
      const expectedFields = options.allowMissingColumns ? [] : (state?.filledFields ?? []);
      const job = {
        run,
        conversion: definition,
        expectedFields,
        interrupt,
        onProgress: options.onProgress,
      };
      const written = yield* writeOpenSource(input, job);
      if (!appends && !options.allowShrink) yield* checkShrinking(written.rows, previous);
      const manifest = yield* run.commit({
        files: written.files,
        ontology: deriveOntology(plan, definition.model),
        format: plan.format,
        kind: appends ? 'change' : 'whole',
        counts: { read: written.rows, inserted: written.rows },
        state: nextState(checked, state, written),
      });
      const { sequence, commitToken, kind, directory, files, counts } = manifest;
      const { skippedColumns, tasks, workers } = written;
      const loadPath = this.store.loadPath(manifest);
      return ok({
        run: run.id,
        sequence,
        commitToken,
        kind,
        directory,
        loadPath,
        files,
        counts,
        skippedColumns,
        tasks,
        workers,
      });
    });
  }
}
