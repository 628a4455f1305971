import { okAsync } from 'neverthrow';
import type { Outcome } from '../base/results.js';
import type { DataStore } from '../lake/data-store.js';
import { NO_COUNTS } from '../model/counts.js';
import { commitTokenOf, curatedFolder } from '../store/layout.js';
import type { Manifest } from '../store/manifest.js';
import type { OpenRun } from '../store/open-run.js';
import type { WrittenSource } from './load.js';
import { stateOf } from './state.js';

type FromManifest = 'run' | 'sequence' | 'commitToken' | 'kind' | 'directory' | 'files' | 'removed';
type Findings =
  'schema' | 'skippedColumns' | 'skippedFiles' | 'deletionsBlocked' | 'tasks' | 'workers';

export interface RunReport
  extends Pick<Manifest, FromManifest | 'counts'>, Pick<WrittenSource, Findings> {
  /** False if there was nothing to do. The report then names an earlier run, and has no files. */
  readonly committed: boolean;
  /** The folder of `files`, as a database would name it. */
  readonly loadPath: string;
}

const NOTHING_READ = {
  skippedColumns: [],
  skippedFiles: [],
  deletionsBlocked: false,
  tasks: 0,
  workers: 0,
};

export function reportOf(store: DataStore, manifest: Manifest, written?: WrittenSource): RunReport {
  const { run, sequence, commitToken, kind, directory, files, removed, counts } = manifest;
  const { skippedColumns, skippedFiles, deletionsBlocked, tasks, workers } =
    written ?? NOTHING_READ;
  return {
    committed: true,
    run,
    sequence,
    commitToken,
    kind,
    directory,
    loadPath: store.loadPath(manifest),
    files,
    removed,
    counts,
    schema: stateOf(manifest)?.definition.schema ?? {},
    skippedColumns,
    skippedFiles,
    deletionsBlocked,
    tasks,
    workers,
  };
}

/** The report of a call that committed nothing. `earlier` is the run that stands for it. */
function idleReport(store: DataStore, earlier: Manifest, written?: WrittenSource): RunReport {
  const nothing = { kind: 'change', files: [], removed: [], counts: NO_COUNTS } as const;
  return { ...reportOf(store, earlier, written), ...nothing, committed: false };
}

/** The report of a run whose id was used before, by a run that may have been pruned since. */
export function repeatedReport(
  store: DataStore,
  newest: Manifest,
  { run, sequence }: Pick<Manifest, 'run' | 'sequence'>,
): RunReport {
  const directory = `${curatedFolder(newest)}/${run}`;
  const commitToken = commitTokenOf(newest.dataSetId, sequence);
  return idleReport(store, { ...newest, run, sequence, directory, commitToken });
}

export function commitRun(
  store: DataStore,
  run: OpenRun,
  written: WrittenSource,
): Outcome<RunReport> {
  return written.isIdle
    ? okAsync(idleReport(store, run.previous!, written))
    : run.commit(written).map((manifest) => reportOf(store, manifest, written));
}
