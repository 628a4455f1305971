import fs from 'node:fs';
import { isAbsolute, resolve, sep } from 'node:path';
import { promisify } from 'node:util';
import { ok, ResultAsync, safeTry } from 'neverthrow';
import * as v from 'valibot';
import { fail, quote } from '../../base/errors.js';
import { checkOptions, optionsOf, withMethod } from '../../base/options.js';
import type { Outcome } from '../../base/results.js';
import { byName } from '../../ports/file-store.js';
import {
  type FileSource,
  isUrl,
  LOCAL_FILES,
  REMOTE_FILES,
  type SearchableFiles,
  type SourceFile,
} from '../../ports/source.js';
import { backgroundCalls } from './file-calls.js';
import { findObjects } from './find-objects.js';
import { io } from './io-error.js';
import { localFileOpener, versionOf } from './open-local-file.js';
import { pathOf } from './path-of.js';
import { unpack } from './unpack.js';
import { listZipEntries } from './zip.js';

/** Few enough that handling the answers does not stall the host. */
const FILES_AT_ONCE = 256;
// Takes half the time of the one in node:fs/promises.
const stat = promisify(fs.stat);

export function describeFile(name: string, cwd: string): Outcome<SourceFile> {
  const address = resolve(cwd, name);
  return io(name, () => stat(address)).andThen((stats) => {
    // Hard links are files of their own to whoever made them, and some file systems number no file.
    const identity =
      stats.nlink === 1 && stats.ino > 0
        ? `${stats.ino}-${stats.birthtimeMs}-${stats.mtimeMs}`
        : undefined;
    if (stats.isFile())
      return ok({ name, address, size: stats.size, version: versionOf(stats), identity });
    const advice = stats.isDirectory()
      ? `To read what is in a folder, use a glob such as ${quote(`${name}/*.csv`)}.`
      : 'Pass it as a stream.';
    return fail('invalid-source', `This is not a regular file. ${advice}`, {
      location: { file: name },
    });
  });
}

function expand(pattern: string, cwd: string): Outcome<SourceFile[]> {
  return safeTry(async function* () {
    // A real name comes first, since "report (1).csv" would otherwise be taken for a pattern.
    const literal = await describeFile(pattern, cwd);
    if (literal.isOk() || literal.error.code !== 'not-found') return literal.map((file) => [file]);
    if (isUrl(pattern))
      return fail(
        'invalid-source',
        `${quote(pattern)} is no local path. For a bucket, pass { from }; for a URL, pass the body of its response.`,
      );
    const options = { cwd, expandDirectories: false, absolute: isAbsolute(pattern) };
    const names = yield* io(pattern, async () =>
      (await import('tinyglobby')).glob(pattern.replaceAll(sep, '/'), options),
    );
    if (names.length === 0)
      return fail(
        'no-input',
        `No file matches ${quote(pattern)} from ${quote(cwd)}.${/[()[\]]/.test(pattern) ? ' In a glob, put a backslash before a bracket that is part of a name.' : ''}`,
      );
    const files: SourceFile[] = [];
    while (names.length > 0)
      files.push(
        ...(yield* ResultAsync.combine(
          names.splice(0, FILES_AT_ONCE).map((name) => describeFile(name, cwd)),
        )),
      );
    return ok(files);
  });
}

export interface ReadFilesOptions {
  /** A name or a glob that picks what to read from each .zip, if that holds more than one file. */
  readonly entries?: string;
  /** What `s3` or `azure` gives. Without it, the files are local. */
  readonly from?: SearchableFiles;
}

export const searchableRule = withMethod<SearchableFiles>('search', 'what s3() or azure() gives');

const fileOptions = optionsOf<ReadFilesOptions>({
  entries: v.optional(v.pipe(v.string(), v.nonEmpty('must be a name or a glob.'))),
  from: v.optional(searchableRule),
});

/** Files, by paths or globs. They are listed anew for each run, and read in order of name. */
export function readFiles(
  patterns: string | URL | readonly (string | URL)[],
  options: ReadFilesOptions = {},
): FileSource {
  const cwd = process.cwd();
  const remote = options?.from;
  const open: FileSource['open'] = remote
    ? (file) => remote.open(file).map((opened) => unpack(file, opened))
    : localFileOpener(backgroundCalls);
  const find = (pattern: string | URL): Outcome<SourceFile[]> =>
    remote ? findObjects(remote, String(pattern)) : expand(pathOf(pattern), cwd);
  const list = (): Outcome<SourceFile[]> =>
    safeTry(async function* () {
      const { entries } = yield* checkOptions(fileOptions, options);
      const files = new Map<string, SourceFile>();
      for (const pattern of [patterns].flat()) {
        if (!pattern)
          return fail('invalid-source', 'readFiles needs a path or a glob, but got nothing.');
        for (const file of yield* find(pattern)) files.set(file.address, file);
      }
      if (files.size === 0) return fail('no-input', 'readFiles got an empty list.');
      const listed: SourceFile[][] = [];
      for (const file of files.values())
        listed.push(
          /\.zip$/i.test(file.name) ? yield* listZipEntries(file, { open }, entries) : [file],
        );
      return ok(listed.flat().sort(byName));
    });
  return { kind: remote ? REMOTE_FILES : LOCAL_FILES, list, open };
}
