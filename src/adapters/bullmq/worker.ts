import { setTimeout } from 'node:timers/promises';
import {
  type Job,
  QueueEvents,
  type QueueEventsListener,
  UnrecoverableError,
  Worker,
  type WorkerOptions,
} from 'bullmq';
import { errAsync } from 'neverthrow';
import * as v from 'valibot';
import { LakeError, quote } from '../../base/errors.js';
import { callback, checkOptions, optionsOf } from '../../base/options.js';
import { attempt, type Outcome } from '../../base/results.js';
import { runAttempt } from '../../pipeline/attempts.js';
import type { TaskProgress } from '../../ports/executor.js';
import type { FileStore } from '../../ports/file-store.js';
import { type FileSource, isUrl, type SearchableFiles } from '../../ports/source.js';
import { orRaw } from '../../raw/raw-source.js';
import { cancelled, Interrupt } from '../../work/interrupt.js';
import { nodeClock } from '../node/clock.js';
import { blockingCalls } from '../node/file-calls.js';
import { localFileOpener } from '../node/open-local-file.js';
import { fileStoreAt, type StorePlace } from '../node/open-store.js';
import { searchableRule } from '../node/read-files.js';
import { unpack } from '../node/unpack.js';
import { blockingZlibCodec } from '../node/zlib-codec.js';
import {
  CANCEL,
  hangUp,
  queueNames,
  type QueueOptions,
  queueRules,
  redisOptions,
  RELEASE,
  type Ticket,
} from './queue.js';
import { workerFailed } from './task-queue.js';

export interface ClusterWorkerOptions extends QueueOptions {
  /** The buckets, other than the store's own folder, that runs read from. */
  readonly sources?: readonly SearchableFiles[];
  /** Told of faults of the store or of the connection, which BullMQ goes on trying. */
  readonly onError?: (error: Error) => unknown;
  /** Passed on to BullMQ's `Worker`. */
  readonly bullmq?: Omit<WorkerOptions, 'connection' | 'prefix'>;
}

export interface ClusterWorker {
  /** Finishes the task in hand, and disconnects. */
  stop(): Promise<void>;
}

/** How often a task is handed on because its worker died. More, and it is likely to be the cause. */
const MOST_DEATHS = 3;
const MOST_MILLIS_TO_REPORT = 3000;
const MILLIS_BETWEEN_LOOKS = 20;

const workerOptions = optionsOf<ClusterWorkerOptions>({
  ...queueRules,
  sources: v.optional(v.array(searchableRule)),
  onError: v.optional(callback<ClusterWorkerOptions['onError']>()),
  bullmq: v.optional(v.looseObject({})),
});

/** A task names a file by its address, and the worker's own clients supply the credentials. */
function openerOf(places: readonly Partial<SearchableFiles>[]): FileSource['open'] {
  const openLocal = localFileOpener(blockingCalls);
  return (file) => {
    const place = places.find(
      ({ location, open }) => open && file.address.startsWith(`${location}/`),
    );
    if (place) return place.open!(file).map((opened) => unpack(file, opened));
    if (!isUrl(file.address)) return openLocal(file);
    const reason = `A worker cannot reach ${quote(file.address)}. Add its bucket to the "sources" of startWorker.`;
    return errAsync(new LakeError('invalid-source', reason));
  };
}

function work(files: FileStore, options: ClusterWorkerOptions): ClusterWorker {
  const { sources = [], onError = () => {} } = options;
  const names = queueNames(options, files);
  const storage = { files, codec: blockingZlibCodec };
  const source = orRaw(storage, openerOf([files, ...sources]));
  const running = new Map<Interrupt, string>();

  async function process(job: Job<Ticket>): Promise<string> {
    const { release, folder } = job.data;
    if (release !== RELEASE)
      throw new UnrecoverableError(
        `The run has turtlelake ${release}, and a worker ${RELEASE}. Give all the same release.`,
      );
    const interrupt = new Interrupt();
    running.set(interrupt, folder);
    const onProgress = (progress: TaskProgress): void =>
      void job.updateProgress({ ...progress }).catch(() => {});
    const isLast = job.attemptsMade + 1 >= job.opts.attempts!;
    const outcome = await runAttempt(
      folder,
      source,
      { ...storage, clock: nodeClock, interrupt, onProgress },
      isLast,
    );
    running.delete(interrupt);
    if (outcome.isOk()) return outcome.value;
    const { code, retryable } = outcome.error;
    if (code !== 'cancelled') onError(outcome.error);
    // Redis keeps what is thrown, and the error's own message may name a partition or a file.
    const reason =
      code === 'not-found'
        ? `A worker's store, ${quote(files.location)}, lacks the task. Give it the store of the run.`
        : `A worker could not use the store (${code}). Its onError has the cause.`;
    throw retryable ? new Error(reason) : new UnrecoverableError(reason);
  }

  const signals = new QueueEvents(names.signals, redisOptions(options));
  signals.on<QueueEventsListener & { [CANCEL]: (event: { folder: string }) => void }>(
    CANCEL,
    (event: { folder: string }) => {
      for (const [interrupt, folder] of running)
        if (folder.startsWith(`${event.folder}/`)) interrupt.trigger(cancelled());
    },
  );
  const worker = new Worker(names.tasks, process, {
    maxStalledCount: MOST_DEATHS,
    ...options.bullmq,
    ...redisOptions(options),
  });
  signals.on('error', onError);
  worker.on('error', onError);
  const held = new Set<Job | undefined>();
  worker.on('active', (job) => held.add(job));
  worker.on('completed', (job) => held.delete(job));
  worker.on('failed', (job) => held.delete(job));

  async function stop(): Promise<void> {
    await worker.pause(true);
    // BullMQ's own wait for the task in hand never ends if Redis is gone.
    for (
      let idle = 0;
      held.size > 0 && idle < MOST_MILLIS_TO_REPORT;
      idle += MILLIS_BETWEEN_LOOKS
    ) {
      await setTimeout(MILLIS_BETWEEN_LOOKS);
      if (running.size > 0) idle = 0;
    }
    await Promise.all([worker.close(true), hangUp(signals)]);
  }
  let stopping: Promise<void> | undefined;
  return { stop: () => (stopping ??= stop()) };
}

/** Makes this process take tasks, one at a time, from the runs on a store whose executor is `cluster`. */
export function startWorker(
  store: StorePlace,
  options: ClusterWorkerOptions,
): Outcome<ClusterWorker> {
  return checkOptions(workerOptions, options).asyncAndThen((checked) =>
    fileStoreAt(store, blockingCalls).asyncAndThen((files) =>
      attempt(() => work(files, checked), workerFailed),
    ),
  );
}
