import { okAsync, ResultAsync } from 'neverthrow';
import { finishing, type Outcome } from '../base/results.js';
import { Kind } from '../dedupe/packed-rows.js';
import { type Findings, Survey } from '../infer/survey.js';
import { spellingOf } from '../model/values/spelling.js';
import type { FileSource } from '../ports/source.js';
import { type MergeTask, runMerge } from '../rows/merge-task.js';
import { type PartitionTask, runPartitioning } from '../rows/partition-task.js';
import { SegmentWriter } from '../rows/segment-writer.js';
import { SpillWriter } from '../rows/spill-writer.js';
import { labelPrefixOf, PartWriter } from '../store/part-writer.js';
import { type Ending, endingOf } from '../work/host.js';
import { type Conversion, type ConversionPlan, planConversion } from './conversion.js';
import { type CopyTask, runCopies } from './copy-task.js';
import { type Output, OutputSink } from './output-sink.js';
import { Quarantine } from './quarantine.js';
import { readRanges } from './read-ranges.js';
import { Reading } from './reading.js';
import type { Seams, SurveyWork, Task, TaskHost, WriteWork, Written } from './task.js';
import { UserCodeSink } from './user-code-sink.js';
import { loadUserCode } from './user-code.js';

export type AnyTask = Task | MergeTask | CopyTask | PartitionTask;

/** Sends some input to a reading. */
export type Read = (reading: Reading) => Outcome<void>;

/** Types what `read` sends, passes it through the host's code, and hands it to `output`. */
export function convert(
  { conversion, expectedFields }: { conversion: Conversion; expectedFields: readonly string[] },
  plan: ConversionPlan,
  host: TaskHost,
  read: Read,
  output: Output,
): Outcome<Omit<Written, 'files' | 'rowFiles' | 'spills'>> {
  const { isInferred = false, fixedColumns, outputSchema } = conversion;
  const quarantine = new Quarantine(conversion);
  return loadUserCode(conversion, host.functions).andThen((functions) => {
    const last = new OutputSink(plan, isInferred && !outputSchema, quarantine, output);
    const input = { spelling: spellingOf(conversion), isInferred };
    const sink = new UserCodeSink(functions, plan.output.table, input, quarantine, last);
    const typing = {
      table: plan.table,
      isInferred,
      fixedColumns,
      expectedFields,
      quarantine,
      sink,
    };
    const reading = new Reading(conversion, host, typing);
    return read(reading)
      .andTee(() => reading.pacer.report())
      .map(() => ({
        rows: last.rows,
        filtered: sink.filtered,
        badRows: quarantine.rows,
        cursors: last.cursors,
        ...reading.notes.summary(),
      }));
  });
}

function spillInto(spill: SpillWriter, { deleteTest }: ConversionPlan): Output['keep'] {
  return (batch) => {
    for (let row = 0; row < batch.rowCount; row++)
      spill.add(batch, row, deleteTest?.isDelete(batch, row) ? Kind.Delete : Kind.Put);
    return spill.flush();
  };
}

function keepIn(segment: SegmentWriter): Output['keep'] {
  let position = 0;
  return (batch) => {
    for (let row = 0; row < batch.rowCount; row++) segment.add(batch, row, position++, false);
    return segment.flush();
  };
}

/** Converts into the work's outputs. If that fails, no file is left. */
export function writeOutputs(work: WriteWork, host: TaskHost, read: Read): Outcome<Written> {
  const { outputs } = work;
  return planConversion(work.conversion).asyncAndThen((plan) => {
    const parts = outputs.parts && new PartWriter(host, outputs.parts);
    const segment = outputs.rows && new SegmentWriter(host, plan.output, outputs.rows);
    const spill = outputs.spill && new SpillWriter(host.files, plan.output, outputs.spill);
    const output: Output = {
      labelPrefix: outputs.parts && labelPrefixOf(outputs.parts),
      write: parts && ((records) => parts.write(records)),
      keep: spill ? spillInto(spill, plan) : segment && keepIn(segment),
    };
    return finishing(
      () =>
        convert(work, plan, host, read, output).andThen((converted) =>
          ResultAsync.combine([
            parts?.finish() ?? okAsync([]),
            segment?.finish() ?? okAsync([]),
            spill?.finish() ?? okAsync([]),
          ]).map(([files, rowFiles, spills]) => ({ ...converted, files, rowFiles, spills })),
        ),
      (outcome) =>
        outcome.isErr() && Promise.all([parts?.abort(), segment?.abort(), spill?.abort()]),
    );
  });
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
export async function runTask(
  task: AnyTask,
  source: Pick<FileSource, 'open'>,
  host: TaskHost,
): Promise<Ending<unknown>> {
  if ('copies' in task) return endingOf(runCopies(task, source, host));
  if ('partitioning' in task) return endingOf(runPartitioning(task, host));
  if ('rules' in task) return endingOf(runMerge(task, host));
  const { work } = task;
  const seams: Seams = { ended: 0, passed: 0 };
  const read: Read = (reading) => readRanges(task, source, reading, seams);
  const running: Outcome<unknown> =
    work.kind === 'write' ? writeOutputs(work, host, read) : survey(work, host, read);
  return { ...(await endingOf(running)), ...seams };
}
