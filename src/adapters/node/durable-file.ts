import { fsync } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { backgroundCalls, type FileCalls, withFile, writeAll } from './file-calls.js';

/** The disk is asked to catch up this often, so that little is left to wait for at the end. */
const BYTES_BETWEEN_FLUSHES = 16 * 1024 * 1024;
const flush = promisify(fsync);

/** A new name survives a power cut only once its folder is flushed. Windows has no such call. */
async function flushFolder(folder: string): Promise<void> {
  if (process.platform !== 'win32') await withFile(backgroundCalls, folder, 'r', flush);
}

/** Makes a file's folder, and returns how to make the file's name, and any new folders, durable. */
export async function prepareFolder(file: string): Promise<() => Promise<void>> {
  const folders = [dirname(file)];
  const firstMade = await mkdir(dirname(file), { recursive: true });
  while (firstMade !== undefined && folders.at(-1)!.length >= firstMade.length)
    folders.push(dirname(folders.at(-1)!));
  return async () => void (await Promise.all(folders.map(flushFolder)));
}

/** A new file, which is on the disk once `finish` settles, unless it is only scratch. */
export class DurableFile {
  private unflushed = 0;
  private flushing = Promise.resolve();
  private isOpen = true;
  private isFinished = false;

  private constructor(
    private readonly calls: FileCalls,
    private readonly path: string,
    private readonly fd: number,
    private readonly isScratch: boolean,
  ) {}

  static async create(calls: FileCalls, path: string, isScratch = false): Promise<DurableFile> {
    return new DurableFile(calls, path, await calls.open(path, 'wx'), isScratch);
  }

  async write(bytes: Uint8Array): Promise<void> {
    await writeAll(this.calls, this.descriptor(), bytes);
    if ((this.unflushed += bytes.length) >= BYTES_BETWEEN_FLUSHES) this.flushSoon();
  }

  async finish(): Promise<void> {
    this.flushSoon();
    await this.close();
    this.isFinished = true;
  }

  async abort(): Promise<void> {
    if (!this.isFinished)
      await Promise.allSettled([this.close().finally(() => rm(this.path, { force: true }))]);
  }

  /** The system reports a failed flush only once, so the chain keeps it for `close`. */
  private flushSoon(): void {
    const fd = this.descriptor();
    this.unflushed = 0;
    if (this.isScratch) return;
    this.flushing = this.flushing.then(() => flush(fd));
    this.flushing.catch(() => {});
  }

  /** The number of a closed file may already belong to another. */
  private descriptor(): number {
    if (!this.isOpen) throw new Error('The file is closed.');
    return this.fd;
  }

  private async close(): Promise<void> {
    if (!this.isOpen) return;
    this.isOpen = false;
    await this.flushing.finally(() => this.calls.close(this.fd));
  }
}
