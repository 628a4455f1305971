import { finishing, type Outcome } from '../base/results.js';
import { RecordFiller } from '../formats/objects/record-filler.js';
import { type Findings, Survey } from '../infer/survey.js';
import { spellingOf } from '../model/values/spelling.js';
import type { FileSource } from '../ports/source.js';
import { RowEncoder } from '../rdf/row-encoder.js';
import type { EncodedRecords } from '../model/encoded-records.js';
import { Batch } from '../model/batch.js';
import { PartWriter } from '../store/part-writer.js';
import { type Conversion, planConversion } from './conversion.js';
import { Quarantine } from './quarantine.js';
import { readRanges } from './read-ranges.js';
import { Reading, type Sink } from './reading.js';
import type { Seams, SurveyWork, Task, TaskHost, TaskReport, WriteWork, Written } from './task.js';
import { UserCodeSink } from './user-code-sink.js';
import { loadUserCode } from './user-code.js';

/** Sends some input to a reading. */
export type Read = (reading: Reading) => Outcome<void>;

/** Where a conversion's RDF goes. */
export interface Output extends Pick<Sink, 'wanted'> {
  readonly labelPrefix: string;
  /** May shorten or look at each batch before it is encoded. */
  inspect?(batch: Batch): void;
  write(records: EncodedRecords): Outcome<void>;
}

/** Types what `read` sends, passes it through the host's code, and encodes it. */
export function convert(
  conversion: Conversion,
  expectedFields: readonly string[],
  host: TaskHost,
  read: Read,
  output: Output,
): Outcome<Omit<Written, 'files'>> {
  const quarantine = new Quarantine(conversion);
  return planConversion(conversion).asyncAndThen(({ table, graph }) =>
    loadUserCode(conversion, host.functions).andThen((functions) => {
      const encoder = new RowEncoder(graph, output.labelPrefix);
      let rows = 0;
      const encoding: Sink = {
        get wanted() {
          return output.wanted;
        },
        take(batch) {
          output.inspect?.(batch);
          return encoder
            .encode(batch, (error, row) =>
              quarantine.reject(error, () => batch.origin.original(row)),
            )
            .andTee(({ count }) => (rows += count))
            .asyncAndThen((records) => output.write(records));
        },
      };
      const filler = new RecordFiller(new Batch(graph.root.table), spellingOf(conversion));
      const sink = new UserCodeSink(
        functions,
        filler,
        conversion.isInferred === true,
        quarantine,
        encoding,
      );
      const reading = new Reading(conversion, host, {
        table,
        isInferred: conversion.isInferred,
        expectedFields,
        quarantine,
        sink,
      });
      return read(reading)
        .andTee(() => reading.pacer.report())
        .map(() => ({
          rows,
          filtered: sink.filtered,
          badRows: quarantine.rows,
          ...reading.notes.summary(),
        }));
    }),
  );
}

/** Converts into parts. If that fails, no part is left. */
export function writeParts(
  { conversion, expectedFields, target }: WriteWork,
  host: TaskHost,
  read: Read,
): Outcome<Written> {
  const parts = new PartWriter(host, target);
  // Labels differ between runs and tasks, so that parts can be joined into one document.
  const labelPrefix = `b${target.directory.slice(-8)}t${target.index}n`;
  return finishing(
    () =>
      convert(conversion, expectedFields, host, read, {
        labelPrefix,
        write: (records) => parts.write(records),
      }).andThen((converted) => parts.finish().map((files) => ({ ...converted, files }))),
    (outcome) => outcome.isErr() && parts.abort(),
  );
}

export function survey(
  { options }: Pick<SurveyWork, 'options'>,
  host: TaskHost,
  read: Read,
  into = new Survey(),
): Outcome<Findings> {
  return read(Reading.untyped(options, host, into)).map(() => into.findings);
}

/** What every executor runs. A failure is part of the report, since the task may have guessed wrong. */
export function runTask(
  task: Task,
  source: Pick<FileSource, 'open'>,
  host: TaskHost,
): Promise<TaskReport<unknown>> {
  const { work } = task;
  const seams: Seams = { ended: 0, passed: 0 };
  const read: Read = (reading) => readRanges(task, source, reading, seams);
  const running: Outcome<unknown> =
    work.kind === 'write' ? writeParts(work, host, read) : survey(work, host, read);
  return running.match(
    (outcome) => ({ ...seams, outcome }),
    (error) => ({ ...seams, failure: error.toJSON() }),
  );
}
