import { finishing, type Outcome } from '../base/results.js';
import { sumOf } from '../base/sum-of.js';
import { isSplittable } from '../formats/format-of.js';
import { isUtf8Label } from '../formats/transcoder.js';
import { costOf, LEAST_BYTES_PER_WORKER, planRanges } from '../partition/plan-ranges.js';
import type { SourceFile } from '../ports/source.js';
import type { OpenRun } from '../store/open-run.js';
import { Crew, executorOf, type Site } from '../work/crew.js';
import { ProgressMeter } from '../work/progress.js';
import type { ReadOptions } from './conversion.js';
import { coordinate, type Coordination } from './coordinate.js';
import { inlineSession } from './inline-session.js';
import type { FilesInput } from './open-source.js';
import type { Task, TaskPlace } from './task.js';
import type { UserFunctions } from './user-code.js';

export interface Call extends Site {
  readonly functions: UserFunctions;
}

/** Gives `work` the surroundings of one call, and ends its workers afterwards. */
export function withCall<T>(
  { name, ports, settings }: OpenRun,
  given: Pick<Call, 'interrupt' | 'functions' | 'onProgress'>,
  work: (call: Call) => Outcome<T>,
): Outcome<T> {
  const crew = new Crew(ports, name);
  return finishing(
    () => work({ ...given, ports, splitBytes: settings.splitBytes, crew }),
    () => crew.stop(),
  );
}

export interface Sharing {
  readonly tasks: number;
  /** 0 if the work was done on the calling thread. */
  readonly workers: number;
}

export interface Assignment<T> extends Pick<Coordination<T>, 'accept' | 'discard'> {
  work(share: TaskPlace): Task['work'];
}

function canSplit(
  { name, entry }: SourceFile,
  { format, records, encoding }: ReadOptions,
): boolean {
  // Positions in transcoded text are not positions in the file.
  return (
    entry === undefined &&
    records === undefined &&
    isUtf8Label(encoding) &&
    isSplittable(name, format)
  );
}

/** Shares files out as tasks, and runs them on the executor if that can take them and is worth starting. */
export function execute<T>(
  input: FilesInput,
  options: ReadOptions,
  call: Call,
  assignment: Assignment<T>,
): Outcome<Sharing> {
  const { ports, interrupt, functions } = call;
  const isPortable = (functions.filter ?? functions.transform) === undefined;
  const executor = isPortable ? executorOf(call, input.source) : undefined;
  return input.list().andThen((listed) => {
    const files = listed.map((file) => ({ ...file, isSplittable: canSplit(file, options) }));
    // A function may keep state, so it must not see the rows of a task that guessed wrong.
    const planned = planRanges(
      files,
      isPortable ? call.splitBytes : Infinity,
      executor?.workers ?? 1,
    );
    const inputBytes = sumOf(listed, ({ size }) => size);
    const tasks = planned.map((ranges, index): Task => ({
      ranges,
      work: assignment.work({ index, count: planned.length, inputBytes }),
    }));

    const isWorthAWorker = tasks.length > 1 || costOf(planned.flat()) > LEAST_BYTES_PER_WORKER;
    const workers = executor && isWorthAWorker ? Math.min(executor.workers, tasks.length) : 0;
    const session =
      workers > 0 ? call.crew.on(executor!) : inlineSession(input.source, { ...ports, functions });
    const meter = new ProgressMeter('reading', ports.clock, inputBytes, interrupt, call.onProgress);
    return finishing(
      () => coordinate(tasks, { ...assignment, session, meter, interrupt }),
      (outcome) => outcome.isErr() && (workers > 0 ? call.crew : session).stop(),
    ).map(() => ({ tasks: tasks.length, workers }));
  });
}
