import { setTimeout } from 'node:timers/promises';
import { type Job, type JobsOptions, Queue, QueueEvents, QueueEventsProducer } from 'bullmq';
import { LakeError, messageOf, quote } from '../../base/errors.js';
import type { TaskProgress } from '../../ports/executor.js';
import type { FileStore } from '../../ports/file-store.js';
import {
  CANCEL,
  hangUp,
  queueNames,
  type QueueOptions,
  redisOptions,
  RELEASE,
  type Ticket,
} from './queue.js';

/** The jobs of a coordinator that was killed leave Redis after a day. */
const A_DAY = { age: 86_400 };
const JOB_OPTIONS: JobsOptions = {
  attempts: 3,
  backoff: { type: 'exponential', delay: 1000 },
  removeOnComplete: A_DAY,
  removeOnFail: A_DAY,
};
/** Redis keeps only the newest events, so a job's state is also looked up this often. */
const MILLIS_BETWEEN_LOOKS = 5000;
const MILLIS_BETWEEN_CANCELS = 50;
/** A worker that died never answers a cancel. */
const MOST_MILLIS_TO_CANCEL = 5000;

export function workerFailed(cause: unknown): LakeError {
  const reason = `A task failed on the cluster: ${messageOf(cause)}`;
  return new LakeError('worker-failed', reason, { cause, retryable: true });
}

/** A coordinator's end of the queue, for the time of one run. Its calls reject as BullMQ's do. */
export class TaskQueue {
  private readonly queue: Queue<Ticket, string>;
  private readonly events: QueueEvents;
  private readonly names: ReturnType<typeof queueNames>;
  private signals: QueueEventsProducer | undefined;
  /** By id, the jobs that may still be in Redis. */
  private readonly listeners = new Map<string, (progress: TaskProgress) => void>();
  private lastError: unknown;
  private isAnswering = false;
  private isClosing = false;

  constructor(
    private readonly options: QueueOptions,
    files: FileStore,
  ) {
    this.names = queueNames(options, files);
    this.queue = new Queue(this.names.tasks, redisOptions(options));
    this.events = new QueueEvents(this.names.tasks, redisOptions(options));
    // Each job that is waited for listens to the queue.
    this.queue.setMaxListeners(0);
    this.queue.on('error', (error) => (this.lastError = error));
    this.events.on('error', (error) => (this.lastError = error));
    this.events.on('progress', ({ jobId, data }) =>
      this.listeners.get(jobId)?.(data as TaskProgress),
    );
  }

  async add(folder: string, onProgress: (progress: TaskProgress) => void): Promise<Job> {
    const jobId = crypto.randomUUID();
    this.listeners.set(jobId, onProgress);
    await this.events.waitUntilReady();
    return this.queue.add('task', { release: RELEASE, folder }, { ...JOB_OPTIONS, jobId });
  }

  /** The name of the attempt that finished the job. */
  async resultOf(job: Job): Promise<string> {
    for (;;) {
      try {
        const attempt = (await job.waitUntilFinished(this.events, MILLIS_BETWEEN_LOOKS)) as string;
        await job.remove();
        this.listeners.delete(job.id!);
        return attempt;
      } catch (thrown) {
        const state = this.isClosing ? 'failed' : await job.getState();
        if (state === 'unknown')
          throw new Error('Redis has lost it, as in a restart. Run again.', { cause: thrown });
        if (state === 'failed') throw thrown;
      }
    }
  }

  /** It never settles while Redis is out of reach. A server that does not list its clients is taken to have workers. */
  async hasWorkers(): Promise<boolean> {
    this.isAnswering = false;
    await this.queue.waitUntilReady();
    const count = await this.queue.getWorkersCount().catch((thrown: unknown) => {
      if ((thrown as Error).name !== 'ReplyError') throw thrown;
      return 1;
    });
    this.isAnswering = true;
    return count > 0;
  }

  deserted(seconds: number): LakeError {
    const cause = this.isAnswering ? undefined : this.lastError;
    const said = cause ? `: ${messageOf(cause) || String((cause as { code?: string }).code)}` : '.';
    const advice = this.isAnswering
      ? 'Call startWorker with the same Redis, and the same store or queue.'
      : `Redis does not answer${said}`;
    const reason = `No worker has listened to the queue ${quote(this.names.tasks)} for ${seconds} seconds. ${advice}`;
    return new LakeError('worker-failed', reason, { cause, retryable: true });
  }

  /** Takes the jobs that are left out of Redis, and has the workers end those that run. */
  async close(folder: string): Promise<void> {
    const patience = new AbortController();
    const late = setTimeout(MOST_MILLIS_TO_CANCEL, 'late', patience).catch(() => {});
    this.isClosing = true;
    await Promise.race([late, this.withdraw(folder, patience.signal).catch(() => {})]);
    patience.abort();
    await Promise.all([this.queue, this.events, this.signals].map(hangUp));
  }

  private async withdraw(folder: string, signal: AbortSignal): Promise<void> {
    const { queue, listeners } = this;
    for (;;) {
      // A job that a worker holds cannot be removed.
      for (const id of [...listeners.keys()].reverse())
        if ((await queue.remove(id)) > 0) listeners.delete(id);
      if (listeners.size === 0 || signal.aborted) return;
      this.signals ??= new QueueEventsProducer(this.names.signals, redisOptions(this.options)).on(
        'error',
        () => {},
      );
      await this.signals.publishEvent({ eventName: CANCEL, folder });
      await setTimeout(MILLIS_BETWEEN_CANCELS, undefined, { signal });
    }
  }
}
