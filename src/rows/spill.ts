import { HASHES } from '../dedupe/row-keys.js';

// A spill is a task's rows on their way to a merge, in a file that lasts only as long as the run.
// It is a series of piles. Each has its packed rows bucket by bucket, and then where each bucket starts.

export const OFFSET_BYTES = 4;

export interface Spill {
  readonly path: string;
  /** A power of two. Each bucket has an equal range of hashes. */
  readonly buckets: number;
  readonly piles: readonly { readonly start: number; readonly end: number }[];
  readonly rows: number;
  readonly bytes: number;
}

export type SpillTarget = Pick<Spill, 'path' | 'buckets'>;

const LEAST_BUCKETS = 32;
const MOST_BUCKETS = 2048;
const INPUT_BYTES_PER_BUCKET = 3 * 1024 * 1024;

/** A merge holds one bucket of all spills at a time, and a reader fills all buckets at once. This size suits the cache for both. */
export function bucketsFor(inputBytes = Infinity): number {
  const wanted = 2 ** Math.ceil(Math.log2(inputBytes / INPUT_BYTES_PER_BUCKET));
  return Math.max(LEAST_BUCKETS, Math.min(wanted, MOST_BUCKETS));
}

export function hashesPerBucket({ buckets }: SpillTarget): number {
  return HASHES / buckets;
}
