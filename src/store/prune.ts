import { ok, safeTry } from 'neverthrow';
import * as v from 'valibot';
import { MILLIS_PER_HOUR } from '../base/calendar.js';
import { flag, optionsOf, wholeNumber } from '../base/options.js';
import type { Outcome } from '../base/results.js';
import type { FileStore } from '../ports/file-store.js';
import type { Catalog } from './catalog.js';
import { readSealed } from './documents.js';
import {
  curatedFolder,
  enrichedFolder,
  manifestPath,
  snapshotsFolder,
  timeOfId,
} from './layout.js';
import { filesOfRuns } from './ledger.js';
import { addFiles, type Sizes } from './listed-files.js';
import type { GraphFolder, Manifest } from './manifest.js';
import type { StorePorts } from './open-run.js';

export interface PruneOptions {
  /** How many of the newest runs stay. By default all do. */
  readonly keepRuns?: number;
  /** How old a folder without a commit has to be to count as left over. Default 168, a week. */
  readonly abandonedAfterHours?: number;
  /** Only reports what would be removed. */
  readonly dryRun?: boolean;
}

export interface PruneReport {
  /** The ids of the runs that were removed. */
  readonly runs: readonly string[];
  /** Every file and folder that was removed, relative to the store. */
  readonly paths: readonly string[];
}

export const pruneOptions = optionsOf<PruneOptions>({
  keepRuns: v.optional(wholeNumber(1)),
  abandonedAfterHours: v.optional(v.pipe(v.number(), v.minValue(0, 'must be at least 0.'))),
  dryRun: flag,
});

export const ABANDONED_AFTER_HOURS = 168;
/** Only its age tells that nobody is still writing a snapshot. */
const LONGEST_SNAPSHOT_HOURS = 24;

/** The paths, and those of the folders that they lie in. */
function withFolders(...lists: Sizes[]): Set<string> {
  const paths = new Set<string>();
  for (const sizes of lists)
    for (let path of sizes.keys())
      for (; path !== '' && !paths.has(path); path = path.replace(/\/?[^/]*$/, '')) paths.add(path);
  return paths;
}

/** All in and under a folder that is not needed. */
function spareIn(files: FileStore, folder: string, needed: ReadonlySet<string>): Outcome<string[]> {
  return safeTry(async function* () {
    if (!needed.has(folder)) return ok([folder]);
    const spare: string[][] = [];
    for (const { name, isFolder } of yield* files.list(folder)) {
      const path = `${folder}/${name}`;
      if (isFolder || !needed.has(path)) spare.push(yield* spareIn(files, path, needed));
    }
    return ok(spare.flat());
  });
}

/** Removes the oldest runs, and every file that no kept run lists. */
export function prune(
  ports: StorePorts,
  catalog: Catalog,
  newest: Manifest,
  { keepRuns = Infinity, abandonedAfterHours = ABANDONED_AFTER_HOURS, dryRun }: PruneOptions,
): Outcome<PruneReport> {
  const { files, clock } = ports;
  return safeTry(async function* () {
    const runs = yield* catalog.runs(newest);
    const oldest = runs.slice(-keepRuns)[0]!;
    // A change without rows has its graph only in the parts of the runs before it.
    const firstKept = oldest.kept ? oldest.sequence : oldest.wholeSince;
    const kept = runs.filter(({ sequence }) => sequence >= firstKept);
    const dropped = runs.slice(0, runs.length - kept.length);
    const paths = dropped.map((run) => manifestPath(run, run.sequence));
    const droppedIds = new Set(dropped.map(({ run }) => run));
    const keptIds = new Set(kept.map(({ run }) => run));

    const staying = yield* filesOfRuns(ports, kept);
    const going = yield* filesOfRuns(ports, dropped);
    for (const { name } of yield* files.list(snapshotsFolder(newest))) {
      const path = `${snapshotsFolder(newest)}/${name}`;
      const run = name.replace(/\.json$/, '');
      // A run that was committed since this prune began has a later id than the newest here.
      const stays = keptIds.has(run) || (!droppedIds.has(run) && run > newest.run);
      addFiles(stays ? staying : going, yield* readSealed<GraphFolder>(ports, path));
      if (!stays) paths.push(path);
    }
    const needed = withFolders(staying);
    const committed = withFolders(staying, going);

    const hoursAgo = (hours: number): number => clock.now() - hours * MILLIS_PER_HOUR;
    // A run that began before the newest commit can no longer commit. The wait covers clocks that differ.
    const isAbandoned = (name: string): boolean =>
      timeOfId(name) < hoursAgo(abandonedAfterHours) &&
      timeOfId(name) <
        (name.startsWith('snapshot-')
          ? hoursAgo(LONGEST_SNAPSHOT_HOURS)
          : Date.parse(newest.committedAt));
    for (const zone of [curatedFolder(newest), enrichedFolder(newest)]) {
      for (const { name } of yield* files.list(zone)) {
        const folder = `${zone}/${name}`;
        if (committed.has(folder) || isAbandoned(name))
          paths.push(...(yield* spareIn(files, folder, needed)));
      }
    }
    // Manifests go first, oldest first, so that every run that is listed stays whole.
    for (const path of dryRun ? [] : paths) yield* files.remove(path);
    return ok({ runs: [...droppedIds], paths });
  });
}
