import { ok, okAsync, safeTry } from 'neverthrow';
import { fail } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import { type FileSource, LOCAL_FILES, REMOTE_FILES, type SourceFile } from '../ports/source.js';
import { isRawSource, sourceFilesOf } from '../raw/raw-source.js';
import type { Ledger, LoadedFile } from '../store/ledger.js';
import type { Site } from '../work/crew.js';
import { copyFiles } from './copy-files.js';
import { type FilesInput, type Input, repeatable } from './open-source.js';

export interface NewFiles {
  readonly input: Input;
  readonly skippedFiles: readonly string[];
  /** Enters the new files in the ledger. It reads those without a known digest, so it is best done while the workers do. */
  note(site: Site, known?: ReadonlyMap<string, string>): Outcome<void>;
}

export function allOf(input: Input): NewFiles {
  return { input, skippedFiles: [], note: () => okAsync() };
}

function fullNameOf({ name, address, archive }: SourceFile): string {
  return archive ? address + name.slice(archive.name.length) : address;
}

/** What the ledger calls each file, by its full name and by its identity. */
function namesIn(ledger: Ledger): Record<'byAddress' | 'byIdentity', Map<string, string>> {
  const entries = ledger.namesIn('file').map((name) => ({ name, ...ledger.get('file', name)! }));
  return {
    byAddress: new Map(entries.map(({ name, address }) => [address ?? name, name])),
    byIdentity: new Map(
      entries.flatMap(({ name, identity }) => (identity ? [[identity, name]] : [])),
    ),
  };
}

function identityOf({ identity, name, archive }: SourceFile): string | undefined {
  return identity && archive ? identity + name.slice(archive.name.length) : identity;
}

/** By name. Local files are read on the calling thread, which would otherwise only wait. */
function digestsOf(
  site: Site,
  source: FileSource,
  files: readonly SourceFile[],
): Outcome<Map<string, string>> {
  const ports = source.kind === LOCAL_FILES ? { ...site.ports, executor: undefined } : site.ports;
  return copyFiles(
    { ...site, ports, onProgress: undefined },
    source,
    files.map((file) => ({ file })),
  ).map((copied) => new Map(copied.map(({ digest }, index) => [files[index]!.name, digest])));
}

/** Rows that came from a landing stay until they are taken out, and its source will bring them again. */
function checkNoneRolledBack(source: FileSource, ledger: Ledger): Outcome<void> {
  if (!isRawSource(source)) return okAsync();
  return source.find().andThen(({ rolledBack = [] }) => {
    const loaded = rolledBack
      .flatMap(({ files }) => files.flatMap((file) => sourceFilesOf(file, file.path)))
      .find(({ name }) => ledger.get('file', name));
    return loaded
      ? fail(
          'source-changed',
          'The data set has loaded this file, whose run was then rolled back. Roll the data set back too, or run with rebuild.',
          { location: { file: loaded.name } },
        )
      : ok();
  });
}

/** Leaves out the files that are in the ledger, with the same content. */
export function withoutLoaded(
  input: FilesInput,
  ledger: Ledger,
  readsAll: boolean,
  site: Site,
): Outcome<NewFiles> {
  const { byAddress, byIdentity } = namesIn(ledger);
  // A relative path survives a copy of the folder. A bucket's names say nothing of the bucket.
  const goesByName = input.source.kind !== REMOTE_FILES;
  const entryAt = (name?: string): LoadedFile | undefined =>
    readsAll || name === undefined ? undefined : ledger.get('file', name);
  const ownEntry = (file: SourceFile): LoadedFile | undefined =>
    entryAt(byAddress.get(fullNameOf(file)) ?? (goesByName ? file.name : undefined));
  const knownOf = (file: SourceFile): LoadedFile | undefined =>
    entryAt(byIdentity.get(identityOf(file) ?? '')) ?? ownEntry(file);
  const isTouched = (file: SourceFile): boolean => {
    const known = knownOf(file);
    return (
      known !== undefined &&
      known.version !== file.version &&
      known.digest.startsWith(`${file.size}-`)
    );
  };
  return safeTry(async function* () {
    if (!readsAll) yield* checkNoneRolledBack(input.source, ledger);
    const listed = yield* input.list();
    const touched = yield* digestsOf(site, input.source, listed.filter(isTouched));
    const fresh: SourceFile[] = [];
    const skippedFiles: string[] = [];
    const enter = (file: SourceFile, digest: string): void => {
      const { name, version } = file;
      const address = fullNameOf(file);
      // A file elsewhere that has the same name keeps its own entry.
      const key =
        byAddress.get(address) ?? (goesByName && !ledger.get('file', name) ? name : address);
      const identity = identityOf(file);
      ledger.set('file', key, { ...(key !== address && { address }), identity, version, digest });
    };
    for (const [file, known] of listed.map((file) => [file, knownOf(file)] as const)) {
      const { name, version } = file;
      const isSame = known && (known.version === version || touched.get(name) === known.digest);
      if (isSame && ownEntry(file)?.version !== version) enter(file, known.digest);
      if (isSame) skippedFiles.push(name);
      else fresh.push(file);
    }
    return ok<NewFiles>({
      input: fresh.length > 0 ? { ...input, list: () => okAsync(fresh) } : repeatable([]),
      skippedFiles,
      note: (aside, known = touched) =>
        digestsOf(
          aside,
          input.source,
          fresh.filter(({ name }) => !known.has(name)),
        ).map((digests) => {
          for (const file of fresh) enter(file, known.get(file.name) ?? digests.get(file.name)!);
        }),
    });
  });
}
