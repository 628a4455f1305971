import { err, ok, okAsync, type Result } from 'neverthrow';
import { fail, type LakeError, quote } from '../base/errors.js';
import { atOnce, type Outcome, steps } from '../base/results.js';
import { createSealed, readSealed, unlessMissing } from './documents.js';
import { ensureRecorded, recordLanding } from './landing.js';
import {
  CATALOG,
  catalogFolder,
  curatedFolder,
  type DataSetName,
  enrichedFolder,
  manifestPath,
  numbered,
  sequenceOf,
  showName,
  snapshotsFolder,
} from './layout.js';
import { type Manifest, ownPaths, type Tombstone } from './manifest.js';
import type { Storage } from './stored-file.js';

export type CatalogEntry = Manifest | Tombstone;

export function conflict(name: DataSetName): Result<never, LakeError> {
  const reason = `Another writer changed ${quote(showName(name))} in the meantime, so nothing was committed. Try again.`;
  return fail('conflict', reason, { retryable: true });
}

export function noDataSet(name: DataSetName): Result<never, LakeError> {
  return fail(
    'not-found',
    `The store has no data set ${quote(showName(name))}. A first run creates it.`,
  );
}

/** The numbered manifests of each data set. They alone say what is committed. */
export class Catalog {
  /** By data set, the newest number so far, before which no listing for the head need start. */
  private readonly seen = new Map<string, number>();

  constructor(private readonly storage: Storage) {}

  names(): Outcome<DataSetName[]> {
    const foldersIn = (path: string): Outcome<string[]> =>
      this.storage.files
        .list(path)
        .map((entries) => entries.filter((entry) => entry.isFolder).map(({ name }) => name));
    return steps(this, async function* () {
      const names: DataSetName[] = [];
      for (const model of yield* foldersIn(CATALOG)) {
        for (const entity of yield* foldersIn(`${CATALOG}/${model}`)) names.push({ model, entity });
      }
      return ok(names);
    });
  }

  /** The newest entry, if there is one. */
  head(name: DataSetName, lost?: number): Outcome<CatalogEntry | undefined> {
    return this.lastSequence(name).andThen((last) => {
      if (last === undefined) return okAsync(undefined);
      // It may have been overtaken and pruned since the listing.
      return this.entry(name, last).orElse((error) =>
        error.code === 'not-found' && last !== lost ? this.head(name, last) : err(error),
      );
    });
  }

  /** The newest run, unless the data set was deleted or never written. */
  newest(name: DataSetName): Outcome<Manifest | undefined> {
    return this.head(name).map((head) => (head?.kind === 'deleted' ? undefined : head));
  }

  /** The runs from `since` up to `newest`, oldest first. */
  runs(newest: Manifest, since = 1): Outcome<Manifest[]> {
    return steps(this, async function* () {
      const older = (yield* this.sequences(newest, since)).filter(
        (sequence) => sequence >= since && sequence < newest.sequence,
      );
      const entries = yield* atOnce(older, (sequence) =>
        this.entry(newest, sequence).orElse(unlessMissing),
      );
      const runs = [newest];
      for (const entry of entries.reverse()) {
        // A prune or a deletion may have taken the oldest since the listing.
        if (!entry || entry.kind === 'deleted' || entry.dataSetId !== newest.dataSetId) break;
        runs.push(entry);
      }
      return ok(runs.reverse());
    });
  }

  /** A run of the same data set as `newest`, unless it was pruned. */
  run(newest: Manifest, sequence: number): Outcome<Manifest | undefined> {
    return this.entry(newest, sequence)
      .orElse(unlessMissing)
      .map((entry) =>
        entry?.kind !== 'deleted' && entry?.dataSetId === newest.dataSetId ? entry : undefined,
      );
  }

  oldest(newest: Manifest): Outcome<Manifest> {
    return steps(this, async function* () {
      for (const sequence of yield* this.sequences(newest)) {
        const run = yield* this.run(newest, sequence);
        if (run) return ok(run);
      }
      return ok(newest);
    });
  }

  /** Commits `entry` as the successor of `previous`, unless a deletion has taken that or the entry's files. */
  append(entry: CatalogEntry, previous: CatalogEntry | undefined): Outcome<void> {
    const path = manifestPath(entry, entry.sequence);
    return steps(this, async function* () {
      // A deletion or a prune frees numbers again, so a free number alone does not prove that nothing happened.
      if ((yield* this.head(entry))?.run !== previous?.run || !(yield* this.hasFiles(entry)))
        return conflict(entry);
      if (previous && previous.kind !== 'deleted') yield* ensureRecorded(this.storage, previous);
      const created = await createSealed(this.storage, path, entry);
      // The write may have gone through with only its reply lost.
      if (created.isErr() && !(yield* this.holds(entry))) {
        return created.error.code === 'already-exists' ? conflict(entry) : err(created.error);
      }
      if ((await this.stands(entry, previous)).unwrapOr(true)) {
        // The commit stands without the record, which the next one makes up for.
        if (entry.kind !== 'deleted') await recordLanding(this.storage, entry);
        return ok();
      }
      yield* this.storage.files.remove(path);
      return conflict(entry);
    });
  }

  /** Whether the catalog has this very entry. */
  holds(entry: CatalogEntry): Outcome<boolean> {
    return this.entry(entry, entry.sequence)
      .orElse(unlessMissing)
      .map((found) => found?.run === entry.run);
  }

  /** A tombstone makes the data set vanish in one step, and stays until its files are gone. */
  delete(name: DataSetName, run: string): Outcome<void> {
    const { files } = this.storage;
    return steps(this, async function* () {
      const head = yield* this.head(name);
      // Listed first, so that a run which starts after the tombstone keeps its folder.
      const folders: string[] = [];
      for (const zone of [curatedFolder(name), enrichedFolder(name)]) {
        for (const folder of yield* files.list(zone)) folders.push(`${zone}/${folder.name}`);
      }
      if (head === undefined && folders.length === 0) return noDataSet(name);
      const sequence = (head?.sequence ?? 0) + 1;
      yield* this.append({ ...name, kind: 'deleted', sequence, run, parent: head?.run }, head);
      yield* files.remove(snapshotsFolder(name));
      for (const folder of folders) yield* files.remove(folder);
      for (const old of yield* this.sequences(name))
        if (old <= sequence) yield* files.remove(manifestPath(name, old));
      return ok();
    });
  }

  /** Whether an entry that was just written is part of the history, and did not take a number that was freed. */
  private stands(entry: CatalogEntry, previous: CatalogEntry | undefined): Outcome<boolean> {
    return steps(this, async function* () {
      if (previous && previous.kind !== 'deleted' && (yield* this.holds(previous))) return ok(true);
      const head = yield* this.head(entry);
      if (head?.run === entry.run)
        return entry.kind === 'deleted' && previous ? ok(false) : this.hasFiles(entry);
      const next = yield* this.entry(entry, entry.sequence + 1).orElse(unlessMissing);
      // Entries go oldest first, so one that outlasts its successor was written too late.
      return ok(next ? next.parent === entry.run : !(yield* this.holds(entry)));
    });
  }

  /** Whether a run's own files are there. It takes one folder as proof of the others. */
  private hasFiles(entry: CatalogEntry): Outcome<boolean> {
    if (entry.kind === 'deleted') return okAsync(true);
    const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/'));
    const paths = ownPaths(entry);
    const folder = folderOf(paths[0]!);
    return this.storage.files.list(folder).map((found) => {
      const present = new Set(found.map(({ name }) => `${folder}/${name}`));
      return paths.every((path) => folderOf(path) !== folder || present.has(path));
    });
  }

  private lastSequence(name: DataSetName): Outcome<number | undefined> {
    const seen = this.seen.get(showName(name)) ?? 0;
    return this.sequences(name, seen)
      .andThen((found) => (found.length === 0 && seen > 0 ? this.sequences(name) : ok(found)))
      .map((found) => found.at(-1))
      .andTee((last) => this.seen.set(showName(name), last ?? 0));
  }

  /** Those before `from` may be left out. */
  private sequences(name: DataSetName, from = 0): Outcome<number[]> {
    return this.storage.files
      .list(catalogFolder(name), { after: from > 1 ? numbered(from - 1) : undefined })
      .map((entries) => entries.flatMap((entry) => sequenceOf(entry.name) ?? []));
  }

  private entry(name: DataSetName, sequence: number): Outcome<CatalogEntry> {
    return readSealed<CatalogEntry>(this.storage, manifestPath(name, sequence)).andThen((entry) =>
      showName(entry) === showName(name)
        ? ok(entry)
        : fail(
            'invalid-name',
            `The folder of ${quote(showName(name))} holds ${quote(showName(entry))}. Use that name, or one that differs by more than letter case.`,
          ),
    );
  }
}
