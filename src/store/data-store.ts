import { ok, okAsync } from 'neverthrow';
import { checkKind } from '../base/arguments.js';
import { concatBytes, toText } from '../base/bytes.js';
import { checkOptions, optionsOf } from '../base/options.js';
import { contained, type Outcome, steps } from '../base/results.js';
import { partExtension } from '../partition/part-cutter.js';
import type { FileStore } from '../ports/file-store.js';
import { Catalog, noDataSet } from './catalog.js';
import { type DataSetName, nameRules, newId } from './layout.js';
import type { GraphFolder, Manifest } from './manifest.js';
import { OpenRun, type StorePorts } from './open-run.js';
import type { PartFile } from './part-writer.js';
import { portableClock, portableCodec } from './portable.js';
import { readStoredFile } from './read-stored-file.js';
import { saveSettings, settingRules, type StoreSettings } from './settings.js';
import { wholeGraph } from './snapshot.js';
import type { StoredFile } from './stored-file.js';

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

const settingChanges = optionsOf(settingRules);
const dataSetName = optionsOf(nameRules);

/** Data sets on a file store, each a series of runs that commit whole or not at all. */
export class DataStore {
  private readonly catalog: Catalog;
  private updating: Outcome<StoreSettings> | undefined;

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
    const before = this.updating;
    return (this.updating = contained(async () => {
      await before;
      return checkOptions(settingChanges, changes)
        .asyncAndThen((checked) => saveSettings(this.ports.files, checked))
        .map((saved) => (this.current = saved));
    }));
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

  /** The current graph of a data set. */
  snapshot(name: DataSetName): Outcome<Snapshot> {
    return steps(this, async function* () {
      const newest = yield* this.catalog.newest(yield* this.named(name));
      if (newest === undefined) return noDataSet(name);
      const folder = yield* wholeGraph(this.ports, this.catalog, newest);
      return ok({
        run: newest.run,
        directory: folder.directory,
        loadPath: this.loadPath(folder),
        files: folder.files,
      });
    });
  }

  /** The text of a file that a report, manifest or snapshot lists, checked and without its gzip. */
  readText(file: StoredFile): Outcome<string> {
    const chunks: Uint8Array[] = [];
    return checkKind(file, 'crc32', 'a file that a report, a manifest or a snapshot lists')
      .asyncAndThen(() =>
        readStoredFile(this.ports, file, (bytes) => okAsync(void chunks.push(bytes))),
      )
      .map(() => toText(concatBytes(chunks)));
  }

  /** Removes a data set with all its runs. A run of it that is under way gets `conflict`. */
  deleteDataSet(name: DataSetName): Outcome<void> {
    return this.named(name).andThen((checked) =>
      this.catalog.delete(checked, newId(this.ports.clock.now())),
    );
  }

  /** Takes any object that has the two names, such as a summary or a definition. */
  private named(name: DataSetName): Outcome<DataSetName> {
    return checkOptions(
      dataSetName,
      { model: name?.model, entity: name?.entity },
      'invalid-name',
    ).asyncMap(async (checked) => checked);
  }
}
