import { ResultAsync } from 'neverthrow';
import type { LakeError } from '../base/errors.js';
import { attempt, type Outcome } from '../base/results.js';
import type { CronJob } from '../cron/job.js';
import type { Timer } from '../ports/scheduling.js';
import type { DataStore } from '../store/data-store.js';
import { oneAtATime } from '../work/one-at-a-time.js';
import { CronSources } from './cron-sources.js';
import { Decision } from './decision.js';
import { Journal } from './journal.js';
import type { SchedulerOptions } from './options.js';
import { jobOfSchedule, PlannedJob, SCHEDULES } from './planned-job.js';
import type { JobState, NamedSchedule, SchedulerEvent } from './state.js';

export type Listener = (event: SchedulerEvent) => unknown;

/** The jobs that this process knows, with the state that all share. */
export class JobBook {
  readonly process = crypto.randomUUID().slice(0, 8);
  readonly listeners = new Set<Listener>();
  readonly journal: Journal;
  private readonly sources: CronSources;
  private readonly schedules = new WeakMap<NamedSchedule, PlannedJob>();
  private defined: readonly PlannedJob[] = [];
  /** The sources whose jobs the journal has yet to take in. */
  private readonly unregistered = new Set<string>();

  constructor(
    store: DataStore,
    options: SchedulerOptions,
    jobs: readonly CronJob[],
    private readonly clock: Timer,
  ) {
    this.journal = new Journal(
      store.ports,
      `Scheduler/${options.name ?? 'default'}`,
      options.historySize ?? 1000,
    );
    this.sources = new CronSources(options, jobs);
  }

  get jobs(): PlannedJob[] {
    const all = [...this.defined];
    for (const { schedule } of this.journal.states.values())
      if (schedule) all.push(this.plan(schedule));
    return all;
  }

  plan(schedule: NamedSchedule): PlannedJob {
    if (!this.schedules.has(schedule))
      this.schedules.set(schedule, new PlannedJob(jobOfSchedule(schedule), SCHEDULES));
    return this.schedules.get(schedule)!;
  }

  stateOf(key: string): JobState | undefined {
    return this.journal.states.get(key);
  }

  /** Commits what `work` decides, and then tells the listeners. `work` may be called again. */
  decide(work: (decision: Decision) => void): Outcome<Decision> {
    return this.journal
      .transact(() => {
        const decision = new Decision(this.journal.states, this.process, this.clock.now());
        work(decision);
        return decision;
      })
      .andTee(({ events }) => this.tell(events));
  }

  /** Reads the cron graphs again. The state of a graph that is absent or empty is kept for its return. */
  recheck(signal?: AbortSignal): Outcome<void> {
    const { sources, unregistered } = this;
    return oneAtATime(sources, () =>
      ResultAsync.fromSafePromise(sources.recheck(signal)).andThen(({ changed, problems }) => {
        const jobs = new Map(sources.jobs.map((planned) => [planned.key, planned]));
        for (const source of changed) unregistered.add(source);
        return this.decide((decision) => {
          for (const { graph, error } of problems) decision.note('error', { graph }, error);
          for (const [key, { source }] of this.journal.states)
            if (unregistered.has(source) && !jobs.has(key)) decision.changes.set(key, null);
          for (const planned of jobs.values())
            if (unregistered.has(planned.source) || !decision.stateOf(planned.key))
              decision.register(planned);
        }).map(() => {
          unregistered.clear();
          this.defined = [...jobs.values()];
        });
      }),
    );
  }

  /** For a failure of the store, which the history cannot hold. */
  report(error: LakeError): void {
    const unstored = new Decision(new Map(), this.process, this.clock.now());
    unstored.note('error', {}, error);
    this.tell(unstored.events);
  }

  /** What a listener throws is no reason to stop the jobs. */
  private tell(events: readonly SchedulerEvent[]): void {
    for (const event of events)
      for (const listener of this.listeners) void attempt(() => listener(event));
  }
}
