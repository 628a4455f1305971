import { fileURLToPath } from 'node:url';
import { errAsync } from 'neverthrow';
import * as v from 'valibot';
import { LakeError } from '../../base/errors.js';
import { checkOptions, optionsOf, wholeNumber } from '../../base/options.js';
import type { Outcome } from '../../base/results.js';
import { DataStore } from '../../store/data-store.js';
import { settingRules, type StoreSettings } from '../../store/settings.js';
import { nodeClock } from './clock.js';
import { LocalFileStore } from './local-file-store.js';
import { threadExecutor } from './thread-executor.js';
import { zlibCodec } from './zlib-codec.js';

export interface OpenStoreOptions extends Partial<StoreSettings> {
  /** The most worker threads in a run: by default one per core, up to 8. It is not saved. */
  readonly threads?: number;
}

const storeOptions = optionsOf<OpenStoreOptions>({
  ...settingRules,
  threads: v.optional(wholeNumber(0)),
});

/** Opens or creates a store in a directory, with zlib and worker threads wired in. */
export function openStore(
  directory: string | URL,
  options: OpenStoreOptions = {},
): Outcome<DataStore> {
  return checkOptions(storeOptions, options).asyncAndThen(({ threads, ...settings }) => {
    const path =
      directory instanceof URL && directory.protocol === 'file:'
        ? fileURLToPath(directory)
        : directory;
    if (typeof path !== 'string' || path === '' || /^\w{2,}:\/\//.test(path)) {
      return errAsync(
        new LakeError('invalid-options', 'openStore needs the path of a local directory.'),
      );
    }
    const executor = threads === 0 ? undefined : threadExecutor(threads);
    return DataStore.open(new LocalFileStore(path), settings, {
      codec: zlibCodec,
      clock: nodeClock,
      executor,
    });
  });
}
