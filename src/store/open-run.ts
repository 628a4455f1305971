import { errAsync, ok, okAsync, type Result } from 'neverthrow';
import { toBytes } from '../base/bytes.js';
import { type Chunks, forEachChunk } from '../base/chunks.js';
import { fail, LakeError } from '../base/errors.js';
import { finishing, type Outcome } from '../base/results.js';
import { sumOf } from '../base/sum-of.js';
import { type Counts, NO_COUNTS } from '../model/counts.js';
import type { RdfFormat } from '../model/encoded-records.js';
import { partExtension } from '../partition/part-cutter.js';
import type { Clock } from '../ports/clock.js';
import type { Executor } from '../ports/executor.js';
import { isAbsoluteIri } from '../rdf/iri.js';
import type { Ontology } from '../rdf/ontology.js';
import type { Catalog, CatalogEntry } from './catalog.js';
import { describeFolder, ontologyPath } from './describe-folder.js';
import { commitTokenOf, curatedFolder, type DataSetName, enrichedFolder, newId } from './layout.js';
import {
  type Carried,
  countTriples,
  type GraphFolder,
  type Manifest,
  ownPaths,
} from './manifest.js';
import { type PartFile, type PartTarget, PartWriter } from './part-writer.js';
import type { StoreSettings } from './settings.js';
import { createFile, type Storage, type StoredFile, streamFile } from './stored-file.js';

/** Everything through which a store touches the world. */
export interface StorePorts extends Storage {
  readonly clock: Clock;
  /** Without one, tasks run on the calling thread. */
  readonly executor?: Executor;
}

export interface RunContent extends Carried {
  readonly files: readonly PartFile[];
  /** Only a run that keeps rows may be without one. */
  readonly ontology?: Ontology;
  /** Default `turtle`. */
  readonly format?: RdfFormat;
  /** A `change` adds to the graph so far. The default, `whole`, replaces it. */
  readonly kind?: Manifest['kind'];
  /** By default each record of the files counts as read and inserted. */
  readonly counts?: Partial<Counts>;
  readonly removed?: readonly PartFile[];
  /** How many the data set has afterwards, if that does not follow from the counts. */
  readonly rows?: number;
  readonly raw?: Manifest['raw'];
  readonly marks?: Manifest['marks'];
}

/** A run that is being written. Nobody sees it until `commit`. */
export class OpenRun {
  readonly id: string;
  /** Relative to the store. */
  readonly directory: string;
  /** The commit that this run builds on. */
  readonly previous: Manifest | undefined;
  /** The number that its commit will have. */
  readonly sequence: number;
  /** The folder of its rows and attachments, relative to the store. */
  readonly enriched: string;
  private readonly startedAt: number;
  private readonly writers: PartWriter[] = [];
  private readonly folders: string[];
  private closing: Promise<void> | undefined;

  constructor(
    readonly name: DataSetName,
    readonly settings: StoreSettings,
    readonly ports: StorePorts,
    private readonly catalog: Catalog,
    private readonly head: CatalogEntry | undefined,
  ) {
    this.startedAt = ports.clock.now();
    this.id = newId(this.startedAt);
    this.directory = `${curatedFolder(name)}/${this.id}`;
    this.enriched = `${enrichedFolder(name)}/${this.id}`;
    this.folders = [this.directory, this.enriched];
    this.sequence = (head?.sequence ?? 0) + 1;
    this.previous = head?.kind === 'deleted' ? undefined : head;
  }

  /** Where writer `index` of `count` puts its parts. @internal */
  partTarget(index = 0, count = 1): PartTarget {
    const { maxFileBytes, compress } = this.settings;
    return { directory: this.directory, maxFileBytes, compress, index, count };
  }

  openParts(index = 0, count = 1): PartWriter {
    const writer = new PartWriter(this.ports, this.partTarget(index, count));
    this.writers.push(writer);
    return writer;
  }

  /** Names another folder that is removed unless the run commits. @internal */
  alsoOwns(folder: string): void {
    this.folders.push(folder);
  }

  /** Stores a file beside the run's RDF, gzipped if its name says so. List it in the commit's `state`. */
  attach(name: string, chunks: Chunks): Outcome<StoredFile> {
    return streamFile(this.ports, `${this.enriched}/${name}`, (write) =>
      forEachChunk(chunks, write),
    );
  }

  /** Makes the run the data set's newest. If that fails, the run's files are removed. */
  commit(content: RunContent): Outcome<Manifest> {
    if (this.closing !== undefined)
      return errAsync(
        new LakeError('invalid-options', 'The run is already committed or aborted. Begin another.'),
      );
    let attempted: Manifest | undefined;
    const committing = finishing(
      () =>
        this.prepare(content).andThrough((manifest) =>
          this.catalog.append((attempted = manifest), this.head),
        ),
      async (outcome) => {
        // Unless the manifest is known to be absent, it may point at these files.
        // A request that failed may yet arrive.
        const isInDoubt =
          this.ports.files.isRemote && outcome.isErr() && outcome.error.code === 'io';
        const mayBeCommitted =
          outcome.isOk() ||
          (attempted && (isInDoubt || (await this.catalog.holds(attempted)).unwrapOr(true)));
        if (!mayBeCommitted) await this.removeFiles();
      },
    );
    this.closing = (async () => void (await committing))();
    return committing;
  }

  /** Whether another writer has committed since this run began, so that it cannot. @internal */
  isOvertaken(): Outcome<boolean> {
    return this.catalog.head(this.name).map((head) => head?.run !== this.head?.run);
  }

  /** Removes the run's files. Once a commit has begun, it only waits for that. */
  abort(): Promise<void> {
    return (this.closing ??= this.removeFiles());
  }

  private async removeFiles(): Promise<void> {
    for (const writer of this.writers) await writer.abort();
    for (const folder of this.folders) await this.ports.files.remove(folder);
  }

  private checkContent({
    files,
    removed = [],
    ontology,
    format = 'turtle',
    kind,
    kept,
  }: RunContent): Result<void, LakeError> {
    const base = kind === 'change' ? this.previous : undefined;
    const extension = partExtension(format, this.settings.compress);
    const isIn = (folder: string) => (file: PartFile) =>
      file.path.startsWith(`${this.directory}/${folder}.${extension}/`);
    if (ontology ? !isAbsoluteIri(ontology.iri) : !kept)
      return fail('invalid-options', "The ontology's iri must be a valid, absolute IRI.");
    if (!kept && (base?.kept || removed.length > 0))
      return fail(
        'invalid-options',
        'A change to this data set has to keep its rows. Commit all that writeSource gives.',
      );
    return files.every(isIn('rdf')) &&
      removed.every(isIn('removed')) &&
      (base?.format ?? format) === format
      ? ok()
      : fail(
          'invalid-options',
          `The files must be this run's own, and all of the data set in the format "${format}".`,
        );
  }

  private describe(
    { files, ontology, format = 'turtle' }: RunContent,
    dataSetId: string,
    isWhole: boolean,
  ): Outcome<GraphFolder> {
    const { name, directory, ports } = this;
    const folder = { directory, format, compress: this.settings.compress, files };
    if (ontology === undefined) return okAsync(folder);
    return createFile(ports, ontologyPath(directory, name), toBytes(ontology.trig))
      .map((stored) => ({ ...folder, ontology: { ...stored, iri: ontology.iri } }))
      .andThen((made) =>
        isWhole ? describeFolder(ports, { ...name, dataSetId }, made) : okAsync<GraphFolder>(made),
      );
  }

  private prepare(content: RunContent): Outcome<Manifest> {
    const { name, previous, ports, sequence } = this;
    const { files, removed = [], kept, ledger, cursor, state, raw, marks } = content;
    const base = content.kind === 'change' ? previous : undefined;
    const records = sumOf(files, (file) => file.records);
    const counts = { ...NO_COUNTS, read: records, inserted: records, ...content.counts };
    const dataSetId = previous?.dataSetId ?? this.id;

    return this.checkContent(content)
      .asyncAndThen(() => this.describe(content, dataSetId, base === undefined))
      .map((folder): Manifest => ({
        ...name,
        dataSetId,
        sequence,
        run: this.id,
        parent: this.head?.run,
        commitToken: commitTokenOf(dataSetId, sequence),
        kind: base ? 'change' : 'whole',
        wholeSince: base?.wholeSince ?? sequence,
        startedAt: new Date(this.startedAt).toISOString(),
        committedAt: new Date(ports.clock.now()).toISOString(),
        counts,
        totals: {
          rows: content.rows ?? (base?.totals.rows ?? 0) + counts.inserted - counts.deleted,
          triples: (base?.totals.triples ?? 0) + countTriples(files) - countTriples(removed),
        },
        ...folder,
        removed,
        kept,
        ledger,
        cursor,
        state,
        raw,
        marks,
      }))
      .andThen((manifest) =>
        ownPaths(manifest).length > 0
          ? ok(manifest)
          : createFile(ports, `${this.enriched}/unchanged`, new Uint8Array()).map((marker) => ({
              ...manifest,
              marker,
            })),
      );
  }
}
