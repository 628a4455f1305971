import type { Outcome } from '../base/results.js';

export interface Timer {
  /** Milliseconds since 1970. */
  now(): number;
  /** Settles after that long, or at once when the signal is aborted, and then holds nothing. It may settle early. */
  sleep(millis: number, signal?: AbortSignal): Promise<void>;
}

/** A document of jobs, such as a file. */
export interface CronSource {
  /** Stands for the graph of jobs that name none. It has to be the same in every process. */
  readonly name: string;
  /** Turtle or TriG, or undefined while there is no such document. */
  read(): Outcome<string | undefined>;
}

/** The files that a LOAD statement may read. Any other path gives `not-allowed`. */
export interface LoadableFiles {
  /** The paths of the files that are directly in a folder, in order. */
  list(folder: string): Outcome<string[]>;
  /** Without any gzip. */
  readText(path: string): Outcome<string>;
}
