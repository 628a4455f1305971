import { sumOf } from '../base/sum-of.js';
import type { KeyFields } from '../dedupe/row-keys.js';
import type { Partitioning } from '../partition/row-partitions.js';
import type { SpellingOptions } from '../model/values/spelling.js';
import type { RdfMapping } from '../rdf/mapping.js';
import type { PartFile } from './part-writer.js';
import type { StoredFile } from './stored-file.js';

// What a manifest says about the typed rows in Enriched.

/** An Avro container with the rows whose `order` is from `from` up to `to`, and its index. */
export interface RowFile {
  readonly rows: StoredFile;
  readonly index: StoredFile;
  readonly from: number;
  readonly to: number;
  /** Rows whose orders differ only in this many low bits share a slot, and so a block. */
  readonly shift: number;
  readonly count: number;
}

/** Rows that were written together. With keys, it has each key once. */
export interface Segment {
  /** The schema of that time, as JSON text. */
  readonly schema: string;
  readonly files: readonly RowFile[];
}

/** All that it takes to read kept rows and to write their graph. */
export interface RowShape {
  readonly entity: string;
  readonly schema: string;
  readonly keys?: KeyFields;
  readonly rdf?: RdfMapping;
  /** For values that are converted to another type, and for keys that the host looks up. */
  readonly spelling?: SpellingOptions;
}

/** Rows without keys that stay or go together. The ledger lists them. */
export interface Slice {
  /** Set if a later run may replace it. */
  readonly name?: string;
  readonly segment: Segment;
  readonly parts: readonly PartFile[];
}

/** The copy of the rows that have one value. The ledger lists them. */
export interface KeptPartition {
  readonly rows: number;
  /** Oldest first. `slice` names one that a later run may replace. */
  readonly segments: readonly { readonly files: readonly RowFile[]; readonly slice?: string }[];
}

export interface KeptRows {
  readonly shape: RowShape;
  /** Rows with keys, oldest first. The rules for keys pick among the versions of a key. */
  readonly segments: readonly Segment[];
  readonly partitioning?: Partitioning;
  /** Whether the graph may hold a record more than once. */
  readonly hasCopies?: boolean;
  /** Whether the run took over the rows of the one before, under other types. */
  readonly isConverted?: boolean;
  /** In a `change`, the rows and tombstones that the run wrote, and the slice that it replaced. */
  readonly written?: Segment;
  readonly replaced?: Segment;
  /** The name of that slice, which the written rows have too. */
  readonly slice?: string;
}

export function bytesOf({ files }: Segment): number {
  return sumOf(files, ({ rows }) => rows.bytes);
}

export function rowsOf({ files }: Segment): number {
  return sumOf(files, ({ count }) => count);
}
