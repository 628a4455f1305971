import { type FileHandle, open } from 'node:fs/promises';

export async function withFile<T>(
  path: string,
  flags: string,
  work: (handle: FileHandle) => Promise<T>,
): Promise<T> {
  const handle = await open(path, flags);
  try {
    return await work(handle);
  } finally {
    await handle.close();
  }
}

/** Fills `buffer` from `position`, or as far as the file goes. */
export async function readInto(
  handle: FileHandle,
  buffer: Uint8Array,
  position: number,
): Promise<Uint8Array> {
  let filled = 0;
  for (let count = -1; count !== 0 && filled < buffer.length; filled += count) {
    ({ bytesRead: count } = await handle.read(
      buffer,
      filled,
      buffer.length - filled,
      position + filled,
    ));
  }
  return buffer.subarray(0, filled);
}

export async function writeAll(handle: FileHandle, bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length;) at += (await handle.write(bytes, at)).bytesWritten;
}
