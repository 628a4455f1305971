import { finishing, type Outcome } from '../base/results.js';
import type { Table } from '../model/table.js';
import type { FileSource } from '../ports/source.js';
import { planConversion } from './conversion.js';
import { GraphSink, type TaskHost } from './graph-sink.js';
import { readRanges } from './read-ranges.js';
import type { Seams, Task, TaskReport, Written } from './task.js';
import { TextInput } from './text-input.js';

/** Writes whatever `read` sends to the input's sink. If that fails, no part is left. */
export function writeInput(
  { conversion, expectedFields, target }: Pick<Task, 'conversion' | 'expectedFields' | 'target'>,
  host: TaskHost,
  read: (input: TextInput, table: Table) => Outcome<void>,
): Outcome<Written> {
  return planConversion(conversion).asyncAndThen((plan) => {
    const { table } = plan.root;
    const sink = new GraphSink(plan, target, host);
    const input = new TextInput(table, conversion, host.codec, expectedFields, sink);
    return finishing(
      () => read(input, table).andThen(() => sink.finish()),
      (outcome) => outcome.isErr() && sink.abort(),
    ).map((files) => ({
      files,
      rows: sink.rows,
      filledFields: sink.filledFields,
      absentFields: [...input.absentFields],
      skippedColumns: [...input.skippedColumns],
    }));
  });
}

/** What every executor runs. A failure is part of the report, since the task may have guessed wrong. */
export function runTask(
  task: Task,
  source: Pick<FileSource, 'open'>,
  host: TaskHost,
): Promise<TaskReport> {
  const seams: Seams = { ended: 0, lines: 0, rangesRead: 0 };
  return writeInput(task, host, (input) => readRanges(task, source, input, seams)).match(
    (written) => ({ ...seams, written }),
    (error) => ({ ...seams, failure: error.toJSON() }),
  );
}
