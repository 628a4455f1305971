import fs from 'node:fs';
import { promisify } from 'node:util';

type Soon<T> = T | Promise<T>;

export interface FileStats {
  readonly ino: number;
  readonly size: number;
  readonly mtimeMs: number;
  readonly ctimeMs: number;
}

/** The system calls that reading and writing make over and over. */
export interface FileCalls {
  open(path: string, flags: string): Soon<number>;
  read(
    fd: number,
    buffer: Uint8Array,
    offset: number,
    length: number,
    position: number,
  ): Soon<number>;
  write(fd: number, buffer: Uint8Array, offset: number): Soon<number>;
  fstat(fd: number): Soon<FileStats>;
  close(fd: number): Soon<void>;
}

const read = promisify(fs.read);
const write = promisify(fs.write);

/** On Node's thread pool, so the calling thread stays free. */
export const backgroundCalls: FileCalls = {
  open: promisify(fs.open),
  read: async (...call) => (await read(...call)).bytesRead,
  write: async (...call) => (await write(...call)).bytesWritten,
  fstat: promisify(fs.fstat),
  close: promisify(fs.close),
};

/** For workers, which have nothing else to do and would lose time in each handover. */
export const blockingCalls: FileCalls = {
  open: fs.openSync,
  read: fs.readSync,
  write: fs.writeSync,
  fstat: fs.fstatSync,
  close: fs.closeSync,
};

export async function withFile<T>(
  calls: FileCalls,
  path: string,
  flags: string,
  work: (fd: number) => Promise<T>,
): Promise<T> {
  const fd = await calls.open(path, flags);
  try {
    return await work(fd);
  } finally {
    await calls.close(fd);
  }
}

/** Fills `buffer` from `position`, or as far as the file goes. */
export async function readInto(
  calls: FileCalls,
  fd: number,
  buffer: Uint8Array,
  position: number,
): Promise<Uint8Array> {
  let filled = 0;
  for (let count = -1; count !== 0 && filled < buffer.length; filled += count) {
    count = await calls.read(fd, buffer, filled, buffer.length - filled, position + filled);
  }
  return buffer.subarray(0, filled);
}

export async function writeAll(calls: FileCalls, fd: number, bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length;) at += await calls.write(fd, bytes, at);
}
