import { ok, safeTry } from 'neverthrow';
import type { Outcome } from '../base/results.js';
import type { DataStore } from '../store/data-store.js';
import type { Manifest } from '../store/manifest.js';
import type { OpenRun } from '../store/open-run.js';
import type { PipelineState } from './guards.js';
import { storeBadRows } from './stored-bad-rows.js';
import type { WrittenSource } from './write-source.js';

export interface RunReport
  extends
    Pick<Manifest, 'run' | 'sequence' | 'commitToken' | 'kind' | 'directory' | 'files' | 'counts'>,
    Pick<WrittenSource, 'schema' | 'skippedColumns' | 'tasks' | 'workers'> {
  /** The folder of `files`, as a database would name it. */
  readonly loadPath: string;
}

/** Commits what a pipeline wrote. The run's own bad rows are added to those that `state` has. */
export function commitRun(
  store: DataStore,
  run: OpenRun,
  written: WrittenSource,
  appends: boolean,
  state: PipelineState,
): Outcome<RunReport> {
  const { files, ontology, rows, filtered, badRows, schema, skippedColumns, tasks, workers } =
    written;
  return safeTry(async function* () {
    const badRowFiles = [...state.badRowFiles, ...(yield* storeBadRows(run, badRows))];
    const manifest = yield* run.commit({
      files,
      ontology,
      format: state.definition.rdf.format,
      kind: appends ? 'change' : 'whole',
      counts: {
        read: rows + filtered + badRows.length,
        inserted: rows,
        filtered,
        rejected: badRows.length,
      },
      state: { pipeline: { ...state, badRowFiles } },
    });
    const { sequence, commitToken, kind, directory, counts } = manifest;
    const loadPath = store.loadPath(manifest);
    return ok({
      run: run.id,
      sequence,
      commitToken,
      kind,
      directory,
      loadPath,
      files,
      counts,
      schema,
      skippedColumns,
      tasks,
      workers,
    });
  });
}
