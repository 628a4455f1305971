import { readdir, readFile, realpath, stat } from 'node:fs/promises';
import { basename, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { err, ok } from 'neverthrow';
import { fail, LakeError, messageOf } from '../../base/errors.js';
import { attempt, type Outcome } from '../../base/results.js';
import { isGzip } from '../../formats/format-of.js';
import type { CronSource, LoadableFiles } from '../../ports/scheduling.js';
import { unlessMissing } from '../../store/documents.js';
import { io } from './io-error.js';

/** A file is parsed whole, and its quads take many times its size. */
const MOST_BYTES = 128 * 1024 * 1024;

function pathOf(path: string | URL): string {
  return resolve(typeof path === 'string' ? path : fileURLToPath(path));
}

function readText(file: string): Outcome<string> {
  const location = { file };
  const tooLarge = new LakeError(
    'limit-exceeded',
    `It holds more than ${MOST_BYTES} bytes. Split it into several files.`,
    { location },
  );
  return io(file, () => stat(file))
    .andThen(({ size }) => (size > MOST_BYTES ? err(tooLarge) : io(file, () => readFile(file))))
    .andThen((stored) =>
      attempt(
        async () => {
          const bytes = isGzip(stored)
            ? await promisify(gunzip)(stored, { maxOutputLength: MOST_BYTES })
            : stored;

          return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
        },
        (cause) =>
          cause instanceof RangeError
            ? tooLarge
            : new LakeError('malformed-input', messageOf(cause), { location, cause }),
      ),
    );
}

/** A cron graph in a file. Its jobs are in the graph that it names, or else in `name`: by default the file's own. */
export function cronFile(path: string | URL, name = basename(pathOf(path))): CronSource {
  const file = pathOf(path);
  return { name, read: () => readText(file).orElse(unlessMissing) };
}

function isIn(folders: readonly string[], path: string): boolean {
  return folders
    .map((folder) => relative(folder, path))
    .some((way) => way.split(sep)[0] !== '..' && !isAbsolute(way));
}

/** Lets LOAD read what is in these folders, at any depth. A link cannot lead out of them. */
export function allowedFolders(given: string | URL | readonly (string | URL)[]): LoadableFiles {
  const folders = [given].flat().map(pathOf);

  function confined(path: string): Outcome<string> {
    const refusal = fail('not-allowed', 'It is outside the folders that the scheduler may read.', {
      location: { file: path },
    });
    return io(path, () =>
      Promise.all(folders.map((folder) => realpath(folder).catch(() => folder))),
    ).andThen((real) =>
      // The name is judged first, so that no error tells what exists elsewhere.
      isIn([...folders, ...real], resolve(path))
        ? io(path, () => realpath(path)).andThen((found) =>
            isIn(real, found) ? ok(found) : refusal,
          )
        : refusal,
    );
  }

  return {
    list: (folder) =>
      confined(folder)
        .andThen((real) => io(folder, () => readdir(real, { withFileTypes: true })))
        .map((entries) =>
          entries.flatMap((entry) => (entry.isDirectory() ? [] : join(folder, entry.name))).sort(),
        ),
    readText: (path) => confined(path).andThen(readText),
  };
}
