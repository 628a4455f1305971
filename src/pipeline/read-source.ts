import { ok, type Result } from 'neverthrow';
import { fail, type LakeError, quoteAll } from '../base/errors.js';
import { inTurn, type Outcome } from '../base/results.js';
import { sumOf } from '../base/sum-of.js';
import type { Table } from '../model/table.js';
import { pathsListedIn } from '../store/listed-files.js';
import { ProgressMeter } from '../work/progress.js';
import type { Conversion } from './conversion.js';
import { type Call, execute, type Sharing } from './execute.js';
import type { FilesInput, Input } from './open-source.js';
import { type BadRow, checkBadRows } from './quarantine.js';
import { readInput } from './read-input.js';
import { type Read, writeOutputs } from './run-task.js';
import type { Outputs, TaskPlace, WriteWork, Written } from './task.js';

export interface ReadRequest {
  readonly call: Call;
  readonly conversion: Conversion;
  readonly expectedFields: readonly string[];
  outputsOf(share: TaskPlace): Outputs;
}

function workOf(job: ReadRequest, share: TaskPlace): WriteWork {
  const { conversion, expectedFields } = job;
  return { kind: 'write', conversion, expectedFields, outputs: job.outputsOf(share) };
}

function combine(all: readonly Written[], badRows: readonly BadRow[]): Written {
  const union = (pick: (written: Written) => readonly string[]): string[] => [
    ...new Set(all.flatMap(pick)),
  ];
  const [unmet, ...moreUnmet] = all.flatMap(({ unmetFields }) =>
    unmetFields ? [new Set(unmetFields)] : [],
  );
  return {
    files: all.flatMap(({ files }) => files),
    rowFiles: all.flatMap(({ rowFiles }) => rowFiles),
    spills: all.flatMap(({ spills }) => spills),
    rows: sumOf(all, ({ rows }) => rows),
    filtered: sumOf(all, ({ filtered }) => filtered),
    badRows,
    cursors: union(({ cursors }) => cursors),
    filledFields: union(({ filledFields }) => filledFields),
    absentFields: union(({ absentFields }) => absentFields),
    unmetFields:
      unmet && [...unmet].filter((field) => moreUnmet.every((other) => other.has(field))),
    optionalFields: union(({ optionalFields }) => optionalFields),
    skippedColumns: union(({ skippedColumns }) => skippedColumns),
  };
}

function readInTasks(input: FilesInput, job: ReadRequest): Outcome<Written & Sharing> {
  const { call, conversion } = job;
  const all: Written[] = [];
  const badRows: BadRow[] = [];
  return execute<Written>(input, conversion, call, {
    work: (share) => workOf(job, share),
    accept(written, relocate) {
      all.push(written);
      for (const row of written.badRows) badRows.push(relocate(row));
      return checkBadRows(badRows, conversion);
    },
    discard: ({ files, rowFiles, spills }) =>
      inTurn([...pathsListedIn([files, rowFiles]), ...spills.map(({ path }) => path)], (path) =>
        call.ports.files.remove(path),
      ),
  }).map((sharing) => ({ ...combine(all, badRows), ...sharing }));
}

function readInline(
  read: Read,
  size: number | undefined,
  job: ReadRequest,
): Outcome<Written & Sharing> {
  const { ports, interrupt, functions, onProgress } = job.call;
  const meter = new ProgressMeter('reading', ports.clock, size, interrupt, onProgress);
  return writeOutputs(
    workOf(job, { index: 0, count: 1, inputBytes: size }),
    { ...ports, interrupt, functions, onProgress: (progress) => meter.update(0, progress) },
    read,
  ).map((written) => ({ ...written, tasks: 1, workers: 0 }));
}

/** Records that share no key with the schema are the wrong records, however nullable its fields are. */
export function checkAnyKeyMet(
  {
    unmetFields,
    filledFields,
    skippedColumns,
  }: Pick<Written, 'unmetFields' | 'filledFields' | 'skippedColumns'>,
  { columns }: Table,
): Result<void, LakeError> {
  const isWrong =
    unmetFields?.length === columns.length &&
    filledFields.length === 0 &&
    skippedColumns.length > 0;
  return isWrong
    ? fail(
        'bad-header',
        `No record has any field of the schema. They have ${quoteAll(skippedColumns)}. Check the source and the records option.`,
      )
    : ok();
}

/** Reads all of the input, by `table`, into the job's outputs. */
export function readSource(
  input: Input | Read,
  table: Table,
  job: ReadRequest,
): Outcome<Written & Sharing> {
  const { interrupt } = job.call;
  const reading =
    typeof input === 'function'
      ? readInline(input, undefined, job)
      : input.kind === 'files'
        ? readInTasks(input, job)
        : readInline((into) => readInput(input, into, interrupt), input.size, job);
  return reading
    .andThrough(() => interrupt.check())
    .andThrough((written) => checkAnyKeyMet(written, table));
}
