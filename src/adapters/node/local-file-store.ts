import { link, mkdir, open, readdir, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { err, ok } from 'neverthrow';
import type { Outcome } from '../../base/results.js';
import {
  byName,
  checkPath,
  type FileStore,
  type FileWriter,
  type FolderEntry,
} from '../../ports/file-store.js';
import { readInto, withFile, writeAll } from './handles.js';
import { io } from './io-error.js';

/** The disk is asked to catch up this often, so that little is left to wait for at the end. */
const BYTES_BETWEEN_FLUSHES = 16 * 1024 * 1024;
const TEMPORARY = /\.[\da-z]+\.tmp$/;

/** A new name survives a power cut only once its folder is flushed. Windows has no such call. */
async function flushFolder(folder: string): Promise<void> {
  if (process.platform !== 'win32') await withFile(folder, 'r', (handle) => handle.sync());
}

/** Makes a file's folder, and returns how to make the file's name, and any new folders, durable. */
async function prepareFolder(file: string): Promise<() => Promise<void>> {
  const folders = [dirname(file)];
  const firstMade = await mkdir(dirname(file), { recursive: true });
  while (firstMade !== undefined && folders.at(-1)!.length >= firstMade.length)
    folders.push(dirname(folders.at(-1)!));
  return async () => void (await Promise.all(folders.map(flushFolder)));
}

/** Keeps a store in a directory. The file system has to support hard links. */
export class LocalFileStore implements FileStore {
  readonly location: string;

  constructor(directory: string) {
    this.location = resolve(directory);
  }

  read(
    path: string,
    range?: { readonly start: number; readonly end: number },
  ): Outcome<Uint8Array> {
    return this.at(path, (file) =>
      range === undefined
        ? readFile(file)
        : withFile(file, 'r', (handle) =>
            readInto(handle, new Uint8Array(range.end - range.start), range.start),
          ),
    );
  }

  /** Unlike a rename, a link fails if the name is taken. */
  create(path: string, bytes: Uint8Array): Outcome<void> {
    return this.publish(path, bytes, link);
  }

  replace(path: string, bytes: Uint8Array): Outcome<void> {
    return this.publish(path, bytes, rename);
  }

  openWriter(path: string): Outcome<FileWriter> {
    return this.at(path, async (file) => {
      const flushName = await prepareFolder(file);
      const handle = await open(file, 'wx');
      let unflushed = 0;
      let flushing = Promise.resolve();
      let isFinished = false;
      return {
        write: (bytes) =>
          io(file, async () => {
            await writeAll(handle, bytes);
            if ((unflushed += bytes.length) < BYTES_BETWEEN_FLUSHES) return;
            unflushed = 0;
            // A flush reports a failure only once, so the chain keeps it for `finish`.
            flushing = flushing.then(() => handle.datasync());
            flushing.catch(() => {});
          }),
        finish: () =>
          io(file, async () => {
            await Promise.all([flushing, handle.sync(), flushName()]);
            await handle.close();
            isFinished = true;
          }),
        async abort() {
          if (!isFinished)
            await Promise.allSettled([handle.close().finally(() => rm(file, { force: true }))]);
        },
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
      try {
        await withFile(temporary, 'wx', async (handle) => {
          await writeAll(handle, bytes);
          await handle.sync();
        });
        await move(temporary, file);
      } finally {
        await rm(temporary, { force: true });
      }
      await flushName();
    });
  }
}
