import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { ResultAsync } from 'neverthrow';
import * as v from 'valibot';
import type { Pool } from 'workerpool';
import { LakeError, messageOf } from '../../base/errors.js';
import { checkOptions, optionsOf, wholeNumber } from '../../base/options.js';
import type { Executor } from '../../ports/executor.js';
import { LOCAL_FILES, STORED_FILES } from '../../ports/source.js';
import { LocalFileStore } from './local-file-store.js';

/** More threads than this are held back by the disk, and only take memory. */
const MOST_THREADS_BY_DEFAULT = 8;

export interface ThreadOptions {
  /** By default one per core, up to 8. */
  readonly threads?: number;
  /** The path of a bundle of `turtlelake/worker`, for an app that has no node_modules. */
  readonly worker?: string;
}

const threadOptions = optionsOf<ThreadOptions>({
  threads: v.optional(wholeNumber(1)),
  worker: v.optional(v.string()),
});

async function startPool(threads: number, { worker }: ThreadOptions): Promise<Pool> {
  const { default: workerpool } = await import('workerpool');
  const script = worker
    ? resolve(worker)
    : createRequire(import.meta.url).resolve('turtlelake/worker');
  return workerpool.pool(script, {
    maxWorkers: threads,
    workerType: 'thread',
    // The host's own flags, such as a loader or --input-type, would slow or break a worker.
    workerThreadOpts: { execArgv: [] },
  });
}

function workerFailed(cause: unknown): LakeError {
  const reason = `A worker thread failed: ${messageOf(cause).split('\n')[0]} To work without threads, set threads to 0.`;
  return new LakeError('worker-failed', reason, { cause, retryable: true });
}

/** Runs tasks on worker threads, which start with a run and end with it. */
export function threadExecutor(given: ThreadOptions = {}): Executor {
  const checked = checkOptions(threadOptions, given);
  const options = checked.unwrapOr<ThreadOptions>({});
  const { threads = Math.min(availableParallelism(), MOST_THREADS_BY_DEFAULT) } = options;
  return {
    workers: threads,
    mistake: checked.isErr() ? checked.error : undefined,
    // A subclass may do more than a worker's own LocalFileStore would.
    canReach: (files, source) =>
      [LOCAL_FILES, STORED_FILES].includes(source?.kind ?? LOCAL_FILES) &&
      files.constructor === LocalFileStore,
    start({ location }) {
      const pool = startPool(threads, options);
      return {
        run: (task, on) =>
          ResultAsync.fromPromise(
            pool.then((started) => started.exec('run', [task, location], { on })),
            workerFailed,
          ),
        stop: async () =>
          void (await Promise.allSettled([pool.then((started) => started.terminate(true))])),
      };
    },
  };
}
