import { sumOf } from '../base/sum-of.js';

export const DEFAULT_SPLIT_BYTES = 128_000_000;
/** The size of an extent in an Azure data lake. */
export const EXTENT_BYTES = 250_000_000;

/** Less than this is read sooner than a worker starts. */
export const LEAST_BYTES_PER_WORKER = 4_000_000;
/** Opening a file and reading its header takes about as long as reading this many bytes. */
const COST_OF_A_FILE = 16_000;

export interface PlannedFile {
  readonly size: number;
  /** Whether a reader can start in mid-file. */
  readonly isSplittable: boolean;
}

/** Owns the records that start at or after `start`, and before `end`. */
export interface ByteRange<File> {
  readonly file: File;
  readonly start: number;
  readonly end: number;
}

/** The work that these ranges take, in bytes. */
export function costOf(ranges: readonly { start: number; end: number }[]): number {
  return sumOf(ranges, ({ start, end }) => end - start + COST_OF_A_FILE);
}

/**
 * Shares files out, in order, among tasks of about equal work and at most `splitBytes` each,
 * unless one file that cannot be split is larger. Only a task's first range starts in mid-file.
 */
export function planRanges<File extends PlannedFile>(
  files: readonly File[],
  splitBytes: number,
  workers: number,
): ByteRange<File>[][] {
  const cost = costOf(files.map(({ size }) => ({ start: 0, end: size })));
  const bytes = sumOf(files, ({ size }) => size);
  const busyWorkers = Math.max(1, Math.min(workers, Math.floor(cost / LEAST_BYTES_PER_WORKER)));
  const rounds = Math.max(1, Math.ceil(bytes / splitBytes / busyWorkers));
  const share = Math.ceil(cost / (rounds * busyWorkers));
  const evenBytes = files.length === 1 ? Math.ceil(bytes / (rounds * busyWorkers)) : splitBytes;

  const tasks: ByteRange<File>[][] = [];
  let costLeft = 0;
  let bytesLeft = 0;
  for (const file of files) {
    costLeft -= COST_OF_A_FILE;
    let start = 0;
    do {
      const rest = file.size - start;
      const cannotJoin =
        costLeft <= 0 || bytesLeft <= 0 || (!file.isSplittable && rest > bytesLeft);
      if (start > 0 || cannotJoin) {
        tasks.push([]);
        costLeft = Math.max(share, Math.min(splitBytes, LEAST_BYTES_PER_WORKER));
        bytesLeft = evenBytes;
      }
      const length = file.isSplittable ? Math.min(rest, costLeft, bytesLeft) : rest;
      tasks.at(-1)!.push({ file, start, end: (start += length) });
      costLeft -= length;
      bytesLeft -= length;
    } while (start < file.size);
  }
  return tasks;
}
