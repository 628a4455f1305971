import { err, ok, okAsync, safeTry } from 'neverthrow';
import { type ErrorLocation, LakeError } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import type { Session } from '../ports/executor.js';
import type { Interrupt } from '../work/interrupt.js';
import type { ProgressMeter } from '../work/progress.js';
import type { Task, TaskReport } from './task.js';

/** Turns a place that a task counted from the start of its range into a place in the file. */
export type Relocate = <Place extends ErrorLocation>(place: Place) => Place;

export interface Coordination<T> {
  readonly session: Session;
  readonly meter: ProgressMeter;
  readonly interrupt: Interrupt;
  /** Called in order for each outcome that counts. An error ends the run. */
  accept(outcome: T, relocate: Relocate): LakeError | undefined;
  /** Removes what a task wrote from a wrong guess. */
  discard?(outcome: T): Outcome<unknown>;
}

function relocation(file: string, passed: number): Relocate {
  return (place) => {
    const unit = place.line === undefined ? 'record' : 'line';
    const position = place[unit];
    return place.file === file && position !== undefined
      ? { ...place, [unit]: position + passed }
      : place;
  };
}

/**
 * Runs tasks and accepts their reports in order. A task in mid-file has guessed where its first
 * record starts; if the task before it ended elsewhere, it is redone from there.
 */
export function coordinate<T>(
  tasks: readonly Task[],
  coordination: Coordination<T>,
): Outcome<void> {
  const { session, meter, interrupt } = coordination;
  const start = (task: Task, index: number): Outcome<TaskReport<T>> =>
    session.run(task, (progress) => meter.update(index, progress)) as Outcome<TaskReport<T>>;
  const running = tasks.map(start);

  return safeTry(async function* () {
    let ended = 0;
    let passed = 0;
    for (const [index, task] of tasks.entries()) {
      const [first, ...others] = task.ranges;
      let report = yield* interrupt.race(running[index]!);
      if (report.began !== undefined && report.began !== ended) {
        if ('outcome' in report) yield* coordination.discard?.(report.outcome) ?? okAsync();
        report = yield* interrupt.race(start({ ...task, exactStart: ended }, index));
      }
      if (first!.start === 0) passed = 0;
      const relocate = relocation(first!.file.name, passed);
      const error =
        'failure' in report
          ? LakeError.fromJSON({ ...report.failure, location: relocate(report.failure.location) })
          : coordination.accept(report.outcome, relocate);
      if (error) return err(error);
      ended = report.ended;
      passed = (others.length === 0 ? passed : 0) + report.passed;
    }
    return ok();
  });
}
