import { err, ok } from 'neverthrow';
import type { Outcome } from '../base/results.js';
import type { SourceFile } from '../ports/source.js';
import { createSealed } from './documents.js';
import type { LedgerEntry } from './ledger.js';
import type { Manifest } from './manifest.js';
import { writeMarks } from './rollback-marks.js';
import type { Storage, StoredFile } from './stored-file.js';

export interface RawFile extends StoredFile {
  /** What the source called it. */
  readonly name: string;
  /** Its size and its XXH64, with a hyphen between them. */
  readonly digest: string;
  /** What was read of it, if it is an archive. */
  readonly entries?: readonly Pick<SourceFile, 'name' | 'size' | 'entry'>[];
}

/** What a manifest says of Raw. */
export interface RawInput {
  readonly files: readonly RawFile[];
  /** Set if the run landed them itself. */
  readonly directory?: string;
  readonly slice?: string;
  /** Whether it was all that the source had. */
  readonly isComplete?: boolean;
  /** Whether nothing that came before had any bearing on the data set afterwards. */
  readonly standsAlone?: boolean;
  /** What the run noted of its source in the ledger, which a rebuild notes again. */
  readonly noted?: readonly LedgerEntry[];
}

/** The bytes that one committed run read. */
export interface Landing
  extends
    RawInput,
    Pick<Manifest, 'model' | 'entity' | 'run' | 'sequence' | 'committedAt' | 'cursor'> {
  readonly directory: string;
  /** Whether a rollback has undone its run. */
  readonly isRolledBack?: boolean;
}

export const LANDING_RECORD = '_landing.json';

export function landingOf(manifest: Manifest): Landing | undefined {
  const { model, entity, run, sequence, committedAt, cursor, raw } = manifest;
  const directory = raw?.directory;
  return directory === undefined
    ? undefined
    : { model, entity, run, sequence, committedAt, cursor, ...raw!, directory };
}

/** The last input that starts anew and those after it, or all if none does. */
export function fromLast<T>(
  inputs: readonly T[],
  startsAnew: (input: T) => boolean | undefined,
): T[] {
  return inputs.slice(Math.max(0, inputs.findLastIndex(startsAnew)));
}

/** A complete landing, or that of a run with `rebuild`, replaces all before it, and a slice's those of the same slice. */
export function withoutReplaced(landings: readonly Landing[]): Landing[] {
  const since = fromLast(landings, (one) => one.isComplete || one.standsAlone);
  const newest = new Map(since.map((landing) => [landing.slice, landing]));
  return since.filter(
    (landing) => landing.slice === undefined || newest.get(landing.slice) === landing,
  );
}

/** Tells Raw of a commit, in a way that outlasts its manifest. */
export function recordLanding(storage: Storage, manifest: Manifest): Outcome<unknown> {
  const landing = landingOf(manifest);
  if (landing === undefined) return writeMarks(storage.files, manifest);
  return createSealed(storage, `${landing.directory}/${LANDING_RECORD}`, landing).orElse((error) =>
    error.code === 'already-exists' ? ok() : err(error),
  );
}

/** For a run that was killed just after its commit. A folder that has been pruned stays so. */
export function ensureRecorded(storage: Storage, manifest: Manifest): Outcome<unknown> {
  const landing = landingOf(manifest);
  if (landing === undefined) return recordLanding(storage, manifest);
  return storage.files.list(landing.directory).andThen((found) => {
    const isDue =
      found.length >= Math.max(1, landing.files.length) &&
      !found.some(({ name }) => name === LANDING_RECORD);
    return isDue ? recordLanding(storage, manifest) : ok();
  });
}
