import { err, ok, type Result } from 'neverthrow';
import { LakeError } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import type { DataStore } from '../lake/data-store.js';
import type { Timer } from '../ports/scheduling.js';
import { type Attempt, type Decision, nextSlot, renewalOf, takeable } from './decision.js';
import type { JobBook } from './job-book.js';
import type { SchedulerOptions } from './options.js';
import { RunningJob } from './running-job.js';
import { ownedSlot } from './state.js';

const WAIT_AFTER_A_STORE_FAILURE = 5000;
/** The wall clock can be set, or the machine suspended, during a sleep. */
const DEFAULT_RECHECK_MILLIS = 60_000;

/** The loop of one process. It has one timer, for whatever is due first. */
export class Dispatcher {
  readonly ended: Promise<Result<void, LakeError>>;
  private readonly running = new Set<RunningJob>();
  private readonly leaseMillis: number;
  private readonly mostJobs: number;
  private readonly stopping = new AbortController();
  private alarm = new AbortController();
  private rechecking: Promise<unknown> | undefined;
  private recheckAt: number;
  private abortedBy: LakeError | undefined;
  private cancels = false;
  private idlers: (() => void)[] = [];

  constructor(
    private readonly book: JobBook,
    private readonly store: DataStore,
    private readonly options: SchedulerOptions,
    private readonly clock: Timer,
  ) {
    this.leaseMillis = options.leaseMillis ?? 30_000;
    this.mostJobs = options.maxConcurrentJobs ?? 4;
    this.recheckAt = this.nextRecheck();
    this.ended = this.loop().finally(() => this.releaseIdlers());
  }

  get isStopping(): boolean {
    return this.stopping.signal.aborted;
  }

  wake(): void {
    this.alarm.abort();
  }

  stop(cancels: boolean): void {
    this.stopping.abort();
    this.cancels ||= cancels;
    if (cancels) for (const job of this.running) job.cancel();
    this.wake();
  }

  /** Settles once nothing is due or running. */
  idle(): Promise<unknown> {
    this.wake();
    return Promise.race([new Promise<void>((resolve) => this.idlers.push(resolve)), this.ended]);
  }

  private nextRecheck(): number {
    return this.clock.now() + (this.options.recheckMillis ?? DEFAULT_RECHECK_MILLIS);
  }

  private releaseIdlers(): void {
    for (const resolve of this.idlers.splice(0)) resolve();
  }

  private async loop(): Promise<Result<void, LakeError>> {
    const { clock, running } = this;
    for (;;) {
      const { signal } = (this.alarm = new AbortController());
      // The clock may have been set back.
      this.recheckAt = Math.min(this.recheckAt, this.nextRecheck());
      if (clock.now() >= this.recheckAt && !this.isStopping) this.recheck();
      const ticked = await this.tick();
      if (ticked.isErr()) this.book.report(ticked.error);
      const isOver = this.isStopping && [...running].every((job) => ticked.isErr() && job.ending);
      if (isOver) {
        await this.rechecking;
        return this.abortedBy ? err(this.abortedBy) : ticked;
      }
      const wait = ticked.isErr()
        ? Math.min(WAIT_AFTER_A_STORE_FAILURE, this.leaseMillis / 6)
        : this.nextWake() - clock.now();
      if (wait <= 0 || signal.aborted) {
        await this.store.ports.clock.pause();
        continue;
      }
      if ([...running].every(({ ending }) => ending) && this.rechecking === undefined)
        this.releaseIdlers();
      await clock.sleep(Math.min(wait, this.nextRecheck() - clock.now()), signal);
    }
  }

  /** A slow database must not hold up the jobs, or their leases. */
  private recheck(): void {
    this.recheckAt = this.nextRecheck();
    this.rechecking ??= this.book
      .recheck(this.stopping.signal)
      .match(
        () => {},
        (error) => this.book.report(error),
      )
      .finally(() => ((this.rechecking = undefined), this.wake()));
  }

  private tick(): Outcome<void> {
    const { running, book } = this;
    let ended: RunningJob[] = [];
    return book
      .decide((decision) => {
        ended = [...running].filter(({ ending }) => ending);
        this.decide(decision, ended);
      })
      .andThen(({ started, lost, abortedBy }) => {
        for (const job of ended) running.delete(job);
        for (const job of running) if (lost.includes(job.attempt)) job.cancel();
        if (abortedBy) {
          this.abortedBy ??= new LakeError(
            'scheduler-aborted',
            `The scheduler has stopped, by the job's policy. ${abortedBy.reason}`,
            { ...abortedBy, cause: abortedBy },
          );
          this.stop(false);
        }
        for (const attempt of started) this.start(attempt);
        return ok();
      });
  }

  private decide(decision: Decision, ended: readonly RunningJob[]): void {
    const { running, leaseMillis } = this;
    const jobs = this.book.jobs.filter(({ key }) => decision.stateOf(key));
    for (const { attempt, ending } of running) {
      if (ending === undefined) decision.renew(attempt, leaseMillis);
      else if (ending.isCancelled) decision.release(attempt);
      else
        decision.finish(
          attempt,
          ending.error,
          jobs.find(({ key }) => key === attempt.planned.key),
        );
    }
    if (this.isStopping) return;
    const isRunning = (attempt: Attempt): boolean => this.isRunning(attempt);
    for (const planned of jobs) decision.giveUp(planned, isRunning);
    if (decision.abortedBy) return;
    for (const planned of jobs) decision.openDue(planned);
    decision.claim(jobs, this.mostJobs - running.size + ended.length, leaseMillis, isRunning);
  }

  private isRunning({ planned, slot }: Pick<Attempt, 'planned' | 'slot'>): boolean {
    return [...this.running].some(
      ({ attempt, ending }) =>
        !ending && attempt.slot === slot && attempt.planned.key === planned.key,
    );
  }

  private start(attempt: Attempt): void {
    const job = new RunningJob(attempt, this.store, this.options, this.clock, this.cancels);
    this.running.add(job);
    void job.ended.then(() => this.wake());
  }

  private nextWake(): number {
    const { book, running } = this;
    let first = Infinity;
    for (const { attempt } of running) {
      const own = ownedSlot(book.stateOf(attempt.planned.key), attempt.slot, book.process);
      if (own) first = Math.min(first, renewalOf(own, this.leaseMillis));
    }
    if (this.isStopping) return first;
    for (const planned of book.jobs) {
      const state = book.stateOf(planned.key);
      if (state === undefined) continue;
      first = Math.min(first, nextSlot(planned, state));
      for (const { slot, until } of running.size < this.mostJobs ? takeable(planned, state) : [])
        if (!this.isRunning({ planned, slot })) first = Math.min(first, until);
    }
    return Math.min(first, this.recheckAt);
  }
}
