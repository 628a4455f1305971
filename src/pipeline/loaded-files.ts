import { ok, okAsync, ResultAsync, safeTry } from 'neverthrow';
import { chunksOf, forEachChunk } from '../base/chunks.js';
import { contained, inTurn, type Outcome, unexpected } from '../base/results.js';
import type { FileSource, SourceFile } from '../ports/source.js';
import type { Ledger } from '../store/ledger.js';
import type { Interrupt } from '../work/interrupt.js';
import { type FilesInput, type Input, repeatable } from './open-source.js';

type Digest = (file: SourceFile) => Outcome<string>;

/** A digest is the file's size and the XXH64 of its bytes. */
function digester(source: FileSource, interrupt: Interrupt): Digest {
  let loading: ReturnType<typeof load> | undefined;
  const load = () =>
    ResultAsync.fromPromise(
      import('xxhash-wasm').then((module) => module.default()),
      unexpected,
    );
  return (file) =>
    (loading ??= load()).andThen((xxhash) =>
      source.open(file).andThen((open) =>
        contained(async () => {
          const hash = xxhash.create64();
          const read = await forEachChunk(
            chunksOf((position, length) => open.read(position, length), 0, file.size),
            (bytes) => interrupt.check().asyncMap(async () => void hash.update(bytes)),
          );
          return open
            .close()
            .andThen(() => read)
            .map(() => `${file.size}-${hash.digest().toString(16)}`);
        }),
      ),
    );
}

export interface NewFiles {
  readonly input: Input;
  readonly skippedFiles: readonly string[];
  /** Enters the new files in the ledger. It reads them, so it is best done while the workers do. */
  note(interrupt: Interrupt): Outcome<void>;
}

export function allOf(input: Input): NewFiles {
  return { input, skippedFiles: [], note: () => okAsync() };
}

/** Leaves out the files that are in the ledger under their name, with the same content. */
export function withoutLoaded(
  input: FilesInput,
  ledger: Ledger,
  readsAll: boolean,
  interrupt: Interrupt,
): Outcome<NewFiles> {
  const digestOf = digester(input.source, interrupt);
  return safeTry(async function* () {
    const fresh: SourceFile[] = [];
    const skippedFiles: string[] = [];
    for (const file of yield* input.list()) {
      const { name, version, size } = file;
      const known = readsAll ? undefined : ledger.get('file', name);
      const isTouched = known && known.version !== version && known.digest.startsWith(`${size}-`);
      if (isTouched && (yield* digestOf(file)) === known.digest)
        ledger.set('file', name, { ...known, version });
      if (known && ledger.get('file', name)!.version === version) skippedFiles.push(name);
      else fresh.push(file);
    }
    return ok<NewFiles>({
      input: fresh.length > 0 ? { ...input, list: () => okAsync(fresh) } : repeatable([]),
      skippedFiles,
      note(stop) {
        const digestOfNew = digester(input.source, stop);
        return inTurn(fresh, (file) =>
          digestOfNew(file).map((digest) =>
            ledger.set('file', file.name, { version: file.version, digest }),
          ),
        );
      },
    });
  });
}
