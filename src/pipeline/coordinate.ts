import { err, ok, safeTry } from 'neverthrow';
import { LakeError } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import type { Session } from '../ports/executor.js';
import type { FileStore } from '../ports/file-store.js';
import type { Interrupt } from './interrupt.js';
import type { ProgressMeter } from './progress.js';
import type { Task, TaskReport, Written } from './task.js';

export interface Coordination {
  readonly session: Session;
  readonly files: FileStore;
  readonly meter: ProgressMeter;
  readonly interrupt: Interrupt;
}

/**
 * Runs tasks and accepts their reports in order. A task in mid-file has guessed where its first
 * record starts; if the task before it ended elsewhere, it is redone from there.
 */
export function coordinate(
  tasks: readonly Task[],
  { session, files, meter, interrupt }: Coordination,
): Outcome<Written[]> {
  const start = (task: Task, index: number): Outcome<TaskReport> =>
    session.run(task, (progress) => meter.update(index, progress)) as Outcome<TaskReport>;
  const running = tasks.map(start);

  return safeTry(async function* () {
    const accepted: Written[] = [];
    let ended = 0;
    let linesBefore = 0;
    for (const [index, task] of tasks.entries()) {
      const [first, ...others] = task.ranges;
      let report = yield* interrupt.race(running[index]!);
      if (report.began !== undefined && report.began !== ended) {
        for (const { path } of 'written' in report ? report.written.files : [])
          yield* files.remove(path);
        report = yield* interrupt.race(start({ ...task, exactStart: ended }, index));
      }
      if (first!.start === 0) linesBefore = 0;
      if ('failure' in report) {
        const error = LakeError.fromJSON(report.failure);
        const { line } = error.location;
        return err(
          line !== undefined && report.rangesRead === 0
            ? error.at({ line: linesBefore + line })
            : error,
        );
      }
      accepted.push(report.written);
      ended = report.ended;
      linesBefore = (others.length === 0 ? linesBefore : 0) + report.lines;
    }
    return ok(accepted);
  });
}
