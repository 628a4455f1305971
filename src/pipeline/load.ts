import { ok, type Result } from 'neverthrow';
import type { LakeError } from '../base/errors.js';
import { finishing, inTurn, type Outcome, steps } from '../base/results.js';
import { type Counts, NO_COUNTS } from '../model/counts.js';
import { deriveOntology } from '../rdf/ontology.js';
import { bucketsFor } from '../rows/spill.js';
import type { Ledger } from '../store/ledger.js';
import type { Manifest } from '../store/manifest.js';
import type { OpenRun, RunContent } from '../store/open-run.js';
import { type Conversion, type ConversionPlan, planConversion } from './conversion.js';
import { type Course, planCourse } from './course.js';
import { type StoredDefinition, strategyOf } from './definition.js';
import type { Call, Sharing } from './execute.js';
import { checkKeysKept, checkShrinking, stillFilled } from './guards.js';
import type { Input } from './open-source.js';
import { DEFAULT_MAX_BAD_ROWS } from './quarantine.js';
import { enterInput, markUnlanded } from './raw-ledger.js';
import { readSource } from './read-source.js';
import type { Restored } from './rebuild-from-raw.js';
import type { Landed } from './reread-raw.js';
import type { RunOptions } from './run-options.js';
import type { Read } from './run-task.js';
import { settleComplete, settleKeys, settlePerExecutor } from './settle-keys.js';
import { settlePartitions } from './settle-partitions.js';
import { namesRows, settleSlices } from './settle-slices.js';
import type { Settled, Settling } from './settle.js';
import { SourceProgress } from './source-progress.js';
import { type PipelineState, stateOf } from './state.js';
import { storeBadRows } from './stored-bad-rows.js';
import type { Outputs, TaskPlace, Written } from './task.js';

/** All that a run has to commit, and what else it found. */
export interface WrittenSource
  extends RunContent, Sharing, Pick<Written, 'badRows' | 'skippedColumns'> {
  readonly counts: Counts;
  /** As given, or as inferred. */
  readonly schema: object;
  /** The files that earlier runs have loaded. */
  readonly skippedFiles: readonly string[];
  /** Whether missing keys were kept, because the key of a quarantined row could not be read. */
  readonly deletionsBlocked: boolean;
  /** Whether a commit would change nothing, and so can be left out. */
  readonly isIdle: boolean;
}

/** The input of a run, read under one schema. */
export interface Attempt {
  readonly conversion: Conversion;
  readonly plan: ConversionPlan;
  readonly course: Course;
  readonly written: Written & Sharing;
}

/** Why there is a run: for a source, for quarantined rows, or only to write stored rows anew. */
export type Purpose = 'source' | 'replay' | 'remap' | 'vacuum';

export interface LoadOptions extends RunOptions {
  /** Set in a rebuild from Raw. */
  readonly restored?: Restored;
  /** Set in a replay whose rows the host has changed. */
  readonly isMended?: boolean;
}

/** The work of one run, from its input to what it commits. */
export class Load {
  /** Undefined in a rebuild. */
  readonly previous: Manifest | undefined;
  readonly state: PipelineState | undefined;
  readonly progress: SourceProgress;
  /** Whether the input is all that the data set is to hold. */
  readonly isComplete: boolean;
  private readonly replaces: boolean;
  private readonly isPerExecutor: boolean;
  private readonly keepsRows: boolean;
  private readonly expectedFields: readonly string[];
  private readonly scratch: string;

  constructor(
    private readonly run: OpenRun,
    private readonly call: Call,
    private readonly ledger: Ledger,
    private readonly definition: StoredDefinition,
    private readonly options: LoadOptions,
    private readonly purpose: Purpose,
  ) {
    const { rdf, keepRows, deleteMissing, cursor } = definition;
    const strategy = strategyOf(definition);
    const isRefresh = strategy === 'full-refresh';
    this.previous = options.rebuild ? undefined : run.previous;
    this.state = stateOf(this.previous);
    this.replaces = isRefresh && purpose === 'source';
    const deletesMissing = options.restored?.isComplete ?? deleteMissing ?? false;
    this.isComplete = this.replaces || (deletesMissing && purpose === 'source');
    this.progress = new SourceProgress(cursor, this.isComplete ? undefined : this.previous);
    this.isPerExecutor = this.replaces && run.settings.dedupePerExecutor;
    this.keepsRows =
      isRefresh && !this.replaces
        ? this.previous?.kept !== undefined
        : (keepRows ?? definition.partitionBy !== undefined) ||
          !rdf ||
          strategy.startsWith('incremental') ||
          this.isPerExecutor;
    const isGuarded = purpose === 'source' && !options.allowMissingColumns;
    this.expectedFields = (isGuarded && this.state?.filledFields) || [];
    this.scratch = `${this.keepsRows ? run.enriched : run.directory}/scratch`;
    if (options.rebuild || (this.isComplete && !options.restored)) ledger.clear('file');
    if (options.rebuild) for (const section of ['run', 'raw'] as const) ledger.clear(section);
    for (const [key, value] of options.restored?.ledger ?? []) ledger.put(key, value);
  }

  private get builds(): boolean {
    return this.previous !== undefined && !this.replaces;
  }

  /** Reads the input under one schema. If that fails, it can be tried again under another. */
  read(input: Input | Read, given: Conversion): Outcome<Attempt> {
    const { run, call, definition, previous, builds, keepsRows, expectedFields } = this;
    const isKeyedBySubject =
      this.isPerExecutor ||
      (strategyOf(definition) === 'full-refresh' &&
        builds &&
        previous!.kept?.shape.keys !== undefined);
    const { restored } = this.options;
    const maxBadRows = restored
      ? (given.maxBadRows ?? DEFAULT_MAX_BAD_ROWS) * restored.landings
      : given.maxBadRows;
    const conversion = { ...given, isKeyedBySubject, maxBadRows };
    const attempt = (): Outcome<Attempt> =>
      steps(this, async function* () {
        const plan = yield* planConversion(conversion);
        const course = yield* planCourse({ definition, previous, builds, keepsRows }, plan);
        const outputsOf = (share: TaskPlace): Outputs => this.outputsOf(plan, course, share);
        const job = { call, conversion, expectedFields, outputsOf };
        return ok({ conversion, plan, course, written: yield* readSource(input, plan.table, job) });
      });
    return finishing(
      attempt,
      (outcome) =>
        outcome.isErr() &&
        inTurn([run.directory, run.enriched], (folder) => call.ports.files.remove(folder)),
    );
  }

  /** Settles what was read with what is stored, under the guards. */
  finish(
    attempt: Attempt,
    skippedFiles: readonly string[] = [],
    landed?: Landed,
  ): Outcome<WrittenSource> {
    const { run, ledger, options, previous, isComplete } = this;
    const { conversion, plan, written } = attempt;
    const { rows, filtered, badRows, skippedColumns, tasks, workers } = written;
    const { graph } = plan.output;
    return steps(this, async function* () {
      yield* this.checkKeysKept(attempt);
      const cursor = yield* this.progress.next(plan, written.cursors, options.restored?.cursor);
      const settled = yield* this.settle(attempt);
      if ((isComplete || options.restored) && !options.allowShrink)
        yield* checkShrinking(settled.rows, options.restored ? options.restored.before : previous);
      if (options.runId !== undefined)
        ledger.enterRun(options.runId, {
          run: run.id,
          sequence: run.sequence,
          series: options.runSeries,
        });
      const read = rows + filtered + badRows.length;
      const counts = { ...NO_COUNTS, ...settled.counts, read, filtered, rejected: badRows.length };
      const pipeline = yield* this.nextState(attempt);
      const isIdle = read === 0 && this.changesNothing(settled, cursor, pipeline);
      const raw = isIdle ? undefined : this.rawInput(landed, counts, settled.rows);
      if (landed?.isOwn && !raw) yield* run.ports.files.remove(landed.directories[0]!);
      yield* this.call.interrupt.check();
      return ok<WrittenSource>({
        deletionsBlocked: false,
        ...settled,
        ontology: graph && deriveOntology(graph, run.name.model),
        format: graph?.format,
        counts,
        ledger: yield* ledger.save(run),
        cursor,
        state: { pipeline },
        schema: conversion.schema as object,
        badRows,
        skippedColumns,
        skippedFiles,
        tasks,
        workers,
        raw,
        isIdle,
      });
    });
  }

  private rawInput(landed: Landed | undefined, counts: Counts, rows: number): Manifest['raw'] {
    const { run, ledger, options, isComplete } = this;
    // A rebuild has brought the ledger's entries along.
    if (options.restored) return landed && { files: landed.files };
    if (options.isMended) markUnlanded(ledger, run.id);
    if (this.purpose !== 'source') return undefined;
    const keepsOld = rows > counts.inserted + counts.updated + counts.unchanged;
    return enterInput(ledger, landed, {
      run: run.id,
      slice: options.slice,
      isComplete,
      replaces: (this.replaces && !keepsOld) || options.rebuild === true,
      hasSortKeys: Boolean(this.definition.sortKeys?.length),
      rowsBefore: this.previous?.totals.rows ?? 0,
      counts,
    });
  }

  private changesNothing(
    { kind, counts, kept }: Settled,
    cursor: unknown,
    state: PipelineState,
  ): boolean {
    if (kind === 'whole' || counts.deleted || this.ledger.isChanged) return false;
    const before = this.previous!;
    // A prune keeps the newest run, and with it all that this removed.
    const holdsRemoved = before.removed.length > 0 || before.kept?.replaced !== undefined;
    return (
      !(this.purpose === 'vacuum' && holdsRemoved) &&
      JSON.stringify([cursor, state.badRowFiles, kept?.segments, kept?.partitioning]) ===
        JSON.stringify([
          before.cursor,
          this.state?.badRowFiles ?? [],
          before.kept?.segments,
          before.kept?.partitioning,
        ])
    );
  }

  private checkKeysKept({ plan, written }: Attempt): Result<void, LakeError> {
    const { expectedFields: filledFields, state } = this;
    // The first delete brings the marker, and little else.
    const marker = plan.output.table.columns[plan.deleteTest?.column ?? -1]?.field;
    const newFields = written.filledFields.filter(
      (field) => !filledFields.includes(field) && field !== marker,
    );
    const known = { filledFields, optionalFields: state?.optionalFields ?? [] };
    return checkKeysKept(written, known, this.builds && !this.isComplete ? newFields : undefined);
  }

  private outputsOf({ output }: ConversionPlan, course: Course, share: TaskPlace): Outputs {
    const { run } = this;
    const number = String(share.index).padStart(5, '0');
    if (output.shape.keys)
      return {
        spill: { path: `${this.scratch}/${number}`, buckets: bucketsFor(share.inputBytes) },
      };
    const writesGraph = output.graph && !course.remaps && !namesRows(output, this.options.slice);
    const rows = { stem: `${run.enriched}/rows-${number}`, sequence: run.sequence };
    return {
      parts: writesGraph ? run.partTarget(share.index, share.count) : undefined,
      rows: course.keepsRows ? rows : undefined,
    };
  }

  private settle({ conversion, plan, course, written }: Attempt): Outcome<Settled> {
    const { run, call, ledger, builds, replaces, scratch } = this;
    const settling: Settling = { run, call, plan: plan.output, course, builds };
    if (!builds) ledger.clear('slice');
    const compactsAll = this.purpose === 'vacuum';
    const withKeys = (): Outcome<Settled> =>
      this.isPerExecutor && conversion.deleted === undefined
        ? settlePerExecutor(settling, written)
        : this.isComplete && course.stored
          ? settleComplete(settling, written, conversion, replaces, `${scratch}/present`)
          : settleKeys(settling, written, { replaces, compactsAll });
    const { keys } = plan.output.shape;
    return (
      (keys ? withKeys() : settleSlices(settling, ledger, written, this.options.slice))
        .andThen((settled) =>
          settlePartitions(settling, ledger, plan.partitioning, settled, compactsAll),
        )
        .andThrough(() => (keys ? call.ports.files.remove(scratch) : ok()))
        // Not sooner: a thread that ends while gigabytes are being deleted holds up the host's.
        .andTee(() => call.crew.dismiss())
    );
  }

  private nextState({ conversion, written }: Attempt): Outcome<PipelineState> {
    const { state, options } = this;
    const { slice } = options;
    const staying =
      this.isComplete || this.purpose === 'replay'
        ? []
        : (state?.badRowFiles ?? []).filter((file) => slice === undefined || file.slice !== slice);
    return storeBadRows(this.run, written.badRows).map((files) => ({
      definition: { ...this.definition, schema: conversion.schema as object },
      filledFields: stillFilled(state, written, options),
      optionalFields: [...new Set([...(state?.optionalFields ?? []), ...written.optionalFields])],
      badRowFiles: [...staying, ...files.map((file) => ({ ...file, slice }))],
    }));
  }
}
