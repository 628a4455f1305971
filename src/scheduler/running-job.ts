import { okAsync } from 'neverthrow';
import { LakeError } from '../base/errors.js';
import { contained } from '../base/results.js';
import type { DataStore } from '../lake/data-store.js';
import type { Timer } from '../ports/scheduling.js';
import { Interrupt } from '../work/interrupt.js';
import type { Attempt } from './decision.js';
import type { SchedulerOptions } from './options.js';
import { runStatement } from './run-statement.js';
import { isoOf } from './state.js';

/** One attempt in this process, from its start until the journal has its end. */
export class RunningJob {
  ending: { readonly error?: LakeError; readonly isCancelled: boolean } | undefined;
  readonly ended: Promise<void>;
  private readonly controller = new AbortController();

  constructor(
    readonly attempt: Attempt,
    store: DataStore,
    options: SchedulerOptions,
    private readonly clock: Timer,
    /** A stop may have come while its slot was being claimed. */
    private isCancelled: boolean,
  ) {
    const { planned, slot } = attempt;
    const { graph, job } = planned;
    const { signal } = this.controller;
    const runId = JSON.stringify([graph, job.name, isoOf(slot)]);
    const context = {
      graph,
      job: job.name,
      slot: new Date(slot),
      attempt: attempt.attempt,
      runId,
      signal,
    };
    const [deadline, done] = [new Interrupt(), new AbortController()];
    if (job.timeout !== undefined) void this.watch(job.timeout, deadline, done.signal);
    this.ended = deadline
      .race(
        contained(() =>
          isCancelled ? okAsync() : runStatement(job.statement, { store, options, context }),
        ),
      )
      .match(
        () => undefined,
        (error) => error,
      )
      .then((error) => {
        done.abort();
        // A statement that was cancelled may have stopped halfway, and yet not have failed.
        this.ending = { error, isCancelled: this.isCancelled };
      });
  }

  cancel(): void {
    this.isCancelled = true;
    this.controller.abort();
  }

  /** A statement that ignores its signal is not waited for. */
  private async watch(timeout: string, deadline: Interrupt, done: AbortSignal): Promise<void> {
    const { clock } = this;
    const end = this.attempt.planned.later(clock.now(), timeout);
    while (!done.aborted && clock.now() < end) await clock.sleep(end - clock.now(), done);
    if (done.aborted) return;
    const error = new LakeError('timed-out', `It took longer than its time-out, ${timeout}.`);
    deadline.trigger(error);
    this.controller.abort(error);
  }
}
