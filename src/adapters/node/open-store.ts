import { ok, type Result } from 'neverthrow';
import * as v from 'valibot';
import { fail, type LakeError } from '../../base/errors.js';
import { checkOptions, optionsOf, wholeNumber, withMethod } from '../../base/options.js';
import type { Outcome } from '../../base/results.js';
import { DataStore } from '../../lake/data-store.js';
import type { Executor } from '../../ports/executor.js';
import type { FileStore } from '../../ports/file-store.js';
import { isUrl } from '../../ports/source.js';
import { settingRules, type StoreSettings } from '../../store/settings.js';
import { nodeClock } from './clock.js';
import type { FileCalls } from './file-calls.js';
import { LocalFileStore } from './local-file-store.js';
import { pathOf } from './path-of.js';
import { threadExecutor } from './thread-executor.js';
import { zlibCodec } from './zlib-codec.js';

export interface OpenStoreOptions extends Partial<StoreSettings> {
  /** The most worker threads in a run: by default one per core, up to 8. It is not saved. */
  readonly threads?: number;
  /** Runs tasks in place of the threads, such as on a cluster. It is not saved. */
  readonly executor?: Executor;
}

const storeOptions = v.pipe(
  optionsOf<OpenStoreOptions>({
    ...settingRules,
    threads: v.optional(wholeNumber(0)),
    executor: v.optional(withMethod<Executor>('start', 'an executor')),
  }),
  v.check(
    ({ threads, executor }) => threads === undefined || executor === undefined,
    'has both "threads" and "executor". Leave one out.',
  ),
);

/** A local directory, or any file store. */
export type StorePlace = string | URL | FileStore;

export function fileStoreAt(place: StorePlace, calls?: FileCalls): Result<FileStore, LakeError> {
  const given = pathOf(place);
  if (typeof (given as FileStore | undefined)?.openWriter === 'function')
    return ok(given as FileStore);
  return typeof given === 'string' && given !== '' && !isUrl(given)
    ? ok(new LocalFileStore(given, calls))
    : fail(
        'invalid-options',
        'A store needs the path of a local directory, or a file store such as s3(client, { bucket }).',
      );
}

/** Opens or creates a store, with zlib and worker threads wired in. */
export function openStore(place: StorePlace, options: OpenStoreOptions = {}): Outcome<DataStore> {
  return checkOptions(storeOptions, options).asyncAndThen(({ threads, executor, ...settings }) =>
    fileStoreAt(place).asyncAndThen((files) =>
      DataStore.open(files, settings, {
        codec: zlibCodec,
        clock: nodeClock,
        executor: executor ?? (threads === 0 ? undefined : threadExecutor({ threads })),
      }),
    ),
  );
}
