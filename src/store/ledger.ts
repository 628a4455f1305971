import { okAsync } from 'neverthrow';
import { toBytes } from '../base/bytes.js';
import { onlyChunk } from '../base/chunks.js';
import { inTurn, type Outcome } from '../base/results.js';
import type { KeptPartition, Slice } from './kept-rows.js';
import { addFiles, type Sizes } from './listed-files.js';
import type { Manifest } from './manifest.js';
import type { OpenRun } from './open-run.js';
import { readStoredText } from './read-stored-file.js';
import type { Storage, StoredFile } from './stored-file.js';

export interface LoadedFile {
  /** Its full name, if the ledger has it under another. */
  readonly address?: string;
  readonly identity?: string;
  readonly version: string;
  readonly digest: string;
}

interface Sections {
  /** By name. */
  file: LoadedFile;
  /** By the caller's id, the runs that had one. */
  run: { readonly run: string; readonly sequence: number; readonly series?: string };
  slice: Slice;
  /** By its name as JSON. */
  partition: KeptPartition;
  /** By slice or run, the folders of Raw that its rows came from, if they did. */
  raw: {
    readonly directories?: readonly string[];
    /** The paths of files in them that were not read. */
    readonly without?: readonly string[];
    /** Whether the run took them for all that there is. */
    readonly isComplete?: boolean;
  };
}

type Section = keyof Sections;
/** A section and a name, with a colon between them, and the value. Null removes the entry. */
export type LedgerEntry = readonly [key: string, value: unknown];

export interface LedgerState {
  readonly file?: StoredFile;
  /** What has changed since the file was written. */
  readonly recent: readonly LedgerEntry[];
}

/** More than this is moved to a file, so that manifests do not grow with the number of runs. */
const MOST_RECENT_BYTES = 8 * 1024;

const RUNS_KEPT_OF_A_SERIES = 1000;

/** What a data set remembers of all its runs. It is committed with each of them. */
export class Ledger {
  private readonly changed = new Set<string>();
  private readonly all = new Map<string, unknown>();
  private readonly recent: Map<string, unknown>;

  private constructor(
    private readonly state: LedgerState | undefined,
    older: readonly LedgerEntry[],
  ) {
    this.recent = new Map(state?.recent);
    for (const [key, value] of [...older, ...this.recent]) this.apply(key, value);
  }

  static open(storage: Storage, state: LedgerState | undefined): Outcome<Ledger> {
    return (state?.file ? readStoredText(storage, state.file) : okAsync('[]')).map(
      (text) => new Ledger(state, JSON.parse(text) as LedgerEntry[]),
    );
  }

  get isChanged(): boolean {
    return this.changed.size > 0;
  }

  get entries(): LedgerEntry[] {
    return [...this.all];
  }

  /** In the order in which they were last written. */
  get slices(): [name: string, slice: Slice][] {
    return this.namesIn('slice').map((name) => [name, this.get('slice', name)!]);
  }

  get<S extends Section>(section: S, name: string): Sections[S] | undefined {
    return this.all.get(`${section}:${name}`) as Sections[S] | undefined;
  }

  set<S extends Section>(section: S, name: string, value: Sections[S] | null): void {
    this.put(`${section}:${name}`, value);
  }

  /** Also forgets the oldest ids of its series, since every run reads the whole ledger. */
  enterRun(id: string, entry: Sections['run']): void {
    this.set('run', id, entry);
    if (entry.series === undefined) return;
    const ids = this.namesIn('run').filter((one) => this.get('run', one)!.series === entry.series);
    for (const old of ids.slice(0, -RUNS_KEPT_OF_A_SERIES)) this.set('run', old, null);
  }

  put(key: string, value: unknown): void {
    this.changed.add(key);
    this.apply(key, value);
    this.recent.delete(key);
    if (value !== null || this.state?.file) this.recent.set(key, value);
  }

  clear(section: Section): void {
    for (const name of this.namesIn(section)) this.set(section, name, null);
  }

  /** What the run's manifest has to carry. */
  save(run: OpenRun): Outcome<LedgerState | undefined> {
    const recent = [...this.recent];
    if (this.all.size === 0) return okAsync(undefined);
    if (JSON.stringify(recent).length <= MOST_RECENT_BYTES)
      return okAsync({ file: this.state?.file, recent });
    return run
      .attach('ledger.json.gz', onlyChunk(toBytes(JSON.stringify(this.entries))))
      .map((file) => ({ file, recent: [] }));
  }

  /** What has been set since it was opened. */
  changesIn(section: Section): LedgerEntry[] {
    const keys = [...this.changed].filter(
      (key) => key.startsWith(`${section}:`) && this.all.has(key),
    );
    return keys.map((key) => [key, this.all.get(key)]);
  }

  namesIn(section: Section): string[] {
    return [...this.all.keys()]
      .filter((key) => key.startsWith(`${section}:`))
      .map((key) => key.slice(section.length + 1));
  }

  private apply(key: string, value: unknown): void {
    this.all.delete(key);
    if (value !== null) this.all.set(key, value);
  }
}

/** All outside Raw that some runs list, also through their ledgers, of which it holds one at a time. */
export function filesOfRuns(storage: Storage, runs: readonly Manifest[]): Outcome<Sizes> {
  const sizes: Sizes = new Map();
  for (const run of runs) addFiles(sizes, { ...run, raw: undefined });
  const files = new Map(runs.map(({ ledger }) => [ledger?.file?.path, ledger?.file]));
  return inTurn([...files.values()], (file) =>
    Ledger.open(storage, { file, recent: [] }).map(({ entries }) => addFiles(sizes, entries)),
  ).map(() => sizes);
}
