import { HASHES } from '../dedupe/row-keys.js';

// A spill is a task's rows on their way to a merge, in a file that lasts only as long as the run.
// It is a series of piles. Each has packed rows in order of hash, and then where each bucket starts.

export const BUCKETS = 2 ** 14;
export const HASHES_PER_BUCKET = HASHES / BUCKETS;
export const OFFSET_BYTES = 4;

export interface Spill {
  readonly path: string;
  readonly piles: readonly { readonly start: number; readonly end: number }[];
  readonly rows: number;
  readonly bytes: number;
}

/** It is plain JSON. */
export interface SpillTarget {
  readonly path: string;
  /** How much is sorted at a time. */
  readonly pileBytes: number;
}

const LEAST_PILE_BYTES = 2 * 1024 * 1024;
const MOST_PILE_BYTES = 24 * 1024 * 1024;

/** Small piles stay in the processor's cache, but a merge has to read from every one. */
export function pileBytesFor(inputBytes = Infinity): number {
  return Math.max(LEAST_PILE_BYTES, Math.min(Math.ceil(inputBytes / 128), MOST_PILE_BYTES));
}
