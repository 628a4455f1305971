import { sumOf } from '../base/sum-of.js';
import type { Counts } from '../model/counts.js';
import type { RdfFormat } from '../model/encoded-records.js';
import type { KeptRows } from './kept-rows.js';
import type { RawInput } from './landing.js';
import type { DataSetName } from './layout.js';
import type { LedgerState } from './ledger.js';
import { pathsListedIn } from './listed-files.js';
import type { PartFile } from './part-writer.js';
import type { Marks } from './rollback-marks.js';
import type { StoredFile } from './stored-file.js';

/** A folder of RDF: a run's, or a snapshot's. */
export interface GraphFolder {
  /** Relative to the store. */
  readonly directory: string;
  readonly format: RdfFormat;
  readonly compress: boolean;
  readonly files: readonly PartFile[];
  /** A run that keeps only rows has none, and no files. */
  readonly ontology?: StoredFile & { readonly iri: string };
  /** The folder's flds.trig, which only a whole graph has. */
  readonly descriptor?: StoredFile;
}

interface KeptDefinition {
  readonly strategy?: string;
  readonly schema?: object;
  readonly outputSchema?: object;
}

/** What a run hands on to the next, besides its graph. */
export interface Carried {
  readonly kept?: KeptRows;
  readonly ledger?: LedgerState;
  /** How far the source has been read. */
  readonly cursor?: unknown;
  /** JSON that the writer wants back on its next run. A pipeline keeps its definition here. */
  readonly state?: unknown;
}

/** The record of one committed run. Creating it is the commit. */
export interface Manifest extends DataSetName, GraphFolder, Carried {
  /** Tells this data set from a deleted one of the same name. */
  readonly dataSetId: string;
  readonly sequence: number;
  readonly run: string;
  /** The id of the catalog's entry before this one. */
  readonly parent?: string;
  readonly commitToken: string;
  /** Whether `files` hold the whole graph, or what this run added to it. */
  readonly kind: 'whole' | 'change';
  /** The triples that a `change` takes out of the graph, before it adds those of `files`. */
  readonly removed: readonly PartFile[];
  /** The sequence of the newest run, up to this one, that holds a whole graph. */
  readonly wholeSince: number;
  readonly startedAt: string;
  readonly committedAt: string;
  readonly counts: Counts;
  /** The size of the data set after this run. */
  readonly totals: { readonly rows: number; readonly triples: number };
  /** The files in Raw that the run read. */
  readonly raw?: RawInput;
  /** The landings that a rollback undid or restored. */
  readonly marks?: Marks;
  /** Stands in the run's folder if nothing else does, since a deletion is told by the folder's loss. */
  readonly marker?: StoredFile;
}

/** Stands in a manifest's place while its data set is being deleted. */
export interface Tombstone extends DataSetName {
  readonly kind: 'deleted';
  readonly sequence: number;
  readonly run: string;
  readonly parent?: string;
}

export function countTriples(files: readonly PartFile[]): number {
  return sumOf(files, ({ triples }) => triples);
}

/** The files that a run wrote itself and that go with its data set, with its parts first. */
export function ownPaths(manifest: Manifest): string[] {
  return [...pathsListedIn([manifest.files, { ...manifest, raw: undefined }])].filter((path) =>
    path.includes(`/${manifest.run}/`),
  );
}

/** What others read of the definition that a pipeline keeps in `state`. It is empty for a run that was committed by hand. */
export function definitionIn({ state }: Manifest): KeptDefinition {
  return (
    (state as { pipeline?: { definition: KeptDefinition } } | undefined)?.pipeline?.definition ?? {}
  );
}
