import { err, ok, okAsync, safeTry } from 'neverthrow';
import { atOnce, finishing, type Outcome } from '../base/results.js';
import { rebuildIndex } from '../rows/block-index.js';
import { partitionsIn } from '../rows/partitions.js';
import { Ledger } from '../store/ledger.js';
import { mapFiles } from '../store/listed-files.js';
import type { GraphFolder, Manifest } from '../store/manifest.js';
import type { OpenRun } from '../store/open-run.js';
import { readStoredText } from '../store/read-stored-file.js';
import { marksToUndo } from '../store/rollback-marks.js';
import { copyParts } from './snapshot.js';

/**
 * Commits the state of an earlier run again. The new run gets its own name for every file, so that a
 * prune which removes the earlier one meanwhile cannot harm it.
 */
export function rollBack(
  run: OpenRun,
  target: Manifest,
  undone: readonly Manifest[],
  graph: GraphFolder | undefined,
): Outcome<Manifest> {
  const { ports } = run;
  const copies = new Map<string, string>();
  const renamed = <T>(json: T): T =>
    mapFiles(json, (file) => {
      const [, partition = '', name] = /([^/]*=[^/]*\/)?(?:\d+-)?([^/]*)$/.exec(file.path)!;
      if (!copies.has(file.path))
        copies.set(file.path, `${run.enriched}/${partition}${copies.size}-${name}`);
      return { ...file, path: copies.get(file.path)! };
    });

  const commit = (): Outcome<Manifest> =>
    safeTry(async function* () {
      const earlier = yield* Ledger.open(ports, target.ledger);
      const ledger = yield* Ledger.open(ports, undefined);
      for (const [key, value] of earlier.entries) ledger.put(key, renamed(value));
      const { shape, segments = [], hasCopies, partitioning } = target.kept ?? {};
      const kept = shape && renamed({ shape, segments, hasCopies, partitioning });
      const state = renamed(target.state);
      const rowFiles = [
        ...segments,
        ...earlier.slices.map(([, { segment }]) => segment),
        ...[...partitionsIn(earlier).values()].flatMap((partition) => partition.segments),
      ].flatMap(({ files }) => files);
      yield* atOnce([...copies], ([from, to]) =>
        ports.files.copy(from, to).orElse((error) => {
          const file = rowFiles.find(({ index }) => index.path === from);
          return file && error.code === 'not-found'
            ? rebuildIndex(ports, file).andThen(() => ports.files.copy(from, to))
            : err(error);
        }),
      );
      const { format, cursor, totals, ontology } = target;
      const folder = { directory: run.directory, format, compress: run.settings.compress };
      return run.commit({
        files: yield* copyParts(ports, graph?.files ?? [], folder),
        ontology: yield* ontology
          ? readStoredText(ports, ontology).andThen((trig) => ok({ iri: ontology.iri, trig }))
          : okAsync(undefined),
        format,
        counts: { read: 0, inserted: 0 },
        rows: totals.rows,
        kept,
        ledger: yield* ledger.save(run),
        cursor,
        state,
        marks: marksToUndo(undone),
      });
    });
  return finishing(commit, () => run.abort());
}
