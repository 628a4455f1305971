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

function split(path: string): [folder: string, name: string] {
  const slash = path.lastIndexOf('/');
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}

/** Keeps a store in memory, for browsers and tests. */
export class MemoryFileStore implements FileStore {
  private readonly files = new Map<string, Uint8Array>();
  /** The names in each folder that holds a file at any depth, so that a listing reads only its own. */
  private readonly folders = new Map<string, Set<string>>();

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
    return this.at(path, () => ok(this.put(path, new Uint8Array(bytes))));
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
      const entries = Array.from(this.folders.get(folder) ?? [], (name) => ({
        name,
        isFolder: this.folders.has(`${folder}/${name}`),
      }));
      return ok(entries.sort(byName));
    });
  }

  remove(path: string): Outcome<void> {
    return this.at(path, () => {
      this.removeUnder(path);
      return ok(this.unlist(path));
    });
  }

  private at<T>(path: string, work: () => Result<T, LakeError>): Outcome<T> {
    return checkPath(path)
      .andThen(work)
      .asyncMap(async (value) => value);
  }

  private put(file: string, bytes: Uint8Array): void {
    this.files.set(file, bytes);
    for (let [folder, name] = split(file); folder !== ''; [folder, name] = split(folder))
      this.folders.set(folder, (this.folders.get(folder) ?? new Set<string>()).add(name));
  }

  private removeUnder(path: string): void {
    for (const name of this.folders.get(path) ?? []) this.removeUnder(`${path}/${name}`);
    this.folders.delete(path);
    this.files.delete(path);
  }

  /** A folder goes with its last entry. */
  private unlist(path: string): void {
    const [folder, name] = split(path);
    const names = this.folders.get(folder);
    if (!names?.delete(name) || names.size > 0) return;
    this.folders.delete(folder);
    if (!this.files.has(folder)) this.unlist(folder);
  }

  private get(file: string): Result<Uint8Array, LakeError> {
    const bytes = this.files.get(file);
    return bytes ? ok(bytes) : fail('not-found', 'There is no such file.', { location: { file } });
  }

  private add(file: string, bytes: Uint8Array): Result<void, LakeError> {
    if (this.files.has(file))
      return fail('already-exists', 'The file exists.', { location: { file } });
    return ok(this.put(file, bytes));
  }
}
