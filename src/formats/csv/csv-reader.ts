import { err, ok, type Result } from 'neverthrow';
import { isUtf8, toBytes } from '../../base/bytes.js';
import type { LakeError } from '../../base/errors.js';
import { checkOptions, optionsOf } from '../../base/options.js';
import type { Batch } from '../../model/batch.js';
import { type PlainRecord, recordsOf } from '../../model/records.js';
import type { Table } from '../../model/table.js';
import type { CsvOptions, TextOptions } from '../reader.js';
import { csvRules, textRules } from '../text-options.js';
import { type Transcoder, transcoderFrom } from '../transcoder.js';
import { CsvParser } from './csv-parser.js';

export type CsvReaderOptions = CsvOptions & TextOptions;
export type Batches = Iterable<Result<Batch, LakeError>>;

const readerOptions = optionsOf<CsvReaderOptions>({ ...csvRules, ...textRules });

/** Reads one CSV file, in chunks cut anywhere, into batches typed by a table. */
export class CsvReader {
  private readonly parser: CsvParser;
  private readonly transcode: Transcoder;
  private failure: LakeError | undefined;

  private constructor(table: Table, options: CsvReaderOptions) {
    this.parser = new CsvParser(table, options, isUtf8);
    this.transcode = transcoderFrom(options.encoding);
  }

  static create(table: Table, options: CsvReaderOptions = {}): Result<CsvReader, LakeError> {
    return checkOptions(readerOptions, options).map((checked) => new CsvReader(table, checked));
  }

  /** Reads a whole file that is already in memory into plain records. */
  static parse(
    table: Table,
    file: string | Uint8Array,
    options: CsvReaderOptions = {},
  ): Result<PlainRecord[], LakeError> {
    const isText = typeof file === 'string';
    return CsvReader.create(table, isText ? { ...options, encoding: undefined } : options).andThen(
      (reader) => {
        const records: PlainRecord[][] = [];
        reader.take(isText ? toBytes(file) : file);
        for (const batch of reader.finish()) {
          if (batch.isErr()) return err(batch.error);
          records.push(recordsOf(batch.value));
        }
        return ok(records.flat());
      },
    );
  }

  /** The names in the header that the table does not have. */
  get skippedColumns(): readonly string[] {
    return this.parser.layout?.skipped ?? [];
  }

  /** The batches that this chunk completes. Each is valid until the next is asked for. */
  push(chunk: Uint8Array): Batches {
    this.take(chunk);
    return this.drain();
  }

  /** Ends the file. Without this call, a last line with no line break is not read. */
  finish(): Batches {
    this.take(undefined);
    this.parser.end();
    return this.drain();
  }

  private take(chunk: Uint8Array | undefined): void {
    const bytes = this.transcode(chunk);
    if (bytes.isOk()) this.parser.push(bytes.value);
    else this.failure ??= bytes.error;
  }

  private *drain(): Batches {
    while (this.failure === undefined) {
      const next = this.parser.nextBatch();
      if (next.isErr()) this.failure = next.error;
      else if (next.value === undefined) return;
      else yield ok(next.value);
    }
    yield err(this.failure);
  }
}
