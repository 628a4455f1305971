import type { Chunks } from '../base/chunks.js';
import { contained, type Outcome } from '../base/results.js';

/** Plain JSON, so that it can be part of a task. */
export interface SourceFile {
  /** What errors call the file. Its extension gives the format. */
  readonly name: string;
  /** What the source opens it by. */
  readonly address: string;
  /** Where in an archive it is, if in one. It is then read in order, in pieces of any length. */
  readonly entry?: object;
  /** That archive. */
  readonly archive?: Pick<SourceFile, 'name' | 'size'>;
  /** Its path in the store, if it is in Raw. */
  readonly storedAt?: string;
  readonly size: number;
  /** Differs whenever the content may. */
  readonly version: string;
  /** What no other file has, and this one keeps if it is moved or renamed. */
  readonly identity?: string;
}

export interface OpenFile {
  /** Up to `length` bytes, and fewer only at the file's end. They are valid until the next call. */
  read(position: number, length: number): Outcome<Uint8Array>;
  /** For a file that no parser reads as it is: the records that a range owns, as a whole Avro container. */
  converted?(start: number, end: number): Chunks;
  /** Gives `source-changed` if the file is no longer the version that was listed. */
  close(): Outcome<void>;
}

export const LOCAL_FILES = 'local-files';
/** Those of a bucket. */
export const REMOTE_FILES = 'remote-files';
/** Those of the store itself, which every worker can reach. */
export const STORED_FILES = 'stored-files';

/** Files that can be read from any position, and so in parallel. */
export interface FileSource {
  /** Tells an executor whether its workers can reach the files. */
  readonly kind: string;
  /** In the order of arrival. Gives `no-input` if there are none. */
  list(): Outcome<SourceFile[]>;
  open(file: SourceFile): Outcome<OpenFile>;
}

export function withOpenFile<T>(
  source: Pick<FileSource, 'open'>,
  file: SourceFile,
  read: (open: OpenFile) => Outcome<T>,
): Outcome<T> {
  return source.open(file).andThen((open) =>
    contained(async () => {
      const outcome = await contained(() => read(open));
      // A file that changed is the cause of whatever else went wrong in it.
      return open.close().andThen(() => outcome);
    }),
  );
}

/** Tells a URL from a local path, whose drive has one letter. */
export function isUrl(address: string): boolean {
  return /^\w{2,}:\/\//.test(address);
}

/** Files elsewhere than on the local disk, among which `readFiles` can search. Their names are relative to `location`. */
export interface SearchableFiles extends Pick<FileSource, 'open'> {
  /** What the address of each file starts with. */
  readonly location: string;
  describe(name: string): Outcome<SourceFile | undefined>;
  /** The files whose names have this start, and no further `/` unless `isDeep`. */
  search(start: string, isDeep: boolean): Outcome<SourceFile[]>;
}

/** A stream yields the bytes or text of one file, or else records. */
export type Source =
  FileSource | Uint8Array | ArrayBuffer | Blob | Iterable<object> | AsyncIterable<object | string>;
