import { errAsync, ok, okAsync } from 'neverthrow';
import { fail, LakeError } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import { isParquet } from '../formats/format-of.js';
import type { FileSource, OpenFile, SourceFile } from '../ports/source.js';
import type { Landing, RawFile } from '../store/landing.js';
import { openStored } from '../store/read-ahead.js';
import type { Storage } from '../store/stored-file.js';

const RAW_FILES = 'raw-files';

export interface Found {
  readonly landings: readonly Landing[];
  /** Those that are left out because they were rolled back. */
  readonly rolledBack?: readonly Landing[];
}

/** The files of some landings, in their order. */
export interface RawSource extends FileSource {
  readonly storage: Storage;
  find(): Outcome<Found>;
}

export function isRawSource(source: FileSource): source is RawSource {
  return source.kind === RAW_FILES;
}

/** A file, or the entries that were read of it, under the name that errors are to give. */
export function sourceFilesOf(file: RawFile, name: string): SourceFile[] {
  const { path, bytes: size, digest: version, entries } = file;
  const whole = { name, address: path, storedAt: path, size, version };
  const inside = (entry: SourceFile['name']): string => name + entry.slice(file.name.length);
  return (
    entries?.map((one) => ({
      ...whole,
      ...one,
      name: inside(one.name),
      archive: { name, size },
    })) ?? [whole]
  );
}

export function openRawFile({ files, codec }: Storage, file: SourceFile): Outcome<OpenFile> {
  const opened = openStored(files, file.storedAt!, file.archive?.size ?? file.size);
  if (codec.unpack) return okAsync(codec.unpack(file, opened));
  const reason = 'A zip or a Parquet file in Raw needs a store from openStore, or with zlibCodec.';
  return file.entry || isParquet(file.name)
    ? errAsync(new LakeError('invalid-source', reason, { location: { file: file.name } }))
    : okAsync(opened);
}

/** For a worker, which opens the store's own files itself. */
export function orRaw(storage: Storage, open: FileSource['open']): Pick<FileSource, 'open'> {
  return {
    open: (file) => (file.storedAt === undefined ? open(file) : openRawFile(storage, file)),
  };
}

export function rawSource(storage: Storage, find: RawSource['find']): RawSource {
  const list = (): Outcome<SourceFile[]> =>
    find().andThen(({ landings }) =>
      landings.length > 0
        ? ok(landings.flatMap(({ files }) => files.flatMap((one) => sourceFilesOf(one, one.path))))
        : fail(
            'no-input',
            'Raw has nothing from that source in that range. listRaw shows what it has.',
          ),
    );
  return { kind: RAW_FILES, storage, find, list, open: (file) => openRawFile(storage, file) };
}

/** The same source for one run, which has to see the same landings throughout. */
export function pinned(source: RawSource): RawSource {
  let finding: Outcome<Found> | undefined;
  return rawSource(source.storage, () => (finding ??= source.find()));
}
