import { err, errAsync, ok, okAsync } from 'neverthrow';
import { LakeError, quote } from '../base/errors.js';
import { atOnce, finishing, type Outcome } from '../base/results.js';
import { partExtension } from '../partition/part-cutter.js';
import { mergeByHash } from '../rows/run-merges.js';
import type { Catalog } from '../store/catalog.js';
import { describeFolder, ontologyPath } from '../store/describe-folder.js';
import { createSealed, damaged, readSealed, unlessMissing } from '../store/documents.js';
import { curatedFolder, manifestPath, newId, showName, snapshotsFolder } from '../store/layout.js';
import { Ledger } from '../store/ledger.js';
import type { GraphFolder, Manifest } from '../store/manifest.js';
import { type PartFile, partPath } from '../store/part-writer.js';
import { readStoredFile } from '../store/read-stored-file.js';
import { type Storage, streamFile } from '../store/stored-file.js';
import type { Site } from '../work/crew.js';

type PartFolder = Pick<GraphFolder, 'directory' | 'format' | 'compress'>;

/** A part from before `compress` was edited has to be rewritten to match the others. */
function copyPart(storage: Storage, part: PartFile, path: string): Outcome<PartFile> {
  if (part.path.endsWith('.gz') === path.endsWith('.gz'))
    return storage.files.copy(part.path, path).map(() => ({ ...part, path }));
  return streamFile(storage, path, (write) => readStoredFile(storage, part, write)).map((file) => ({
    ...part,
    ...file,
  }));
}

export function copyParts(
  storage: Storage,
  parts: readonly PartFile[],
  { directory, format, compress }: PartFolder,
  folder?: string,
): Outcome<PartFile[]> {
  const extension = partExtension(format, compress);
  return atOnce(parts, (part, index) =>
    copyPart(storage, part, partPath(directory, index, extension, folder)),
  );
}

/** The parts of every run since the last whole graph. */
function partsOfRuns(catalog: Catalog, newest: Manifest): Outcome<PartFile[]> {
  return catalog
    .runs(newest, newest.wholeSince)
    .andThen((runs) =>
      runs.length === newest.sequence - newest.wholeSince + 1
        ? ok(runs.flatMap((run) => run.files))
        : damaged(
            manifestPath(newest, newest.sequence),
            'a manifest that it builds on is missing.',
          ),
    );
}

/** Rows with keys are written out anew. Without keys, the parts that there are will do. */
function writeParts(
  site: Site,
  catalog: Catalog,
  run: Manifest,
  destination: PartFolder & { maxFileBytes: number },
): Outcome<readonly PartFile[]> {
  const { ports } = site;
  const { kept } = run;
  if (kept?.shape.keys) {
    const target = { shape: kept.shape, parts: destination, rows: { stem: '', sequence: 0 } };
    return mergeByHash(site, target, { segments: kept.segments }, { graph: 'whole' }).map(
      ({ files }) => files,
    );
  }
  const parts = kept
    ? Ledger.open(ports, run.ledger).map(({ slices }) => slices.flatMap(([, slice]) => slice.parts))
    : partsOfRuns(catalog, run);
  return parts.andThen((found) => copyParts(ports, found, destination));
}

export function noGraph(run: Manifest): Outcome<never> {
  const reason = `${quote(showName(run))} has rows but no graph. Add rdf to its definition, and call remap.`;
  return errAsync(new LakeError('no-graph', reason));
}

/** A folder with the whole graph as of a run: the run's own, or else one that is built once. */
export function wholeGraph(
  site: Site,
  catalog: Catalog,
  run: Manifest,
  maxFileBytes: number,
): Outcome<GraphFolder> {
  const { ports } = site;
  const { format, compress, ontology: stored } = run;
  if (stored === undefined) return noGraph(run);
  if (run.kind === 'whole') return okAsync(run);
  const record = `${snapshotsFolder(run)}/${run.run}.json`;
  const recorded = (): Outcome<GraphFolder | undefined> =>
    readSealed<GraphFolder>(ports, record).orElse(unlessMissing);
  const directory = `${curatedFolder(run)}/snapshot-${newId(ports.clock.now())}`;
  const ontology = { ...stored, path: ontologyPath(directory, run) };

  const build = (): Outcome<GraphFolder> =>
    writeParts(site, catalog, run, { directory, format, compress, maxFileBytes })
      .andThrough(() => ports.files.copy(stored.path, ontology.path))
      .andThen((files) =>
        describeFolder(ports, run, { directory, format, compress, files, ontology }),
      )
      .andThrough((folder) => createSealed(ports, record, folder))
      // Another caller may have built it first.
      .orElse((error) =>
        recorded().andThen((winner) =>
          finishing(
            async () => (winner ? ok(winner) : err(error)),
            () => winner?.directory === directory || ports.files.remove(directory),
          ),
        ),
      );
  return recorded().andThen((folder) => (folder ? ok(folder) : build()));
}
