import type { Outcome } from '../base/results.js';
import type { Batch } from '../model/batch.js';
import type { Table } from '../model/table.js';

/** What a destination stores with the data, outside the user's graph or tables. */
export interface Commit {
  /** How messages name the owner. */
  readonly dataSet: string;
  readonly dataSetId: string;
  readonly commitToken: string;
  /** Tells apart runs with one token, which a store that was restored from a backup can have. */
  readonly run: string;
}

export interface Holding {
  readonly commit: Commit | undefined;
  readonly isEmpty: boolean;
  /** Whether part of what the commit wrote is known to be gone. */
  readonly isDamaged?: boolean;
}

/** Reads one document of Turtle, which has its prefixes first and then one statement on each line. */
export type PartReader = () => Outcome<Uint8Array>;

/** All that is said about any subject of `removed` goes, and then `added` comes. */
export interface DeliveredGraph {
  readonly removed: readonly PartReader[];
  readonly added: readonly PartReader[];
}

/** The batch is valid until the outcome settles. */
export interface RowTaker {
  /** A row takes the place of any that has its key. */
  put(batch: Batch, slice: string | undefined): Outcome<void>;
  /** Only the keys of these rows have a meaning. */
  delete(batch: Batch): Outcome<void>;
}

export interface DeliveredRows {
  readonly table: Table;
  /** The fields of the unique keys, if there are any. No key is delivered twice. */
  readonly keys: readonly string[];
  readonly hasSlices: boolean;
  /** Whether they are right whatever became of earlier rows, as an ingestor's are. */
  readonly standAlone?: boolean;
  /** The slice whose rows go before the new ones come. */
  readonly droppedSlice?: string;
  readonly read: (taker: RowTaker) => Outcome<void>;
}

/** One step for a destination. It reads whichever form it holds. */
export interface Delivery {
  /** A `whole` one replaces all that the destination holds. */
  readonly kind: 'whole' | 'change';
  readonly commit: Commit;
  /** The commit that the destination had when it was inspected. */
  readonly after: Commit | undefined;
  /** Whether someone else's data may be replaced. */
  readonly takeOver: boolean;
  readonly signal?: AbortSignal;
  graph(): Outcome<DeliveredGraph>;
  rows(): Outcome<DeliveredRows>;
}

/** A named graph, a table with its children, or a file, which one data set keeps in step. */
export interface Destination {
  /** How messages name it, such as `The table "orders"`. It has no credentials. */
  readonly label: string;
  inspect(signal?: AbortSignal): Outcome<Holding>;
  /**
   * Stores the data and the commit together, or neither, and settles once they are durable. It gives
   * `conflict` if its commit is no longer `after`. To a change it may answer `needs-whole`, and do nothing.
   */
  apply(delivery: Delivery): Outcome<'applied' | 'needs-whole'>;
}

export function isSameCommit(a: Commit | undefined, b: Commit | undefined): boolean {
  return a?.dataSetId === b?.dataSetId && a?.commitToken === b?.commitToken && a?.run === b?.run;
}
