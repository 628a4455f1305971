import { err, ok } from 'neverthrow';
import { CHUNK_BYTES } from '../../base/chunks.js';
import { sourceChanged } from '../../base/errors.js';
import type { Outcome } from '../../base/results.js';
import type { FileSource, OpenFile, SourceFile } from '../../ports/source.js';
import { type FileCalls, type FileStats, readInto } from './file-calls.js';
import { io } from './io-error.js';
import { unpack } from './unpack.js';

/** A copy can keep a file's modification time, but not the time of its last change. */
export function versionOf({ ino, size, mtimeMs, ctimeMs }: FileStats): string {
  return `${ino}-${size}-${mtimeMs}-${ctimeMs}`;
}

export function localFileOpener(calls: FileCalls): FileSource['open'] {
  // A new buffer for each of thousands of small files would keep the collector busy.
  let spare: Uint8Array | undefined;
  const open = ({ name, address, version }: SourceFile): Outcome<OpenFile> =>
    io(name, async () => {
      const fd = await calls.open(address, 'r');
      let buffer = spare ?? new Uint8Array();
      spare = undefined;
      // A decompressor reads ahead, so a read may be under way at `close`, or come after it.
      let reading: Promise<Uint8Array> | undefined;
      let isClosed = false;

      async function close(): Promise<FileStats> {
        isClosed = true;
        await reading?.catch(() => {});
        spare = buffer;
        try {
          return await calls.fstat(fd);
        } finally {
          await calls.close(fd);
        }
      }

      return {
        read(position, length) {
          if (buffer.length < length) buffer = new Uint8Array(Math.max(length, CHUNK_BYTES));
          return io(
            name,
            () =>
              (reading = readInto(calls, fd, buffer.subarray(0, isClosed ? 0 : length), position)),
          );
        },
        close: () =>
          io(name, close).andThen((stats) =>
            versionOf(stats) === version ? ok() : err(sourceChanged(name)),
          ),
      };
    });
  return (file) => open(file).map((opened) => unpack(file, opened));
}
