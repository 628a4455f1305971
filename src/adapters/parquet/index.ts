/** @module turtlelake/parquet */

import { readdir, rename, rm, stat } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { err, ok, okAsync } from 'neverthrow';
import * as v from 'valibot';
import { LakeError, quote } from '../../base/errors.js';
import { checkOptions } from '../../base/options.js';
import { attempt, finishing, type Outcome } from '../../base/results.js';
import {
  type Commit,
  type Delivery,
  type Destination,
  type Holding,
  isSameCommit,
} from '../../ports/destination.js';
import { checkOwner, destinationOr } from '../../sync/destination-checks.js';
import { overtaken } from '../../sync/errors.js';
import { oneAtATime } from '../../work/one-at-a-time.js';
import { DurableFile, prepareFolder } from '../node/durable-file.js';
import { backgroundCalls } from '../node/file-calls.js';
import { io } from '../node/io-error.js';
import { localFileOpener } from '../node/open-local-file.js';
import { describeFile } from '../node/read-files.js';
import { bufferOver } from './parquet-as-avro.js';
import { loadReader } from './peer.js';
import { writeParquet } from './write-parquet.js';

const COMMIT_KEY = 'turtlelake.commit';

const TEMPORARY = /^\.[\da-f-]{36}\.tmp$/;
const ABANDONED_AFTER_MILLIS = 3_600_000;

const pathRule = v.custom<string | URL>(
  (path) =>
    path instanceof URL ? path.protocol === 'file:' : typeof path === 'string' && path !== '',
  'must be a path, or the URL of a file.',
);

/** The commit lies in the file's own metadata. A file that is not Parquet is someone else's. */
function inspect(path: string): Outcome<Holding> {
  return loadReader().andThen((reader) =>
    describeFile(path, '')
      .mapErr((error) =>
        error.code === 'invalid-source'
          ? new LakeError('invalid-options', `${quote(path)} is a folder. Name the file to write.`)
          : error,
      )
      .andThen((file) =>
        localFileOpener(backgroundCalls)(file).andThen((open) => {
          const reading = attempt(async () => {
            const { key_value_metadata: pairs } = await reader.parquetMetadataAsync(
              bufferOver(open, file.size),
            );
            const text = pairs?.find(({ key }) => key === COMMIT_KEY)?.value;
            return text === undefined ? undefined : (JSON.parse(text) as Commit);
          }).orElse((error) => (error.code === 'unexpected' ? ok(undefined) : err(error)));
          return finishing(
            () => reading,
            () => open.close(),
          ).map((commit): Holding => ({ commit, isEmpty: file.size === 0 }));
        }),
      )
      .orElse((error) =>
        error.code === 'not-found' ? ok({ commit: undefined, isEmpty: true }) : err(error),
      ),
  );
}

/** What killed processes left. One that is at work keeps writing to its file. */
async function removeAbandoned(path: string): Promise<void> {
  for (const name of await readdir(dirname(path))) {
    const other = join(dirname(path), name);
    if (!other.startsWith(path) || !TEMPORARY.test(other.slice(path.length))) continue;
    const changedAt = await stat(other).then(
      ({ mtimeMs }) => mtimeMs,
      () => Infinity,
    );
    if (changedAt < Date.now() - ABANDONED_AFTER_MILLIS) await rm(other, { force: true });
  }
}

/** Unless the file has changed since it was inspected. Callers in one process take turns. */
function putInPlace(
  temporary: string,
  path: string,
  label: string,
  delivery: Delivery,
): Outcome<void> {
  const { commit, after, takeOver } = delivery;
  return oneAtATime(putInPlace, () =>
    inspect(path)
      .andThrough((now) => (isSameCommit(now.commit, after) ? ok() : overtaken(label)))
      .andThen((now) => checkOwner({ label }, now, commit.dataSetId, takeOver))
      .andThen(() => io(path, () => rename(temporary, path))),
  );
}

/** Writes beside the file, and then takes its place in one step. */
function replace(path: string, label: string, delivery: Delivery): Outcome<void> {
  const temporary = `${path}.${crypto.randomUUID()}.tmp`;
  const metadata = [{ key: COMMIT_KEY, value: JSON.stringify(delivery.commit) }];
  return delivery.rows().andThen((rows) =>
    io(path, async () => ({
      makeDurable: await prepareFolder(path).finally(() => removeAbandoned(path)),
      file: await DurableFile.create(backgroundCalls, temporary),
    })).andThen(({ file, makeDurable }) =>
      finishing(
        () =>
          writeParquet(rows, metadata, (bytes) => io(path, () => file.write(bytes)))
            .andThen(() => io(path, () => file.finish()))
            .andThen(() => putInPlace(temporary, path, label, delivery))
            .andThen(() => io(path, makeDurable)),
        () => file.abort().then(() => rm(temporary, { force: true })),
      ),
    ),
  );
}

/** One local Parquet file that holds the snapshot. Each sync that has anything to do writes it anew. */
export function parquetFile(path: string | URL): Destination {
  return destinationOr(
    checkOptions(pathRule, path).map((given) => {
      const address = resolve(typeof given === 'string' ? given : fileURLToPath(given));
      const label = `The file ${quote(String(given))}`;
      return {
        label,
        inspect: () => inspect(address),
        apply: (delivery) =>
          delivery.kind === 'change'
            ? okAsync('needs-whole')
            : replace(address, label, delivery).map(() => 'applied' as const),
      };
    }),
  );
}
