import { finishing, type Outcome } from '../base/results.js';
import { isUtf8Label } from '../formats/transcoder.js';
import { costOf, LEAST_BYTES_PER_WORKER, planRanges } from '../partition/plan-ranges.js';
import type { FileSource, Source, SourceFile } from '../ports/source.js';
import type { OpenRun } from '../store/open-run.js';
import type { Conversion } from './conversion.js';
import { coordinate } from './coordinate.js';
import { checkDefinition } from './definition.js';
import { inlineSession } from './inline-session.js';
import { Interrupt } from './interrupt.js';
import { type Input, openSource, type StreamInput } from './open-source.js';
import { type Progress, ProgressMeter } from './progress.js';
import { readStream } from './read-stream.js';
import { writeInput } from './run-task.js';
import type { Task, Written } from './task.js';

export interface WriteOptions {
  readonly signal?: AbortSignal;
  /** Called about ten times a second for each task, and when each ends. */
  readonly onProgress?: (progress: Progress) => void;
  /** Fields that every header must have. */
  readonly expectedFields?: readonly string[];
}

export interface WrittenSource extends Written {
  readonly tasks: number;
  /** 0 if the work was done on the calling thread. */
  readonly workers: number;
}

interface Job
  extends Required<Pick<WriteOptions, 'expectedFields'>>, Pick<WriteOptions, 'onProgress'> {
  readonly run: OpenRun;
  readonly conversion: Conversion;
  readonly interrupt: Interrupt;
}

function combine(all: readonly Written[], workers: number): WrittenSource {
  const union = (pick: (written: Written) => readonly string[]): string[] => [
    ...new Set(all.flatMap(pick)),
  ];
  return {
    files: all.flatMap(({ files }) => files),
    rows: all.reduce((total, { rows }) => total + rows, 0),
    filledFields: union(({ filledFields }) => filledFields),
    absentFields: union(({ absentFields }) => absentFields),
    skippedColumns: union(({ skippedColumns }) => skippedColumns),
    tasks: all.length,
    workers,
  };
}

function writeStream(
  stream: StreamInput,
  { run, conversion, expectedFields, interrupt, onProgress }: Job,
): Outcome<WrittenSource> {
  const meter = new ProgressMeter(run.ports.clock, stream.size, interrupt, onProgress);
  return writeInput(
    { conversion, expectedFields, target: run.partTarget() },
    { ...run.ports, interrupt, onProgress: (progress) => meter.update(0, progress) },
    (input, table) => readStream(stream, input, table, conversion, interrupt),
  ).map((written) => combine([written], 0));
}

function writeFiles(
  source: FileSource,
  listed: readonly SourceFile[],
  job: Job,
): Outcome<WrittenSource> {
  const { run, conversion, expectedFields, interrupt, onProgress } = job;
  const { files, clock } = run.ports;
  const executor = run.ports.executor?.canReach(source, files) ? run.ports.executor : undefined;
  // Positions in transcoded text are not positions in the file.
  const isSplittable = isUtf8Label(conversion.encoding);
  const planned = planRanges(
    listed.map((file) => ({ ...file, isSplittable })),
    run.settings.splitBytes,
    executor?.workers ?? 1,
  );
  const tasks = planned.map((ranges, index): Task => ({
    conversion,
    expectedFields,
    ranges,
    target: run.partTarget(index, planned.length),
  }));

  const isWorthAWorker = tasks.length > 1 || costOf(planned.flat()) > LEAST_BYTES_PER_WORKER;
  const workers = executor && isWorthAWorker ? Math.min(executor.workers, tasks.length) : 0;
  const session = workers > 0 ? executor!.start(files) : inlineSession(source, run.ports);
  const meter = new ProgressMeter(
    clock,
    listed.reduce((total, { size }) => total + size, 0),
    interrupt,
    onProgress,
  );
  return finishing(
    () => coordinate(tasks, { session, files, meter, interrupt }),
    () => session.stop(),
  ).map((all) => combine(all, workers));
}

/** Opens a source and the host's signal for `work`, and lets go of both afterwards. */
export function withSource<T>(
  source: Source,
  signal: AbortSignal | undefined,
  work: (input: Input, interrupt: Interrupt) => Outcome<T>,
): Outcome<T> {
  return openSource(source).asyncAndThen((input) => {
    const interrupt = new Interrupt(signal);
    return finishing(
      () => interrupt.check().asyncAndThen(() => work(input, interrupt)),
      () => {
        interrupt.release();
        if (input.kind === 'stream') input.close();
      },
    );
  });
}

export function writeOpenSource(input: Input, job: Job): Outcome<WrittenSource> {
  const written =
    input.kind === 'stream'
      ? writeStream(input, job)
      : input.source.list().andThen((listed) => writeFiles(input.source, listed, job));
  return written.andThrough(() => job.interrupt.check());
}

/**
 * The middle of a pipeline, for hosts that wire their own: reads a source into the parts of an open
 * run, on the store's executor. The caller then commits the run, or aborts it.
 */
export function writeSource(
  run: OpenRun,
  source: Source,
  given: Omit<Conversion, 'entity'>,
  options: WriteOptions = {},
): Outcome<WrittenSource> {
  const { signal, onProgress, expectedFields = [] } = options;
  return checkDefinition({ ...given, ...run.name }).asyncAndThen(({ definition: conversion }) =>
    withSource(source, signal, (input, interrupt) =>
      writeOpenSource(input, { run, conversion, expectedFields, interrupt, onProgress }),
    ),
  );
}
