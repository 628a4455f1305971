import { okAsync } from 'neverthrow';
import { toText } from '../base/bytes.js';
import type { Outcome } from '../base/results.js';
import type { Batch } from '../model/batch.js';
import { type PlainRecord, recordsOf } from '../model/records.js';
import type { Table } from '../model/table.js';
import type { Codec } from '../ports/codec.js';
import { RowEncoder } from '../rdf/row-encoder.js';
import type { CheckedDefinition } from './definition.js';
import type { Interrupt } from './interrupt.js';
import type { Input } from './open-source.js';
import { readRanges } from './read-ranges.js';
import { readStream } from './read-stream.js';
import type { Sink } from './sink.js';
import { TextInput } from './text-input.js';

export interface DryRun {
  readonly table: Table;
  /** The first rows, as they were understood. */
  readonly records: readonly PlainRecord[];
  /** Their triples, as a document in the definition's format. */
  readonly sample: string;
  readonly skippedColumns: readonly string[];
}

class SampleSink implements Sink {
  records: PlainRecord[] = [];
  text = '';

  constructor(
    private readonly encoder: RowEncoder,
    private readonly wanted: number,
    private readonly interrupt: Interrupt,
  ) {}

  get isFull(): boolean {
    return this.records.length >= this.wanted;
  }

  take(batch: Batch): Outcome<void> {
    batch.rowCount = Math.min(batch.rowCount, this.wanted - this.records.length);
    this.records = this.records.concat(recordsOf(batch));
    return this.encoder.encode(batch).asyncAndThen(({ header, bytes }) => {
      this.text = (this.text || toText(header)) + toText(bytes);
      return okAsync();
    });
  }

  advance(): Outcome<void> {
    return this.interrupt.check().asyncAndThen(() => okAsync());
  }
}

/** Reads the first rows of a source as a run would, and writes nothing. */
export function dryRun(
  source: Input,
  { definition, plan }: CheckedDefinition,
  rows: number,
  codec: Codec,
  interrupt: Interrupt,
): Outcome<DryRun> {
  const { table } = plan.root;
  const sink = new SampleSink(new RowEncoder(plan, 'b'), rows, interrupt);
  const input = new TextInput(table, definition, codec, [], sink);
  const read =
    source.kind === 'stream'
      ? readStream(source, input, table, definition, interrupt)
      : source.source.list().andThen((files) => {
          const ranges = files.map((file) => ({ file, start: 0, end: file.size }));
          return readRanges({ ranges, conversion: definition }, source.source, input, {
            ended: 0,
            lines: 0,
            rangesRead: 0,
          });
        });
  return read.map(() => ({
    table,
    records: sink.records,
    sample: sink.text,
    skippedColumns: [...input.skippedColumns],
  }));
}
