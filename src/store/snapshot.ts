import { err, ok, okAsync, safeTry } from 'neverthrow';
import { finishing, type Outcome } from '../base/results.js';
import { partExtension } from '../partition/part-cutter.js';
import type { Catalog } from './catalog.js';
import { describeFolder, ontologyPath } from './describe-folder.js';
import { createSealed, damaged, readSealed, unlessMissing } from './documents.js';
import { curatedFolder, manifestPath, newId, snapshotsFolder } from './layout.js';
import type { GraphFolder, Manifest } from './manifest.js';
import type { StorePorts } from './open-run.js';
import { type PartFile, partPath } from './part-writer.js';
import { readStoredFile } from './read-stored-file.js';
import { type Storage, streamFile } from './stored-file.js';

/** A part from before `compress` was edited has to be rewritten to match the others. */
function copyPart(storage: Storage, part: PartFile, path: string): Outcome<PartFile> {
  if (part.path.endsWith('.gz') === path.endsWith('.gz'))
    return storage.files.copy(part.path, path).map(() => ({ ...part, path }));
  return streamFile(storage, path, (write) => readStoredFile(storage, part, write)).map((file) => ({
    ...part,
    ...file,
  }));
}

function gather(
  storage: Storage,
  runs: readonly Manifest[],
  directory: string,
): Outcome<GraphFolder> {
  const newest = runs.at(-1)!;
  const { format, compress } = newest;
  return safeTry(async function* () {
    if (runs.length !== newest.sequence - newest.wholeSince + 1) {
      return damaged(
        manifestPath(newest, newest.sequence),
        'a manifest that it builds on is missing.',
      );
    }
    const files: PartFile[] = [];
    for (const part of runs.flatMap((run) => run.files)) {
      files.push(
        yield* copyPart(
          storage,
          part,
          partPath(directory, files.length, partExtension(format, compress)),
        ),
      );
    }
    const ontology = { ...newest.ontology, path: ontologyPath(directory, newest) };
    yield* storage.files.copy(newest.ontology.path, ontology.path);
    return describeFolder(storage, newest, { directory, format, compress, files, ontology });
  });
}

/** A folder with the whole graph as of a run: the run's own, or else one that is built once. */
export function wholeGraph(
  ports: StorePorts,
  catalog: Catalog,
  run: Manifest,
): Outcome<GraphFolder> {
  if (run.kind === 'whole') return okAsync(run);
  const record = `${snapshotsFolder(run)}/${run.run}.json`;
  const recorded = (): Outcome<GraphFolder | undefined> =>
    readSealed<GraphFolder>(ports, record).orElse(unlessMissing);
  const directory = `${curatedFolder(run)}/snapshot-${newId(ports.clock.now())}`;

  const build = (): Outcome<GraphFolder> =>
    catalog
      .runs(run, run.wholeSince)
      .andThen((runs) => gather(ports, runs, directory))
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
