import type { RdfFormat } from '../model/encoded-records.js';
import type { DataSetName } from './layout.js';
import type { PartFile } from './part-writer.js';
import type { StoredFile } from './stored-file.js';

/** What became of the records that a run read. All but `missing` add up to `read`. */
export interface Counts {
  readonly read: number;
  readonly inserted: number;
  readonly updated: number;
  readonly unchanged: number;
  readonly deleted: number;
  readonly stale: number;
  readonly rejected: number;
  readonly filtered: number;
  /** The part of `deleted` that was removed for being absent from the input. */
  readonly missing: number;
}

export const NO_COUNTS: Counts = {
  read: 0,
  inserted: 0,
  updated: 0,
  unchanged: 0,
  deleted: 0,
  stale: 0,
  rejected: 0,
  filtered: 0,
  missing: 0,
};

/** A folder of RDF: a run's, or a snapshot's. */
export interface GraphFolder {
  /** Relative to the store. */
  readonly directory: string;
  readonly format: RdfFormat;
  readonly compress: boolean;
  readonly files: readonly PartFile[];
  readonly ontology: StoredFile & { readonly iri: string };
  /** The folder's flds.trig, which only a whole graph has. */
  readonly descriptor?: StoredFile;
}

/** The record of one committed run. Creating it is the commit. */
export interface Manifest extends DataSetName, GraphFolder {
  /** Tells this data set from a deleted one of the same name. */
  readonly dataSetId: string;
  readonly sequence: number;
  readonly run: string;
  readonly commitToken: string;
  /** Whether `files` hold the whole graph, or what this run added to it. */
  readonly kind: 'whole' | 'change';
  /** The sequence of the newest run, up to this one, that holds a whole graph. */
  readonly wholeSince: number;
  readonly startedAt: string;
  readonly committedAt: string;
  readonly counts: Counts;
  /** The size of the data set after this run. */
  readonly totals: { readonly rows: number; readonly triples: number };
  /** JSON that the writer wants back on its next run. A pipeline keeps its definition here. */
  readonly state?: unknown;
}

/** Stands in a manifest's place while its data set is being deleted. */
export interface Tombstone extends DataSetName {
  readonly kind: 'deleted';
  readonly sequence: number;
  readonly run: string;
}

export function countTriples(files: readonly PartFile[]): number {
  return files.reduce((total, { triples }) => total + triples, 0);
}
