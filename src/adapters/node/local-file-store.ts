import { link, readdir, readFile, rename, rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { err, ok } from 'neverthrow';
import type { Outcome } from '../../base/results.js';
import {
  byName,
  checkPath,
  type FileStore,
  type FileWriter,
  type FolderEntry,
  tooShort,
} from '../../ports/file-store.js';
import { DurableFile, prepareFolder } from './durable-file.js';
import { backgroundCalls, type FileCalls, readInto, withFile } from './file-calls.js';
import { io } from './io-error.js';
import { readRanges } from './read-ranges.js';

const TEMPORARY = /\.[\da-z]+\.tmp$/;

/** Keeps a store in a directory. The file system has to support hard links. */
export class LocalFileStore implements FileStore {
  readonly location: string;

  constructor(
    directory: string,
    private readonly calls: FileCalls = backgroundCalls,
  ) {
    this.location = resolve(directory);
  }

  read(
    path: string,
    range?: { readonly start: number; readonly end: number },
  ): Outcome<Uint8Array> {
    return this.at(path, (file) =>
      range === undefined
        ? readFile(file)
        : withFile(this.calls, file, 'r', (fd) =>
            readInto(this.calls, fd, new Uint8Array(range.end - range.start), range.start),
          ),
    );
  }

  readRanges(path: string, ranges: readonly number[], into: Uint8Array): Outcome<void> {
    return this.at(path, (file) => readRanges(file, ranges, into)).andThen((isWhole) =>
      isWhole ? ok() : tooShort(path),
    );
  }

  /** Unlike a rename, a link fails if the name is taken. */
  create(path: string, bytes: Uint8Array): Outcome<void> {
    return this.publish(path, bytes, link);
  }

  replace(path: string, bytes: Uint8Array): Outcome<void> {
    return this.publish(path, bytes, rename);
  }

  openWriter(path: string, { isScratch = false } = {}): Outcome<FileWriter> {
    return this.at(path, async (file) => {
      const flushName = await prepareFolder(file);
      const writer = await DurableFile.create(this.calls, file, isScratch);
      return {
        write: (bytes) => io(file, () => writer.write(bytes)),
        finish: () => io(file, () => writer.finish().then(isScratch ? undefined : flushName)),
        abort: () => writer.abort(),
      };
    });
  }

  copy(from: string, to: string): Outcome<void> {
    return checkPath(from).asyncAndThen(() =>
      this.at(to, async (file) => {
        const flushName = await prepareFolder(file);
        await link(join(this.location, from), file);
        await flushName();
      }),
    );
  }

  list(folder: string): Outcome<FolderEntry[]> {
    return this.at(folder, (path) => readdir(path, { withFileTypes: true }))
      .map((entries) =>
        entries
          .filter((entry) => !(entry.isFile() && TEMPORARY.test(entry.name)))
          .map((entry) => ({ name: entry.name, isFolder: !entry.isFile() }))
          .sort(byName),
      )
      .orElse((error) => (error.code === 'not-found' ? ok([]) : err(error)));
  }

  remove(path: string): Outcome<void> {
    return this.at(path, (file) => rm(file, { recursive: true, force: true }));
  }

  private at<T>(path: string, work: (file: string) => Promise<T>): Outcome<T> {
    return checkPath(path).asyncAndThen(() => {
      const file = join(this.location, path);
      return io(file, () => work(file));
    });
  }

  private publish(
    path: string,
    bytes: Uint8Array,
    move: (from: string, to: string) => Promise<void>,
  ): Outcome<void> {
    return this.at(path, async (file) => {
      const flushName = await prepareFolder(file);
      const temporary = `${file}.${Math.random().toString(36).slice(2)}.tmp`;
      const writer = await DurableFile.create(this.calls, temporary);
      try {
        await writer.write(bytes);
        await writer.finish();
        await move(temporary, file);
      } finally {
        await writer.abort();
        await rm(temporary, { force: true });
      }
      await flushName();
    });
  }
}
