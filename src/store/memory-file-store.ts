import { ok, okAsync, type Result } from 'neverthrow';
import { concatBytes } from '../base/bytes.js';
import { fail, type LakeError } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import {
  byName,
  checkPath,
  type FileStore,
  type FileWriter,
  type FolderEntry,
  tooShort,
} from '../ports/file-store.js';

/** Keeps a store in memory, for browsers and tests. */
export class MemoryFileStore implements FileStore {
  private readonly files = new Map<string, Uint8Array>();

  constructor(readonly location = 'memory:') {}

  read(
    path: string,
    range?: { readonly start: number; readonly end: number },
  ): Outcome<Uint8Array> {
    return this.at(path, () =>
      this.get(path).map((bytes) => bytes.slice(range?.start, range?.end)),
    );
  }

  readRanges(path: string, ranges: readonly number[], into: Uint8Array): Outcome<void> {
    return this.at(path, () =>
      this.get(path).andThen((bytes) => {
        if (ranges.at(-1)! > bytes.length) return tooShort(path);
        for (let index = 0, at = 0; index < ranges.length; index += 2) {
          const part = bytes.subarray(ranges[index], ranges[index + 1]);
          into.set(part, at);
          at += part.length;
        }
        return ok();
      }),
    );
  }

  create(path: string, bytes: Uint8Array): Outcome<void> {
    return this.at(path, () => this.add(path, new Uint8Array(bytes)));
  }

  replace(path: string, bytes: Uint8Array): Outcome<void> {
    return this.at(path, () => ok(void this.files.set(path, new Uint8Array(bytes))));
  }

  openWriter(path: string): Outcome<FileWriter> {
    const chunks: Uint8Array[] = [];
    return this.at(path, () =>
      ok({
        write: (bytes) => okAsync(void chunks.push(new Uint8Array(bytes))),
        finish: () => this.at(path, () => this.add(path, concatBytes(chunks.splice(0)))),
        abort: async () => void chunks.splice(0),
      }),
    );
  }

  copy(from: string, to: string): Outcome<void> {
    return this.at(to, () =>
      checkPath(from)
        .andThen(() => this.get(from))
        .andThen((bytes) => this.add(to, bytes)),
    );
  }

  list(folder: string): Outcome<FolderEntry[]> {
    return this.at(folder, () => {
      const entries = new Map<string, FolderEntry>();
      for (const path of this.under(folder)) {
        const [name = '', deeper] = path.slice(folder.length + 1).split('/', 2);
        entries.set(name, { name, isFolder: deeper !== undefined });
      }
      return ok([...entries.values()].sort(byName));
    });
  }

  remove(path: string): Outcome<void> {
    return this.at(path, () =>
      ok([path, ...this.under(path)].forEach((file) => this.files.delete(file))),
    );
  }

  private at<T>(path: string, work: () => Result<T, LakeError>): Outcome<T> {
    return checkPath(path)
      .andThen(work)
      .asyncMap(async (value) => value);
  }

  private under(folder: string): string[] {
    return [...this.files.keys()].filter((path) => path.startsWith(`${folder}/`));
  }

  private get(file: string): Result<Uint8Array, LakeError> {
    const bytes = this.files.get(file);
    return bytes ? ok(bytes) : fail('not-found', 'There is no such file.', { location: { file } });
  }

  private add(file: string, bytes: Uint8Array): Result<void, LakeError> {
    if (this.files.has(file))
      return fail('already-exists', 'The file exists.', { location: { file } });
    return ok(void this.files.set(file, bytes));
  }
}
