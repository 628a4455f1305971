import { okAsync, ResultAsync } from 'neverthrow';
import { finishing, inTurn, type Outcome } from '../base/results.js';
import type { EncodedRecords } from '../model/encoded-records.js';
import { PartCutter, partExtension, partName, type PartSlice } from '../partition/part-cutter.js';
import { type Storage, type StoredFile, StoredFileWriter } from './stored-file.js';

export interface PartFile extends StoredFile {
  readonly uncompressedBytes: number;
  readonly records: number;
  readonly triples: number;
}

/** Where one writer puts its parts. It is plain JSON, so that it can be part of a task. */
export interface PartTarget {
  /** The run's folder. */
  readonly directory: string;
  readonly maxFileBytes: number;
  readonly compress: boolean;
  /** Writer `index` of `count` takes every `count`th part number, so writers need not confer. */
  readonly index: number;
  readonly count: number;
  /** What the folder of parts is called, without its extension. Default `rdf`. */
  readonly folder?: string;
}

export function partPath(
  directory: string,
  number: number,
  extension: string,
  folder = 'rdf',
): string {
  return `${directory}/${folder}.${extension}/${partName(number, extension)}`;
}

/** Blank nodes' labels differ between runs and tasks, so that parts can be joined into one document. */
export function labelPrefixOf({ directory, index }: PartTarget): string {
  return `b${directory.slice(-8)}t${index}n`;
}

/** Streams records into parts in a store. Wait for each call before making the next. */
export class PartWriter {
  private readonly cutter: PartCutter;
  /** Every part that is full. The last may still be on its way to the disk. */
  private readonly closed: Outcome<PartFile>[] = [];
  private open:
    | { writer: StoredFileWriter; uncompressedBytes: number; records: number; triples: number }
    | undefined = undefined;

  constructor(
    private readonly storage: Storage,
    private readonly target: PartTarget,
  ) {
    this.cutter = new PartCutter(target.maxFileBytes);
  }

  write(records: EncodedRecords): Outcome<void> {
    return this.cutter.cut(records).asyncAndThen((slices) =>
      inTurn(slices, (slice) =>
        slice.opensPart
          ? this.closePart()
              .andThen(() => this.openPart(records))
              .andThen(() => this.append(slice))
          : this.append(slice),
      ),
    );
  }

  finish(): Outcome<PartFile[]> {
    return this.closePart().andThen(() => ResultAsync.combine(this.closed));
  }

  /** Removes all that this writer wrote. */
  async abort(): Promise<void> {
    await this.open?.writer.abort();
    this.open = undefined;
    for (const part of this.closed.splice(0))
      await part.andThen(({ path }) => this.storage.files.remove(path));
  }

  private openPart({ format, header }: EncodedRecords): Outcome<void> {
    const { directory, compress, index, count, folder } = this.target;
    const path = partPath(
      directory,
      index + this.closed.length * count,
      partExtension(format, compress),
      folder,
    );
    return StoredFileWriter.open(this.storage, path).andThen((writer) => {
      this.open = { writer, uncompressedBytes: 0, records: 0, triples: 0 };
      return this.append({ bytes: header, records: 0, triples: 0 });
    });
  }

  private append({ bytes, records, triples }: Omit<PartSlice, 'opensPart'>): Outcome<void> {
    const part = this.open!;
    part.uncompressedBytes += bytes.length;
    part.records += records;
    part.triples += triples;
    return part.writer.write(bytes);
  }

  /** Waits only for the part before, so that the next is written while this one is flushed. */
  private closePart(): Outcome<unknown> {
    const before = this.closed.at(-1) ?? okAsync();
    if (this.open === undefined) return before;
    const { writer, ...sizes } = this.open;
    this.open = undefined;
    this.closed.push(
      finishing(
        () => writer.finish().map((file) => ({ ...file, ...sizes })),
        () => writer.abort(),
      ),
    );
    return before;
  }
}
