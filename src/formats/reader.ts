import type { Result } from 'neverthrow';
import type { LakeError } from '../base/errors.js';
import type { Batch } from '../model/batch.js';
import type { SpellingOptions } from '../model/values/spelling.js';

export interface TextOptions extends SpellingOptions {
  /** Any label that TextDecoder knows. Default UTF-8. */
  readonly encoding?: string;
}

export interface CsvOptions {
  /** Whether the file names its columns. If not, they are in the schema's order. Default true. */
  readonly header?: boolean;
  /** By default whichever of comma, semicolon, tab and pipe fits the schema. */
  readonly delimiter?: string;
  /** Rows to skip at the top. By default the header is found by its names. */
  readonly titleRows?: number;
  /** Rows to skip under the header. */
  readonly unitRows?: number;
  /** Texts that mean null, besides the empty cell. */
  readonly nullValues?: readonly string[];
}

/** Readers end a batch here, so that it and its output stay within the processor's caches. */
export const BATCH_BYTES = 256 * 1024;
export const BATCH_CELLS = 128 * 1024;

/**
 * Turns the bytes of files in one format into batches, one file or byte range after another.
 * It does no I/O: the caller pushes chunks, cut anywhere, and asks for batches until there is none.
 */
export interface Parser {
  /** The position in the file of the next record. */
  readonly offset: number;
  /** The lines, or else the records, read since the file's start or since `resumeAt`. */
  readonly passed: number;
  /** Whether every record that starts before the stop has been read. */
  readonly isDone: boolean;
  /** Starts a file. Records that start at or after `stopAt` are left unread. */
  startFile(stopAt: number): void;
  push(chunk: Uint8Array): void;
  end(): void;
  /** The next rows, or undefined if it takes more bytes to make any. */
  nextBatch(): Result<Batch | undefined, LakeError>;
}

/** A parser that can go on in mid-file once it has read the file's top. */
export interface RangeParser extends Parser {
  /** How many bytes before a range `guessStart` has to see. */
  readonly lookBehind: number;
  /** Where in such a window the range's first record probably starts, or -1 if none seems to. */
  guessStart(window: Uint8Array): number;
  /** Takes the next bytes to come from `offset`, where a record starts. */
  resumeAt(offset: number, stopAt: number): void;
}
