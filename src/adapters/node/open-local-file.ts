import { ok, type Result } from 'neverthrow';
import { CHUNK_BYTES } from '../../base/chunks.js';
import { fail, type LakeError } from '../../base/errors.js';
import type { FileSource } from '../../ports/source.js';
import { type FileCalls, type FileStats, readInto } from './file-calls.js';
import { io } from './io-error.js';

export const LOCAL_FILES = 'local-files';

export function versionOf({ ino, size, mtimeMs }: FileStats): string {
  return `${ino}-${size}-${mtimeMs}`;
}

function changed(file: string): Result<never, LakeError> {
  const reason = 'The file changed while it was being read. Run again once it is complete.';
  return fail('source-changed', reason, { location: { file }, retryable: true });
}

export function localFileOpener(calls: FileCalls): FileSource['open'] {
  // A new buffer for each of thousands of small files would keep the collector busy.
  let spare: Uint8Array | undefined;
  return ({ name, address, version }) =>
    io(name, async () => {
      const fd = await calls.open(address, 'r');
      let buffer = spare ?? new Uint8Array();
      spare = undefined;
      const lastStats = async (): Promise<FileStats> => calls.fstat(fd);
      return {
        read(position, length) {
          if (buffer.length < length) buffer = new Uint8Array(Math.max(length, CHUNK_BYTES));
          return io(name, () => readInto(calls, fd, buffer.subarray(0, length), position));
        },
        close() {
          spare = buffer;
          return io(name, () => lastStats().finally(() => calls.close(fd))).andThen((stats) =>
            versionOf(stats) === version ? ok() : changed(name),
          );
        },
      };
    });
}
