import type { Stats } from 'node:fs';
import { open } from 'node:fs/promises';
import { ok } from 'neverthrow';
import { fail } from '../../base/errors.js';
import type { Outcome } from '../../base/results.js';
import type { OpenFile, SourceFile } from '../../ports/source.js';
import { readInto } from './handles.js';
import { io } from './io-error.js';

export const LOCAL_FILES = 'local-files';

export function versionOf({ ino, size, mtimeMs }: Stats): string {
  return `${ino}-${size}-${mtimeMs}`;
}

export function openLocalFile({ name, address, version }: SourceFile): Outcome<OpenFile> {
  return io(name, () => open(address, 'r')).map((handle) => {
    let buffer = new Uint8Array();
    return {
      read(position, length) {
        if (buffer.length < length) buffer = Buffer.allocUnsafeSlow(length);
        return io(name, () => readInto(handle, buffer.subarray(0, length), position));
      },
      close: () =>
        io(name, () => handle.stat().finally(() => handle.close())).andThen((stats) =>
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
