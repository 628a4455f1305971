import type { Stats } from 'node:fs';
import { ok } from 'neverthrow';
import { fail } from '../../base/errors.js';
import type { Outcome } from '../../base/results.js';
import type { OpenFile, SourceFile } from '../../ports/source.js';
import { type FileCalls, readInto } from './file-calls.js';
import { io } from './io-error.js';

export const LOCAL_FILES = 'local-files';

export function versionOf({ ino, size, mtimeMs }: Stats): string {
  return `${ino}-${size}-${mtimeMs}`;
}

export function openLocalFile(
  calls: FileCalls,
  { name, address, version }: SourceFile,
): Outcome<OpenFile> {
  return io(name, async () => calls.open(address, 'r')).map((fd) => {
    let buffer = new Uint8Array();
    const lastStats = async (): Promise<Stats> => calls.fstat(fd);
    return {
      read(position, length) {
        if (buffer.length < length) buffer = Buffer.allocUnsafeSlow(length);
        return io(name, () => readInto(calls, fd, buffer.subarray(0, length), position));
      },
      close: () =>
        io(name, () => lastStats().finally(() => calls.close(fd))).andThen((stats) =>
          versionOf(stats) === version
            ? ok()
            : fail(
                'source-changed',
                'The file changed while it was being read. Run again once it is complete.',
                {
                  location: { file: name },
                  retryable: true,
                },
              ),
        ),
    };
  });
}
