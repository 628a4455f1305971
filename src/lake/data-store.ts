import { err, ok } from 'neverthrow';
import * as v from 'valibot';
import { checkKind } from '../base/arguments.js';
import { checkOptions, optionsOf, signalRule } from '../base/options.js';
import { finishing, type Outcome, steps } from '../base/results.js';
import type { PlainRecord } from '../model/records.js';
import { partExtension } from '../partition/part-cutter.js';
import type { FileStore } from '../ports/file-store.js';
import type { FileSource } from '../ports/source.js';
import { rawSource } from '../raw/raw-source.js';
import {
  type PruneRawOptions,
  type RawQuery,
  RawZone,
  type ReadRawQuery,
} from '../raw/raw-zone.js';
import type { StoreCatalog } from '../rdf/catalog-graph.js';
import type { Change } from '../rows/changes.js';
import { currentRows, type FoundRow, lookUp } from '../rows/current-rows.js';
import { listPartitions, type PartitionSummary, rowsOfPartition } from '../rows/partitions.js';
import { type Batches, unwrapped } from '../rows/read-rows.js';
import { Catalog, conflict } from '../store/catalog.js';
import type { Landing } from '../store/landing.js';
import { checkName, type DataSetName, newId } from '../store/layout.js';
import type { GraphFolder, Manifest } from '../store/manifest.js';
import { OpenRun, type StorePorts } from '../store/open-run.js';
import type { PartFile } from '../store/part-writer.js';
import { portableClock, portableCodec } from '../store/portable.js';
import { prune, pruneOptions, type PruneOptions, type PruneReport } from '../store/prune.js';
import { readStoredText } from '../store/read-stored-file.js';
import { saveSettings, settingRules, type StoreSettings } from '../store/settings.js';
import type { StoredFile } from '../store/stored-file.js';
import { Crew } from '../work/crew.js';
import { interruptible } from '../work/interrupt.js';
import { oneAtATime } from '../work/one-at-a-time.js';
import { describeDataSets } from './describe-store.js';
import { changesSince, findRun, runRef, type RunRef } from './history.js';
import { rollBack } from './roll-back.js';
import { wholeGraph } from './snapshot.js';
import { Verification, type VerifyReport } from './verify.js';

export interface DataSetSummary extends DataSetName {
  /** The newest run. */
  readonly run: string;
  readonly sequence: number;
  readonly committedAt: string;
  readonly rows: number;
  readonly triples: number;
}

/** A folder that holds exactly the graph as of one run. */
export interface Snapshot {
  readonly run: string;
  /** The folder with flds.trig, relative to the store. */
  readonly directory: string;
  /** The folder of parts, as a database would name it. */
  readonly loadPath: string;
  readonly files: readonly PartFile[];
}

export interface AsOf {
  /** By default the newest run. */
  readonly asOf?: RunRef;
}

export interface RowsOptions extends AsOf {
  /** Only the rows of the partition with this name, or in which this value lies. */
  readonly partition?: unknown;
}

export interface SnapshotOptions extends AsOf {
  readonly signal?: AbortSignal;
}

export interface VerifyOptions {
  readonly signal?: AbortSignal;
}

export interface Since {
  readonly since?: RunRef;
}

export interface LookedUp extends FoundRow {
  /** The id of the run that wrote it, unless that has been pruned. */
  readonly run: string | undefined;
}

const asOfOptions = optionsOf<AsOf>({ asOf: v.optional(runRef) });
const rowsOptions = optionsOf<RowsOptions>({
  asOf: v.optional(runRef),
  partition: v.optional(v.unknown()),
});
const snapshotOptions = optionsOf<SnapshotOptions>({
  asOf: v.optional(runRef),
  signal: signalRule,
});
const verifyOptions = optionsOf<VerifyOptions>({ signal: signalRule });
const sinceOptions = optionsOf<Since>({ since: v.optional(runRef) });
const settingChanges = optionsOf(settingRules);

/** Data sets on a file store, each a series of runs that commit whole or not at all. */
export class DataStore {
  private readonly catalog: Catalog;

  private constructor(
    readonly ports: StorePorts,
    private current: StoreSettings,
  ) {
    this.catalog = new Catalog(ports);
  }

  /** Opens the store in `files`, or creates it. Any settings given are saved; the rest stay. */
  static open(
    files: FileStore,
    settings: Partial<StoreSettings> = {},
    {
      codec = portableCodec,
      clock = portableClock,
      executor,
    }: Partial<Omit<StorePorts, 'files'>> = {},
  ): Outcome<DataStore> {
    return checkKind(
      files,
      'openWriter',
      "a file store. For a directory, use openStore from 'turtlelake/node'",
    )
      .andThen(() => (executor?.mistake ? err(executor.mistake) : ok()))
      .andThen(() => checkOptions(settingChanges, settings))
      .asyncAndThen((changes) => saveSettings(files, changes))
      .map((saved) => new DataStore({ files, codec, clock, executor }, saved));
  }

  get location(): string {
    return this.ports.files.location;
  }

  get settings(): StoreSettings {
    return this.current;
  }

  /** Saves changed settings. They apply to runs that begin afterwards. */
  update(changes: Partial<StoreSettings>): Outcome<StoreSettings> {
    // Each update reads what the one before it wrote.
    return oneAtATime(this, () =>
      checkOptions(settingChanges, changes)
        .asyncAndThen((checked) => saveSettings(this.ports.files, checked))
        .map((saved) => (this.current = saved)),
    );
  }

  /** The folder of a run's parts, under the alternate location if there is one. */
  loadPath({ directory, format, compress }: GraphFolder): string {
    const root = (this.current.alternateLocation ?? this.location).replace(/[/\\]$/, '');
    return `${root}/${directory}/rdf.${partExtension(format, compress)}`;
  }

  listDataSets(): Outcome<DataSetSummary[]> {
    return steps(this, async function* () {
      const dataSets: DataSetSummary[] = [];
      for (const name of yield* this.catalog.names()) {
        const newest = yield* this.catalog.newest(name);
        if (newest === undefined) continue;
        const { run, sequence, committedAt, totals } = newest;
        dataSets.push({ ...name, run, sequence, committedAt, ...totals });
      }
      return ok(dataSets);
    });
  }

  /** Every data set with its schema, size, runs and raw files. `catalogAsTurtle` makes RDF of it. */
  readCatalog(): Outcome<StoreCatalog> {
    const { title, description } = this.current;
    return describeDataSets(this.ports, this.catalog).map((dataSets) => ({
      title,
      description,
      location: this.location,
      dataSets,
    }));
  }

  /** The committed runs, oldest first. */
  listRuns(name: DataSetName): Outcome<Manifest[]> {
    return this.named(name)
      .andThen((checked) => this.catalog.newest(checked))
      .andThen((newest) => (newest ? this.catalog.runs(newest) : ok([])));
  }

  beginRun(name: DataSetName): Outcome<OpenRun> {
    return this.named(name).andThen((checked) =>
      this.catalog
        .head(checked)
        .map((head) => new OpenRun(checked, this.current, this.ports, this.catalog, head)),
    );
  }

  /** The graph of a data set, now or as of an earlier run. */
  snapshot(name: DataSetName, options: SnapshotOptions = {}): Outcome<Snapshot> {
    return steps(this, async function* () {
      const { asOf, signal } = yield* checkOptions(snapshotOptions, options);
      const run = yield* this.runAsOf(name, { asOf });
      const folder = yield* this.wholeGraph(run, signal);
      const { directory, files } = folder;
      return ok({ run: run.run, directory, loadPath: this.loadPath(folder), files });
    });
  }

  /** The records of a data set, now or as of an earlier run. */
  rows(name: DataSetName, options: RowsOptions = {}): Batches<PlainRecord> {
    return unwrapped(() =>
      checkOptions(rowsOptions, options).asyncAndThen(({ asOf, partition }) =>
        this.runAsOf(name, { asOf }).andThen((run) =>
          partition === undefined
            ? currentRows(this.ports, run)
            : rowsOfPartition(this.ports, run, partition),
        ),
      ),
    );
  }

  /** The partitions that have rows, now or as of an earlier run. */
  partitions(name: DataSetName, options: AsOf = {}): Outcome<PartitionSummary[]> {
    return this.runAsOf(name, options).andThen((run) => listPartitions(this.ports, run));
  }

  /** The record with a key, which is a value, a list of values, or a record that has them. */
  lookup(name: DataSetName, key: unknown, options: AsOf = {}): Outcome<LookedUp | undefined> {
    return this.runAsOf(name, options).andThen((asOf) =>
      lookUp(this.ports, asOf, key).andThen((found) =>
        found
          ? this.catalog.run(asOf, found.sequence).map((writer) => ({ ...found, run: writer?.run }))
          : ok(undefined),
      ),
    );
  }

  /** What each run after `since` did to the records, oldest first. */
  changes(name: DataSetName, options: Since = {}): Batches<Change> {
    return unwrapped(() =>
      checkOptions(sinceOptions, options).asyncAndThen(({ since }) =>
        this.named(name).andThen((checked) =>
          changesSince(this.ports, this.catalog, checked, since),
        ),
      ),
    );
  }

  /** Commits a new run that has the graph, the rows and the source's progress of an earlier one. */
  rollback(name: DataSetName, to: RunRef): Outcome<Manifest> {
    return steps(this, async function* () {
      const target = yield* this.runAsOf(name, { asOf: yield* checkOptions(runRef, to) });
      const run = yield* this.beginRun(name);
      if (run.previous?.dataSetId !== target.dataSetId) return conflict(name);
      const since = yield* this.catalog.runs(run.previous, target.sequence);
      // A prune has taken the target since.
      if (since[0]!.run !== target.run) return conflict(name);
      const graph = target.ontology && (yield* this.wholeGraph(target));
      return rollBack(run, target, since.slice(1), graph);
    });
  }

  /** Removes old runs, if asked to, and whatever no kept run needs. */
  prune(name: DataSetName, options: PruneOptions = {}): Outcome<PruneReport> {
    return checkOptions(pruneOptions, options).asyncAndThen((checked) =>
      this.runAsOf(name, {}).andThen((newest) => prune(this.ports, this.catalog, newest, checked)),
    );
  }

  /** What committed runs have landed from a source in a range of dates, in the order of their commits. */
  listRaw(query: RawQuery): Outcome<Landing[]> {
    return new RawZone(this.ports).list(query);
  }

  /** Those files as a source, which lists them anew for each run. */
  readRaw(query: ReadRawQuery): FileSource {
    return rawSource(this.ports, () => new RawZone(this.ports).toRead(query));
  }

  /** Removes a source's landings from before a date, and what killed runs left. It gives their folders. */
  pruneRaw(options: PruneRawOptions): Outcome<string[]> {
    return new RawZone(this.ports).prune(options);
  }

  /** Reads all that is committed, against its checksums. Each damaged or missing file is one of the error's `mistakes`. */
  verify(options: VerifyOptions = {}): Outcome<VerifyReport> {
    return checkOptions(verifyOptions, options).asyncAndThen(({ signal }) =>
      interruptible(signal, (interrupt) => new Verification({ ...this.ports, interrupt }).run()),
    );
  }

  /** The text of a file that a report, manifest or snapshot lists, checked and without its gzip. */
  readText(file: StoredFile): Outcome<string> {
    return checkKind(
      file,
      'crc32',
      'a file that a report, a manifest or a snapshot lists',
    ).asyncAndThen(() => readStoredText(this.ports, file));
  }

  /** Removes a data set with all its runs, but not what they landed. A run of it that is under way gets `conflict`. */
  deleteDataSet(name: DataSetName): Outcome<void> {
    return this.named(name).andThen((checked) =>
      this.catalog.delete(checked, newId(this.ports.clock.now())),
    );
  }

  private runAsOf(name: DataSetName, options: AsOf): Outcome<Manifest> {
    return checkOptions(asOfOptions, options).asyncAndThen(({ asOf }) =>
      this.named(name).andThen((checked) => findRun(this.catalog, checked, asOf)),
    );
  }

  private wholeGraph(run: Manifest, signal?: AbortSignal): Outcome<GraphFolder> {
    const {
      ports,
      catalog,
      current: { splitBytes, maxFileBytes },
    } = this;
    const crew = new Crew(ports, run);
    return finishing(
      () =>
        interruptible(signal, (interrupt) =>
          wholeGraph({ ports, splitBytes, crew, interrupt }, catalog, run, maxFileBytes),
        ),
      () => crew.stop(),
    );
  }

  private named(name: DataSetName): Outcome<DataSetName> {
    return checkName(name).asyncMap(async (checked) => checked);
  }
}
