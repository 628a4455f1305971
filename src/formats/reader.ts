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
