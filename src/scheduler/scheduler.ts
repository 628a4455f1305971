import { errAsync, ok, okAsync, Result, ResultAsync } from 'neverthrow';
import * as v from 'valibot';
import { checkKind } from '../base/arguments.js';
import { fail, type LakeError, quote, quoteAll } from '../base/errors.js';
import { checkOptions, flag, optionsOf, wholeNumber } from '../base/options.js';
import type { Outcome } from '../base/results.js';
import { suggest } from '../base/suggest.js';
import { checkJobs } from '../cron/cron-graph-parser.js';
import type { CronJob } from '../cron/job.js';
import type { DataStore } from '../lake/data-store.js';
import type { Timer } from '../ports/scheduling.js';
import { oneAtATime } from '../work/one-at-a-time.js';
import { realTimer } from '../work/timer.js';
import { type Decision, nextSlot } from './decision.js';
import { Dispatcher } from './dispatcher.js';
import { JobBook, type Listener } from './job-book.js';
import { schedulerOptions, type SchedulerOptions } from './options.js';
import { jobOfSchedule, keyOf, type PlannedJob, SCHEDULES } from './planned-job.js';
import { findPipeline } from './run-statement.js';
import { isHeld, isoOf, type JobState, type NamedSchedule, type SchedulerEvent } from './state.js';
import { type JobStatus, queryTables } from './system-tables.js';

/** A job's name or, if several graphs have that, both. */
export type JobRef = string | { readonly graph: string; readonly name: string };

export interface HistoryOptions {
  readonly job?: string;
  readonly limit?: number;
}

const historyOptions = optionsOf<HistoryOptions>({
  job: v.optional(v.string()),
  limit: v.optional(wholeNumber(0)),
});
const stopOptions = optionsOf<{ cancel?: boolean }>({ cancel: flag });
const withPipelines = v.looseObject({
  pipelines: v.pipe(v.array(v.string()), v.nonEmpty('must name a pipeline.')),
});

function statusOf(planned: PlannedJob, state: JobState): JobStatus {
  const { open, isPaused, disabledAs } = state;
  const next = Math.min(
    nextSlot(planned, state),
    ...open.flatMap(({ owner, until }) => (owner ? [] : until)),
  );
  const held = isPaused ? 'paused' : disabledAs === undefined ? 'waiting' : 'disabled';
  const status = open.some(({ owner }) => owner)
    ? 'running'
    : open.some(({ attempt }) => attempt > 1)
      ? 'retrying'
      : held;
  return {
    ...planned.job,
    graph: planned.graph,
    status,
    ...(next < Infinity && { nextRun: isoOf(next) }),
  };
}

/** A job has no state until a scheduler that has it starts, or it is edited. */
function known(decision: Decision, planned: PlannedJob): JobState {
  if (decision.stateOf(planned.key) === undefined) decision.register(planned);
  return decision.stateOf(planned.key)!;
}

/** Runs the jobs of cron graphs and named schedules. Any number of processes may share its store. */
export class Scheduler {
  private readonly book: JobBook;
  private readonly clock: Timer;
  private dispatcher: Dispatcher | undefined;
  /** Lets a stop end the starts that were called before it. */
  private starting = new AbortController();

  private constructor(
    private readonly store: DataStore,
    private readonly options: SchedulerOptions,
    jobs: readonly CronJob[],
  ) {
    this.clock = options.clock ?? realTimer;
    this.book = new JobBook(store, options, jobs, this.clock);
  }

  static create(store: DataStore, options: SchedulerOptions = {}): Result<Scheduler, LakeError> {
    return checkKind(store, 'beginRun', 'a DataStore')
      .andThen(() => checkOptions(schedulerOptions, options))
      .andThen((checked) =>
        checkJobs(checked.jobs ?? []).map((jobs) => new Scheduler(store, checked, jobs)),
      );
  }

  /** Loads the jobs, and runs them from now on. A cron graph that is absent or broken does not fail it. */
  start(): Outcome<void> {
    const { book } = this;
    const atStartup = (decision: Decision): void => {
      for (const planned of book.jobs.filter(({ job }) => job.runAfterStartup)) {
        decision.openDue(planned);
        const state = decision.stateOf(planned.key)!;
        if (state.open.length === 0 && !isHeld(state)) decision.trigger(planned);
      }
    };
    const { signal } = this.starting;
    const begin = (): Outcome<void> =>
      book
        .recheck(signal)
        .andThen(() =>
          signal.aborted
            ? ok()
            : book
                .decide(atStartup)
                .map(
                  () =>
                    void (this.dispatcher = new Dispatcher(
                      book,
                      this.store,
                      this.options,
                      this.clock,
                    )),
                ),
        );
    return oneAtATime(this, () =>
      this.isAtWork
        ? okAsync()
        : ResultAsync.fromSafePromise(Promise.resolve(this.dispatcher?.ended)).andThen(begin),
    );
  }

  /** Starts no more jobs, and waits for those that run. With `cancel`, they are aborted, and their slots stay open. */
  stop(options: { readonly cancel?: boolean } = {}): Outcome<void> {
    return checkOptions(stopOptions, options)
      .asyncAndThen(({ cancel = false }) => {
        const halt = (): Outcome<void> => okAsync(this.dispatcher?.stop(cancel));
        this.starting.abort();
        this.starting = new AbortController();
        // Once now, and once after any start that is under way.
        void halt();
        return oneAtATime(this, () => halt().map(() => this.dispatcher));
      })
      .andThen((dispatcher) => (dispatcher ? new ResultAsync(dispatcher.ended) : ok()))
      .orElse((error) => (error.code === 'scheduler-aborted' ? ok() : errAsync(error)));
  }

  /** Settles when it has stopped, with the error `scheduler-aborted` if a job's policy stopped it. */
  stopped(): Outcome<void> {
    return oneAtATime(this, () => okAsync()).andThen(() =>
      this.dispatcher ? new ResultAsync(this.dispatcher.ended) : ok(),
    );
  }

  /** Settles once nothing is due or running in this process. */
  async idle(): Promise<void> {
    await this.dispatcher?.idle();
  }

  /** Tells of this process's events, once the history has them. It gives a function that ends that. */
  on(listener: Listener): () => void {
    this.book.listeners.add(listener);
    return () => void this.book.listeners.delete(listener);
  }

  /** Reads the cron graphs now. */
  recheck(): Outcome<void> {
    return this.book.recheck().map(() => this.dispatcher?.wake());
  }

  jobs(): Outcome<JobStatus[]> {
    const { book } = this;
    return this.current().map(() => {
      const draft = book.draft();
      return book.jobs.map((planned) => statusOf(planned, known(draft, planned)));
    });
  }

  /** The events of all processes, newest first. */
  history(options: HistoryOptions = {}): Outcome<SchedulerEvent[]> {
    const { journal } = this.book;
    return checkOptions(historyOptions, options).asyncAndThen(({ job, limit }) =>
      journal.refresh().map(() =>
        journal.events
          .filter((event) => job === undefined || event.job === job)
          .reverse()
          .slice(0, limit),
      ),
    );
  }

  /** Answers `SELECT * WHERE { table 'sth_cron_events' } LIMIT 100` and its like. */
  query(query: string): Outcome<Record<string, unknown>[]> {
    return this.jobs().andThen((jobs) =>
      this.history().andThen((events) => queryTables(query, { jobs, events })),
    );
  }

  /** No more of its slots open, in any process. One that is open goes on. */
  pause(job: JobRef): Outcome<void> {
    return this.edit(job, (decision, planned) => decision.update(planned, { isPaused: true }));
  }

  /** Also enables a job that its policy disabled. The slots since then are not owed. */
  resume(job: JobRef): Outcome<void> {
    return this.edit(job, (decision, planned) => {
      const state = decision.stateOf(planned.key)!;
      if (isHeld(state))
        decision.update(planned, {
          isPaused: undefined,
          disabledAs: undefined,
          cursor: Math.max(state.cursor, decision.now),
        });
    });
  }

  /** Runs it as soon as may be, even if it is paused. It settles before the run. */
  trigger(job: JobRef): Outcome<void> {
    return this.edit(job, (decision, planned) => decision.trigger(planned));
  }

  /** Creates a named schedule, or replaces the one of that name. It is a job in the graph `schedules`. */
  saveSchedule(given: NamedSchedule): Outcome<void> {
    return checkOptions(withPipelines, given)
      .andThen(({ pipelines }) =>
        Result.combine(pipelines.map((name) => findPipeline(name, this.options))),
      )
      .andThen(() => checkJobs([jobOfSchedule(given)]))
      .asyncAndThen(([job]) => {
        const schedule = JSON.parse(
          JSON.stringify({
            ...job,
            graph: undefined,
            statement: undefined,
            pipelines: given.pipelines,
          }),
        ) as NamedSchedule;
        const planned = this.book.plan(schedule);
        return this.change((decision) => {
          decision.register(planned);
          decision.update(planned, { schedule });
        });
      });
  }

  removeSchedule(name: string): Outcome<void> {
    return this.edit({ graph: SCHEDULES, name }, (decision, { key }) =>
      decision.changes.set(key, null),
    );
  }

  /** Each has the `pipelines` that share it. */
  schedules(): Outcome<NamedSchedule[]> {
    const { journal } = this.book;
    return journal
      .refresh()
      .map(() => [...journal.states.values()].flatMap(({ schedule }) => schedule ?? []));
  }

  private get isAtWork(): boolean {
    return this.dispatcher?.isStopping === false;
  }

  /** A scheduler that is not running has to read its graphs for each call. */
  private current(): Outcome<void> {
    return this.isAtWork ? this.book.journal.refresh() : this.book.read();
  }

  private change(work: (decision: Decision) => void): Outcome<void> {
    return this.book.decide(work).map(() => this.dispatcher?.wake());
  }

  private edit(
    ref: JobRef,
    work: (decision: Decision, planned: PlannedJob) => unknown,
  ): Outcome<void> {
    return this.current()
      .andThen(() => this.find(ref))
      .andThen((planned) =>
        this.change((decision) => {
          // A named schedule may have been removed meanwhile.
          if (planned.source === SCHEDULES && !decision.stateOf(planned.key)) return;
          known(decision, planned);
          work(decision, planned);
        }),
      );
  }

  private find(ref: JobRef): Result<PlannedJob, LakeError> {
    const { jobs } = this.book;
    const name = String(typeof ref === 'string' ? ref : ref?.name);
    const found = jobs.filter(({ key, job }) =>
      typeof ref === 'string' ? job.name === name : key === keyOf(ref?.graph, name),
    );
    if (found.length > 1)
      return fail(
        'invalid-options',
        `The graphs ${quoteAll(found.map(({ graph }) => graph))} each have a job ${quote(name)}. Pass { graph, name }.`,
      );
    return found[0]
      ? ok(found[0])
      : fail(
          'not-found',
          `There is no job ${quote(name)}. ${suggest(
            name,
            jobs.map(({ job }) => job.name),
          )}`,
        );
  }
}
