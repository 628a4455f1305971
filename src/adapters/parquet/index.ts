import { rename } from 'node:fs/promises';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { err, ok, okAsync, ResultAsync } from 'neverthrow';
import * as v from 'valibot';
import { quote } from '../../base/errors.js';
import { checkOptions } from '../../base/options.js';
import { finishing, type Outcome } from '../../base/results.js';
import {
  type Commit,
  type Delivery,
  type Destination,
  type Holding,
  isSameCommit,
} from '../../ports/destination.js';
import { destinationOr, overtaken } from '../../sync/errors.js';
import { DurableFile, prepareFolder } from '../node/durable-file.js';
import { backgroundCalls } from '../node/file-calls.js';
import { io } from '../node/io-error.js';
import { localFileOpener } from '../node/open-local-file.js';
import { describeFile } from '../node/read-files.js';
import { bufferOver } from './parquet-as-avro.js';
import { loadReader } from './peer.js';
import { writeParquet } from './write-parquet.js';

const COMMIT_KEY = 'turtlelake.commit';

const pathRule = v.union([v.pipe(v.string(), v.nonEmpty()), v.instance(URL)], 'must be a path.');

/** The commit lies in the file's own metadata. A file that is not Parquet is someone else's. */
function inspect(path: string): Outcome<Holding> {
  return loadReader().andThen((reader) =>
    describeFile(path, '')
      .andThen((file) =>
        localFileOpener(backgroundCalls)(file).andThen((open) => {
          const reading = reader.parquetMetadataAsync(bufferOver(open, file.size)).then(
            ({ key_value_metadata: pairs }) => pairs?.find(({ key }) => key === COMMIT_KEY)?.value,
            () => undefined,
          );
          return finishing(
            () => ResultAsync.fromSafePromise(reading),
            () => open.close(),
          ).map((text): Holding => ({
            commit: text === undefined ? undefined : (JSON.parse(text) as Commit),
            isEmpty: file.size === 0,
          }));
        }),
      )
      .orElse((error) =>
        error.code === 'not-found' ? ok({ commit: undefined, isEmpty: true }) : err(error),
      ),
  );
}

/** Writes beside the file, and then takes its place in one step. */
function replace(path: string, label: string, delivery: Delivery): Outcome<void> {
  const temporary = `${path}.${crypto.randomUUID()}.tmp`;
  const metadata = [{ key: COMMIT_KEY, value: JSON.stringify(delivery.commit) }];
  return delivery.rows().andThen((rows) =>
    io(path, async () => ({
      makeDurable: await prepareFolder(path),
      file: await DurableFile.create(backgroundCalls, temporary),
    })).andThen(({ file, makeDurable }) =>
      finishing(
        () =>
          writeParquet(rows, metadata, (bytes) => io(path, () => file.write(bytes)))
            .andThen(() => inspect(path))
            .andThen(({ commit }) =>
              isSameCommit(commit, delivery.after) ? ok() : overtaken(label),
            )
            .andThen(() =>
              io(path, () =>
                file
                  .finish()
                  .then(() => rename(temporary, path))
                  .then(makeDurable),
              ),
            ),
        () => file.abort(),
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
