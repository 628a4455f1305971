import { ok, okAsync } from 'neverthrow';
import type { Outcome } from '../base/results.js';
import { type FileSource, type SourceFile, STORED_FILES } from '../ports/source.js';
import { type Found, openRawFile, type RawSource } from '../raw/raw-source.js';
import { damaged } from '../store/documents.js';
import type { RawFile } from '../store/landing.js';
import type { Site } from '../work/crew.js';
import { copyFiles } from './copy-files.js';
import { type FilesInput, type Input, repeatable } from './open-source.js';

/** The files of Raw that a run read. */
export interface Landed {
  readonly files: readonly RawFile[];
  /** The folder that the run wrote, or else those that it read again. */
  readonly directories: readonly string[];
  readonly isOwn: boolean;
}

export function fromStore({ ports }: Site, files: readonly SourceFile[]): Input {
  if (files.length === 0) return repeatable([]);
  const list = (): Outcome<SourceFile[]> => okAsync([...files]);
  const source: FileSource = { kind: STORED_FILES, list, open: (file) => openRawFile(ports, file) };
  return { kind: 'files', canRepeat: true, source, list };
}

export function isOfThisStore(source: RawSource, { ports }: Site): boolean {
  return source.storage.files === ports.files;
}

/** Tasks read ranges, which no checksum covers, so the files are first read whole. An archive has checksums of its own. */
export function checkedFiles(
  input: FilesInput,
  source: RawSource,
  site: Site,
): Outcome<SourceFile[]> {
  return input.list().andThrough((listed) => {
    const files = listed.filter(({ entry }) => entry === undefined);
    const reachable = isOfThisStore(source, site) ? { ...source, kind: STORED_FILES } : source;
    return copyFiles(
      site,
      reachable,
      files.map((file) => ({ file })),
    ).andThen((copied) => {
      const wrong = files.find(({ version }, index) => copied[index]!.digest !== version);
      return wrong ? damaged(wrong.name, 'it fails its checksum.') : ok();
    });
  });
}

export function landedBefore(files: readonly SourceFile[], { landings }: Found): Landed {
  const paths = new Set(files.map(({ storedAt }) => storedAt));
  const isRead = ({ path }: RawFile): boolean => paths.has(path);
  return {
    files: landings.flatMap((landing) => landing.files.filter(isRead)),
    directories: landings
      .filter((one) => one.files.length === 0 || one.files.some(isRead))
      .map(({ directory }) => directory),
    isOwn: false,
  };
}
