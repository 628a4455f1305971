import type { Outcome } from '../base/results.js';
import type { Batch } from '../model/batch.js';

/** Where a reader sends what it reads. */
export interface Sink {
  /** Whether it wants no more rows. */
  readonly isFull: boolean;
  /** The batch is valid until this settles. */
  take(batch: Batch): Outcome<void>;
  /** Called after each chunk or batch, with the input bytes read so far. An error ends the reading. */
  advance(bytes: number): Outcome<void>;
}
