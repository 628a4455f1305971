import { ok, okAsync, type Result } from 'neverthrow';
import type { Chunks } from '../base/chunks.js';
import { fail, type LakeError, quoteAll } from '../base/errors.js';
import { type Outcome, repeat } from '../base/results.js';
import { CsvParser } from '../formats/csv/csv-parser.js';
import type { Layout } from '../formats/csv/find-layout.js';
import { transcoderFrom } from '../formats/transcoder.js';
import type { Table } from '../model/table.js';
import type { Codec } from '../ports/codec.js';
import type { Conversion } from './conversion.js';
import type { Sink } from './sink.js';

/** Feeds text to a parser and its batches to a sink, and notes how each header differs from the table. */
export class TextInput {
  readonly parser: CsvParser;
  readonly absentFields = new Set<string>();
  readonly skippedColumns = new Set<string>();
  private checkedLayout: Layout | undefined;

  constructor(
    private readonly table: Table,
    conversion: Conversion,
    codec: Codec,
    private readonly expectedFields: readonly string[],
    readonly sink: Sink,
  ) {
    this.parser = new CsvParser(table, { ...conversion, ...conversion.csv }, (bytes) =>
      codec.isUtf8(bytes),
    );
  }

  /** Reads until the chunks end or the parser is done. `bytesRead` gives the figure for progress. */
  feed(chunks: Chunks, encoding: string | undefined, bytesRead: () => number): Outcome<void> {
    const { parser, sink } = this;
    const transcode = transcoderFrom(encoding);
    let isEnd = false;
    const step = (): Outcome<void> =>
      chunks()
        .andTee((chunk) => (isEnd = chunk === undefined))
        .andThen(transcode)
        .andThen((bytes) => {
          parser.push(bytes);
          if (isEnd) parser.end();
          return this.drain();
        })
        .andThen(() => sink.advance(bytesRead()));
    return repeat(step, () => isEnd || parser.isDone || sink.isFull);
  }

  private drain(): Outcome<void> {
    let isDry = false;
    const step = (): Outcome<void> =>
      this.parser
        .nextBatch()
        .andThrough(() => this.checkHeader())
        .asyncAndThen((batch) => {
          isDry = batch === undefined;
          return batch ? this.sink.take(batch) : okAsync();
        });
    return repeat(step, () => isDry || this.sink.isFull);
  }

  private checkHeader(): Result<void, LakeError> {
    const { layout } = this.parser;
    if (layout === undefined || layout === this.checkedLayout) return ok();
    this.checkedLayout = layout;
    const absent = layout.absent.map((column) => this.table.columns[column]!.field);
    for (const field of absent) this.absentFields.add(field);
    for (const name of layout.skipped) this.skippedColumns.add(name);
    const lost = absent.filter((field) => this.expectedFields.includes(field));
    if (lost.length === 0) return ok();
    const unknown =
      layout.skipped.length > 0 ? ` It has the unknown ${quoteAll(layout.skipped)}.` : '';
    return fail(
      'missing-columns',
      `The header lacks ${quoteAll(lost)}, which earlier runs filled.${unknown} ` +
        'Give a renamed field an alias, or run with allowMissingColumns.',
    );
  }
}
