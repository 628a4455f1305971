import { err, ok, okAsync } from 'neverthrow';
import { atOnce, type Outcome } from '../base/results.js';
import type { FileStore } from '../ports/file-store.js';
import { numbered } from './layout.js';
import type { Manifest } from './manifest.js';

// A rollback leaves an empty file beside each landing that it undoes or restores. Those outlast the
// manifests, and are found by the listing that finds the landing. The one with the highest number counts.

/** By directory, whether a landing is rolled back. */
export type Marks = Readonly<Record<string, boolean>>;

const ROLLED_BACK = 'rolled-back';

function prefixOf(directory: string): string {
  return directory.replace(/[^/]*$/, '_$&.');
}

/** The marks that take Raw back to before some runs, which are the newest, oldest first. */
export function marksToUndo(runs: readonly Manifest[]): Marks {
  const before = new Map<string, boolean>();
  const now = new Map<string, boolean>();
  for (const { raw, marks = {} } of runs) {
    const own = raw?.directory === undefined ? marks : { [raw.directory]: false };
    for (const [directory, isRolledBack] of Object.entries(own)) {
      before.getOrInsert(directory, !isRolledBack);
      now.set(directory, isRolledBack);
    }
  }
  return Object.fromEntries([...before].filter(([directory, was]) => was !== now.get(directory)));
}

/** It may be called again for the same run. A landing that has been pruned gets no mark. */
export function writeMarks(files: FileStore, { marks = {}, sequence }: Manifest): Outcome<unknown> {
  return atOnce(Object.entries(marks), ([directory, isRolledBack]) => {
    const path = prefixOf(directory) + numbered(sequence, isRolledBack ? ROLLED_BACK : 'restored');
    return files
      .list(directory)
      .andThen((found) => (found.length > 0 ? files.create(path, new Uint8Array()) : okAsync()))
      .orElse((error) => (error.code === 'already-exists' ? ok() : err(error)));
  });
}

/** A landing's own, among the sorted paths of the files beside it. */
export function marksOf(directory: string, paths: readonly string[]): string[] {
  const prefix = prefixOf(directory);
  return paths.filter((path) => path.startsWith(prefix));
}

export function saysRolledBack(marks: readonly string[]): boolean {
  return marks.at(-1)?.endsWith(ROLLED_BACK) ?? false;
}
