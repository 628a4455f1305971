import type { ErrorLocation } from '../base/errors.js';

export type RdfFormat = 'turtle' | 'ntriples';

/** RDF text that may be cut after any record, and only there. */
export interface EncodedRecords {
  readonly format: RdfFormat;
  /** What every file of these records has to start with. */
  readonly header: Uint8Array;
  readonly bytes: Uint8Array;
  readonly count: number;
  /** Where each record ends in `bytes`. */
  readonly ends: ArrayLike<number>;
  /** How many triples there are up to each record's end. */
  readonly triples: ArrayLike<number>;
  locate(record: number): ErrorLocation;
}
