import { err, okAsync } from 'neverthrow';
import * as v from 'valibot';
import { checkOptions, flag, type OptionRules, optionsOf } from '../base/options.js';
import { finishing, type Outcome } from '../base/results.js';
import { DEFAULT_MAX_FILE_BYTES } from '../partition/part-cutter.js';
import { type PartitionOptions, partitionRules } from '../partition/partitioner.js';
import { DEFAULT_SPLIT_BYTES } from '../partition/plan-ranges.js';
import type { FileStore } from '../ports/file-store.js';
import { damaged, decodeDocument, encodeDocument, unlessMissing } from './documents.js';
import { STORE_FILE, ZONE_MARKERS } from './layout.js';

export interface StoreSettings extends Required<PartitionOptions> {
  readonly title: string;
  readonly description: string;
  /** The store's root as a database sees it, if that is elsewhere. Load paths are given under it. */
  readonly alternateLocation: string | null;
  /** Whether a full refresh removes duplicates only within each worker's share of the input. */
  readonly dedupePerExecutor: boolean;
}

export const settingRules: OptionRules<Partial<StoreSettings>> = {
  ...partitionRules,
  dedupePerExecutor: flag,
  title: v.optional(v.string()),
  description: v.optional(v.string()),
  alternateLocation: v.nullish(
    v.pipe(v.string(), v.nonEmpty('must be a location, or null for none.')),
  ),
};

const DEFAULTS: StoreSettings = {
  title: '',
  description: '',
  alternateLocation: null,
  maxFileBytes: DEFAULT_MAX_FILE_BYTES,
  compress: true,
  splitBytes: DEFAULT_SPLIT_BYTES,
  dedupePerExecutor: false,
};

export function readSettings(files: FileStore): Outcome<StoreSettings | undefined> {
  return files
    .read(STORE_FILE)
    .andThen((bytes) => decodeDocument(STORE_FILE, bytes))
    .andThen((content) =>
      checkOptions(optionsOf(settingRules), content).orElse(({ message }) =>
        damaged(STORE_FILE, message),
      ),
    )
    .map((stored) => ({ ...DEFAULTS, ...stored }))
    .orElse(unlessMissing);
}

function createZones(files: FileStore, settings: Uint8Array): Outcome<void> {
  // Nothing depends on a marker, so it is not flushed, and a racing opener may have made it.
  const marking = ZONE_MARKERS.map((path) =>
    files.openWriter(path, { isScratch: true }).andThen((writer) => writer.finish()),
  );
  return finishing(
    () => files.create(STORE_FILE, settings),
    () => Promise.all(marking),
  );
}

/** Applies changes to the stored settings, creating them if need be. Writes only if they differ. */
export function saveSettings(
  files: FileStore,
  changes: Partial<StoreSettings>,
): Outcome<StoreSettings> {
  const given = Object.fromEntries(
    Object.entries(changes).filter(([, value]) => value !== undefined),
  );
  return readSettings(files).andThen((stored) => {
    const settings = { ...(stored ?? DEFAULTS), ...given };
    if (JSON.stringify(settings) === JSON.stringify(stored)) return okAsync(settings);
    const document = encodeDocument(settings);
    return (stored ? files.replace(STORE_FILE, document) : createZones(files, document))
      .map(() => settings)
      .orElse((error) =>
        error.code === 'already-exists' ? saveSettings(files, changes) : err(error),
      );
  });
}
