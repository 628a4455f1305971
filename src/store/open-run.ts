import { errAsync, ok } from 'neverthrow';
import { toBytes } from '../base/bytes.js';
import { type Chunks, forEachChunk } from '../base/chunks.js';
import { fail, LakeError } from '../base/errors.js';
import { finishing, type Outcome, steps } from '../base/results.js';
import { partExtension } from '../partition/part-cutter.js';
import type { Clock } from '../ports/clock.js';
import type { Executor } from '../ports/executor.js';
import { isAbsoluteIri } from '../rdf/iri.js';
import type { Ontology } from '../rdf/ontology.js';
import type { RdfFormat } from '../model/encoded-records.js';
import type { Catalog, CatalogEntry } from './catalog.js';
import { describeFolder, ontologyPath } from './describe-folder.js';
import { curatedFolder, type DataSetName, enrichedFolder, newId } from './layout.js';
import {
  type Counts,
  countTriples,
  type GraphFolder,
  type Manifest,
  NO_COUNTS,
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

export interface RunContent {
  readonly files: readonly PartFile[];
  readonly ontology: Ontology;
  /** Default `turtle`. */
  readonly format?: RdfFormat;
  /** A `change` adds to the graph so far. The default, `whole`, replaces it. */
  readonly kind?: Manifest['kind'];
  /** By default each record of the files counts as read and inserted. */
  readonly counts?: Partial<Counts>;
  readonly state?: unknown;
}

/** A run that is being written. Nobody sees it until `commit`. */
export class OpenRun {
  readonly id: string;
  /** Relative to the store. */
  readonly directory: string;
  /** The commit that this run builds on. */
  readonly previous: Manifest | undefined;
  private readonly enriched: string;
  private readonly startedAt: number;
  private readonly writers: PartWriter[] = [];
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
    this.previous = head?.kind === 'deleted' ? undefined : head;
  }

  /** Where writer `index` of `count` puts its parts. */
  partTarget(index = 0, count = 1): PartTarget {
    const { maxFileBytes, compress } = this.settings;
    return { directory: this.directory, maxFileBytes, compress, index, count };
  }

  openParts(index = 0, count = 1): PartWriter {
    const writer = new PartWriter(this.ports, this.partTarget(index, count));
    this.writers.push(writer);
    return writer;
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
        const mayBeCommitted =
          outcome.isOk() || (attempted && (await this.catalog.holds(attempted)).unwrapOr(true));
        if (!mayBeCommitted) await this.removeFiles();
      },
    );
    this.closing = (async () => void (await committing))();
    return committing;
  }

  /** Removes the run's files. Once a commit has begun, it only waits for that. */
  abort(): Promise<void> {
    return (this.closing ??= this.removeFiles());
  }

  private async removeFiles(): Promise<void> {
    for (const writer of this.writers) await writer.abort();
    await this.ports.files.remove(this.directory);
    await this.ports.files.remove(this.enriched);
  }

  private prepare({
    files,
    ontology,
    format = 'turtle',
    state,
    ...content
  }: RunContent): Outcome<Manifest> {
    const { name, directory, previous, ports } = this;
    const { compress } = this.settings;
    const base = content.kind === 'change' ? previous : undefined;
    const records = files.reduce((total, file) => total + file.records, 0);
    const counts = { ...NO_COUNTS, read: records, inserted: records, ...content.counts };
    const dataSetId = previous?.dataSetId ?? this.id;
    const sequence = (this.head?.sequence ?? 0) + 1;
    const partsFolder = `${directory}/rdf.${partExtension(format, compress)}/`;

    return steps(this, async function* () {
      if (!isAbsoluteIri(ontology.iri))
        return fail('invalid-options', "The ontology's iri must be a valid, absolute IRI.");
      if (
        !files.every(({ path }) => path.startsWith(partsFolder)) ||
        (base && base.format !== format)
      ) {
        return fail(
          'invalid-options',
          `The files must be this run's own, and all of the data set in the format "${format}".`,
        );
      }
      const stored = yield* createFile(
        ports,
        ontologyPath(directory, name),
        toBytes(ontology.trig),
      );
      const folder: GraphFolder = {
        directory,
        format,
        compress,
        files,
        ontology: { ...stored, iri: ontology.iri },
      };
      const described = base
        ? folder
        : yield* describeFolder(ports, { ...name, dataSetId }, folder);
      return ok<Manifest>({
        ...name,
        dataSetId,
        sequence,
        run: this.id,
        commitToken: `${dataSetId}:${sequence}`,
        kind: base ? 'change' : 'whole',
        wholeSince: base?.wholeSince ?? sequence,
        startedAt: new Date(this.startedAt).toISOString(),
        committedAt: new Date(ports.clock.now()).toISOString(),
        counts,
        totals: {
          rows: (base?.totals.rows ?? 0) + counts.inserted,
          triples: (base?.totals.triples ?? 0) + countTriples(files),
        },
        ...described,
        state,
      });
    });
  }
}
