import * as v from 'valibot';
import { checkOptions, flag, optionsOf, wholeNumber } from '../../base/options.js';
import { attempt, type Outcome } from '../../base/results.js';
import { adoptAttempt, postTask } from '../../pipeline/attempts.js';
import type { Executor, Session, TaskProgress } from '../../ports/executor.js';
import type { FileStore } from '../../ports/file-store.js';
import { LOCAL_FILES, REMOTE_FILES, STORED_FILES } from '../../ports/source.js';
import { cancelled, Interrupt } from '../../work/interrupt.js';
import { oneAtATime } from '../../work/one-at-a-time.js';
import { nodeClock } from '../node/clock.js';
import { type QueueOptions, queueRules } from './queue.js';
import { TaskQueue, workerFailed } from './task-queue.js';

export interface ClusterOptions extends QueueOptions {
  /** How many tasks the cluster runs at once, which a run's work is shared out for. Default 8. */
  readonly workers?: number;
  /** Whether workers see this machine's files under the same paths. By default they do if the store is a directory. */
  readonly sharesDisk?: boolean;
  /** How long a run goes on waiting while no worker listens. Default 60,000. */
  readonly waitMillis?: number;
}

const DEFAULT_WORKERS = 8;
const DEFAULT_WAIT_MILLIS = 60_000;
const LOOKS_PER_WAIT = 10;

const clusterOptions = optionsOf<ClusterOptions>({
  ...queueRules,
  workers: v.optional(wholeNumber(1)),
  sharesDisk: flag,
  waitMillis: v.optional(wholeNumber(1)),
});

class ClusterSession implements Session {
  private readonly opening: Outcome<TaskQueue>;
  private readonly interrupt = new Interrupt();
  private readonly running: Outcome<unknown>[] = [];
  private watch: NodeJS.Timeout | undefined;

  constructor(
    options: ClusterOptions,
    private readonly files: FileStore,
    private readonly folder: string,
  ) {
    // In a turn of its own, since BullMQ loads its Redis client for the first queue.
    const open = (): Promise<TaskQueue> =>
      nodeClock.pause().then(() => new TaskQueue(options, files));
    this.opening = attempt(open, workerFailed).andTee((queue) =>
      this.watchWorkers(queue, options.waitMillis ?? DEFAULT_WAIT_MILLIS),
    );
  }

  run(task: object, onProgress: (progress: TaskProgress) => void): Outcome<unknown> {
    const { files, interrupt } = this;
    const folder = `${this.folder}/${this.running.length}`;
    const waitFor = <T>(call: () => Promise<T>): Outcome<T> =>
      interrupt.check().asyncAndThen(() => interrupt.race(attempt(call, workerFailed)));
    const outcome = this.opening.andThen((queue) =>
      oneAtATime(this, () =>
        interrupt
          .check()
          .asyncAndThen(() => postTask(files, folder, task))
          .andThen(() => waitFor(() => queue.add(folder, onProgress))),
      )
        .andThen((job) => waitFor(() => queue.resultOf(job)))
        .andThen((name) => adoptAttempt(files, folder, name)),
    );
    this.running.push(outcome);
    return outcome;
  }

  async stop(): Promise<void> {
    this.interrupt.trigger(cancelled());
    await Promise.all(this.running);
    await this.opening.map((queue) => (clearInterval(this.watch), queue.close(this.folder)));
    await this.files.remove(this.folder);
  }

  /** A queue alone would wait for ever, for workers or for Redis. */
  private watchWorkers(queue: TaskQueue, millis: number): void {
    let looks = 0;
    const look = (): void => {
      if (++looks >= LOOKS_PER_WAIT) this.interrupt.trigger(queue.deserted(millis / 1000));
      void attempt(() => queue.hasWorkers()).map((has) => has && (looks = 0));
    };
    this.watch = setInterval(look, Math.min(millis, 2 ** 31) / LOOKS_PER_WAIT);
  }
}

function executorOf(options: ClusterOptions): Executor {
  return {
    workers: options.workers ?? DEFAULT_WORKERS,
    canReach: (files, source) =>
      source === undefined ||
      [REMOTE_FILES, STORED_FILES].includes(source.kind) ||
      (source.kind === LOCAL_FILES && (options.sharesDisk ?? !files.isRemote)),
    start: (files, folder) => new ClusterSession(options, files, folder),
  };
}

/** An executor for `openStore` that hands tasks to the processes which call `startWorker`. It connects only during a run. */
export function cluster(options: ClusterOptions): Executor {
  return checkOptions(clusterOptions, options).match(executorOf, (mistake) => ({
    ...executorOf({ connection: {} }),
    mistake,
  }));
}
