import { err, ok, type Result } from 'neverthrow';
import { isUtf8, toBytes } from '../../base/bytes.js';
import { fail, type LakeError } from '../../base/errors.js';
import { checkOptions, optionsOf } from '../../base/options.js';
import { Batch } from '../../model/batch.js';
import { type PlainRecord, recordsOf } from '../../model/records.js';
import { checkTable, type Table } from '../../model/table.js';
import { spellingOf } from '../../model/values/spelling.js';
import { batchRowsOf, type Intake } from '../intake.js';
import { LineParser } from '../line-parser.js';
import { RecordFiller } from '../objects/record-filler.js';
import type { CsvOptions, TextOptions } from '../reader.js';
import { csvRules, textRules } from '../text-options.js';
import { type Transcoder, transcoderFrom } from '../transcoder.js';
import { CsvFormat } from './csv-format.js';

export type CsvReaderOptions = CsvOptions & TextOptions;
export type CsvBatches = Iterable<Result<Batch, LakeError>>;

const readerOptions = optionsOf<CsvReaderOptions>({ ...csvRules, ...textRules });

/** Reads one CSV file, in chunks cut anywhere, into batches typed by a table. */
export class CsvReader {
  /** The names in the header that the table does not have. */
  skippedColumns: readonly string[] = [];
  private readonly parser: LineParser;
  private readonly transcode: Transcoder;
  private failure: LakeError | undefined;

  private constructor(table: Table, options: CsvReaderOptions) {
    const intake: Intake = {
      filler: new RecordFiller(new Batch(table), spellingOf(options)),
      batchRows: batchRowsOf(table),
      isUtf8,
      reject: (error) => error,
      noteHeader: (_, unknownNames) => void (this.skippedColumns = unknownNames),
    };
    this.parser = new LineParser(intake, new CsvFormat(intake, options));
    this.transcode = transcoderFrom(options.encoding);
  }

  static create(table: Table, options: CsvReaderOptions = {}): Result<CsvReader, LakeError> {
    return checkTable(table)
      .andThen(() => checkOptions(readerOptions, options))
      .map((checked) => new CsvReader(table, checked));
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

  /** The batches that this chunk completes. Each is valid until the next is asked for. */
  push(chunk: Uint8Array): CsvBatches {
    this.take(chunk);
    return this.drain();
  }

  /** Ends the file. Without this call, a last line with no line break is not read. */
  finish(): CsvBatches {
    this.take(undefined);
    this.parser.end();
    return this.drain();
  }

  private take(chunk: Uint8Array | undefined): void {
    const bytes =
      chunk === undefined || chunk instanceof Uint8Array
        ? this.transcode(chunk)
        : fail('invalid-source', 'Expected bytes, as a Uint8Array.');
    if (bytes.isOk()) this.parser.push(bytes.value);
    else this.failure ??= bytes.error;
  }

  private *drain(): CsvBatches {
    while (this.failure === undefined) {
      const next = this.parser.nextBatch();
      if (next.isErr()) this.failure = next.error;
      else if (next.value === undefined) return;
      else yield ok(next.value);
    }
    yield err(this.failure);
  }
}
