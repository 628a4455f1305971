import { err, okAsync, type Result, ResultAsync } from 'neverthrow';
import { type Chunks, inSmallerChunks } from '../base/chunks.js';
import type { LakeError } from '../base/errors.js';
import { type Outcome, repeat, unexpected } from '../base/results.js';
import { AvroParser } from '../formats/avro/avro-parser.js';
import { CsvFormat } from '../formats/csv/csv-format.js';
import type { Format } from '../formats/format-of.js';
import { batchRowsOf, type Intake } from '../formats/intake.js';
import { DocumentParser } from '../formats/json/document-parser.js';
import { JsonLines } from '../formats/json/json-lines.js';
import { LineParser } from '../formats/line-parser.js';
import { RecordFiller } from '../formats/objects/record-filler.js';
import type { Parser } from '../formats/reader.js';
import { transcoderFrom } from '../formats/transcoder.js';
import type { Survey } from '../infer/survey.js';
import { parsePath } from '../jsonpath/parse-path.js';
import type { RecordsPath } from '../jsonpath/select.js';
import { Batch, type Original } from '../model/batch.js';
import type { Table } from '../model/table.js';
import { spellingOf } from '../model/values/spelling.js';
import { tableOfSchema } from '../table/build-table.js';
import { Pacer } from '../work/pacer.js';
import { loadAvroCodecs } from './avro-codecs.js';
import { ColumnNotes } from './column-notes.js';
import type { ReadOptions } from './conversion.js';
import { asBadKey } from './inferred-keys.js';
import { Quarantine } from './quarantine.js';
import type { TaskHost } from './task.js';

/** Untyped reading is slow, so it takes small steps, between which the host has its turn. */
const SURVEY_CHUNK_BYTES = 16 * 1024;

/** Where batches go. */
export interface Sink {
  /** How many more rows it wants, if not all. */
  readonly wanted?: number;
  /** The batch is valid until this settles. */
  take(batch: Batch): Outcome<void>;
}

export interface Typing {
  readonly table: Table;
  readonly isInferred?: boolean;
  readonly fixedColumns?: readonly string[];
  readonly expectedFields: readonly string[];
  readonly quarantine: Quarantine;
  readonly sink: Sink;
}

/** One pass over some input: it feeds bytes to the parser of their format, and batches to a sink. */
export class Reading implements Intake {
  readonly filler: RecordFiller;
  readonly batchRows: number;
  readonly notes: ColumnNotes;
  readonly pacer: Pacer;
  readonly quarantine: Quarantine;
  readonly path: RecordsPath;
  private readonly sink: Sink;
  private readonly fixedColumns: readonly string[];
  private readonly parsers = new Map<Format, Parser>();

  constructor(
    readonly options: ReadOptions,
    readonly host: TaskHost,
    { table, isInferred, fixedColumns = [], expectedFields, quarantine, sink }: Typing,
    readonly survey?: Survey,
  ) {
    const text = options.records ?? '$';
    this.filler = new RecordFiller(new Batch(table), spellingOf(options), isInferred);
    this.batchRows = Math.min(batchRowsOf(table), sink.wanted ?? Infinity);
    this.notes = new ColumnNotes(this.filler, expectedFields);
    this.pacer = new Pacer(host);
    this.quarantine = quarantine;
    this.sink = sink;
    this.fixedColumns = fixedColumns;
    this.path = { text, steps: parsePath(text)._unsafeUnwrap() };
  }

  static untyped(options: ReadOptions, host: TaskHost, survey: Survey): Reading {
    // Parsers keep their bytes in a batch, which has to be of some table.
    const table = tableOfSchema({
      type: 'record',
      fields: [{ name: 'none', type: 'null' }],
    })._unsafeUnwrap();
    return new Reading(
      options,
      host,
      {
        table,
        expectedFields: [],
        quarantine: new Quarantine(options),
        sink: { take: () => okAsync() },
      },
      survey,
    );
  }

  get isFull(): boolean {
    return this.survey?.isFull ?? this.sink.wanted === 0;
  }

  isUtf8(bytes: Uint8Array): boolean {
    return this.host.codec.isUtf8(bytes);
  }

  reject(error: LakeError, original: () => Original): LakeError | undefined {
    // A survey leaves bad rows to the typed reading, unless there would be no schema for that.
    const canWait =
      this.survey !== undefined && (this.survey.rows > 0 || this.options.onBadRow === 'quarantine');
    return canWait && error.code === 'bad-row'
      ? undefined
      : this.quarantine.reject(
          asBadKey(error, this.filler.batch.table, this.fixedColumns),
          original,
        );
  }

  noteHeader(
    absentColumns: readonly number[],
    unknownNames: readonly string[],
  ): LakeError | undefined {
    return this.notes.noteHeader(absentColumns, unknownNames);
  }

  /** Called at the start of each file. */
  parserFor(given: Format): Outcome<Parser> {
    // A path selects within each line as it does within each of several documents.
    const format = given === 'jsonl' && this.options.records !== undefined ? 'json' : given;
    this.notes.startFile();
    const known = this.parsers.get(format);
    return known
      ? okAsync(known)
      : ResultAsync.fromPromise(this.newParser(format), unexpected).andTee((made) =>
          this.parsers.set(format, made),
        );
  }

  /** Reads until the chunks end or the parser is done. `bytesRead` gives the figure for progress. */
  feed(
    parser: Parser,
    given: Chunks,
    encoding: string | undefined,
    bytesRead: () => number,
  ): Outcome<void> {
    const transcode = transcoderFrom(parser instanceof AvroParser ? undefined : encoding);
    const chunks = this.survey ? inSmallerChunks(given, SURVEY_CHUNK_BYTES) : given;
    let isEnd = false;
    const step = (): Outcome<void> =>
      chunks().andThen((chunk) => {
        isEnd = chunk === undefined;
        return transcode(chunk).asyncAndThen((bytes) => {
          parser.push(bytes);
          if (isEnd) parser.end();
          return new ResultAsync(this.drain(parser, bytesRead));
        });
      });
    return repeat(step, () => isEnd || parser.isDone || this.isFull);
  }

  deliver(batch: Batch): Outcome<void> {
    this.pacer.rows += batch.rowCount;
    this.notes.noteBatch(batch);
    return this.sink.take(batch);
  }

  private async drain(parser: Parser, bytesRead: () => number): Promise<Result<void, LakeError>> {
    while (!this.isFull) {
      const batch = parser.nextBatch();
      if (batch.isErr()) return err(batch.error);
      if (batch.value === undefined) break;
      const taken = await this.deliver(batch.value);
      const paced =
        taken.isOk() && this.pacer.isDue ? await this.pacer.advance(bytesRead()) : taken;
      if (paced.isErr()) return paced;
    }
    this.survey?.noteBytes(parser.offset);
    return this.pacer.advance(bytesRead());
  }

  private async newParser(format: Format): Promise<Parser> {
    if (format === 'avro') return new AvroParser(this, await loadAvroCodecs(this.host.codec));
    if (format === 'json') return new DocumentParser(this, this.path);
    return new LineParser(
      this,
      format === 'csv' ? new CsvFormat(this, this.options.csv ?? {}) : new JsonLines(this),
    );
  }
}
