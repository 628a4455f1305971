import type { Chunks } from '../base/chunks.js';
import type { Outcome } from '../base/results.js';

/** Plain JSON, so that it can be part of a task. */
export interface SourceFile {
  /** What errors call the file. Its extension gives the format. */
  readonly name: string;
  /** What the source opens it by. */
  readonly address: string;
  /** Where in an archive it is, if in one. It is then read in order, in pieces of any length. */
  readonly entry?: object;
  readonly size: number;
  /** Differs whenever the content may. */
  readonly version: string;
}

export interface OpenFile {
  /** Up to `length` bytes, and fewer only at the file's end. They are valid until the next call. */
  read(position: number, length: number): Outcome<Uint8Array>;
  /** For a file that no parser reads as it is: the records that a range owns, as a whole Avro container. */
  converted?(start: number, end: number): Chunks;
  /** Gives `source-changed` if the file is no longer the version that was listed. */
  close(): Outcome<void>;
}

/** Files that can be read from any position, and so in parallel. */
export interface FileSource {
  /** Tells an executor whether its workers can reach the files. */
  readonly kind: string;
  /** In the order of arrival. Gives `no-input` if there are none. */
  list(): Outcome<SourceFile[]>;
  open(file: SourceFile): Outcome<OpenFile>;
}

/** A stream yields the bytes or text of one file, or else records. */
export type Source =
  FileSource | Uint8Array | ArrayBuffer | Blob | Iterable<object> | AsyncIterable<object | string>;
