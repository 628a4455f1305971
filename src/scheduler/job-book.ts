import { ResultAsync } from 'neverthrow';
import type { LakeError } from '../base/errors.js';
import { attempt, type Outcome } from '../base/results.js';
import type { CronJob } from '../cron/job.js';
import type { DataStore } from '../lake/data-store.js';
import type { Timer } from '../ports/scheduling.js';
import { SCHEDULER } from '../store/layout.js';
import { oneAtATime } from '../work/one-at-a-time.js';
import { CronSources, type News } from './cron-sources.js';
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
  private readonly untold: News['problems'] = [];

  constructor(
    store: DataStore,
    options: SchedulerOptions,
    jobs: readonly CronJob[],
    private readonly clock: Timer,
  ) {
    this.journal = new Journal(
      store.ports,
      `${SCHEDULER}/${options.name ?? 'default'}`,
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
        const decision = this.draft();
        work(decision);
        return decision;
      })
      .andTee(({ events }) => this.tell(events));
  }

  /** Reads the cron graphs and the journal, and changes nothing that other processes see. */
  read(): Outcome<void> {
    return oneAtATime(this.sources, () =>
      this.readSources().map((jobs) => void (this.defined = [...jobs.values()])),
    ).andThen(() => this.journal.refresh());
  }

  /** Makes this process's jobs the journal's. A pause, and the state of a graph that is absent or empty, are kept for a return. */
  recheck(signal?: AbortSignal): Outcome<void> {
    const { unregistered, untold } = this;
    return oneAtATime(this.sources, () =>
      this.readSources(signal).andThen((jobs) =>
        this.decide((decision) => {
          for (const { graph, error } of untold) decision.note('error', { graph }, error);
          for (const [key, { source, isPaused }] of this.journal.states)
            if (unregistered.has(source) && !jobs.has(key) && !isPaused)
              decision.changes.set(key, null);
          for (const planned of jobs.values())
            if (unregistered.has(planned.source) || !decision.stateOf(planned.key))
              decision.register(planned);
        }).map(() => {
          unregistered.clear();
          untold.length = 0;
          this.defined = [...jobs.values()];
        }),
      ),
    );
  }

  draft(): Decision {
    return new Decision(this.journal.states, this.process, this.clock.now());
  }

  /** For a failure of the store, which the history cannot hold. */
  report(error: LakeError): void {
    const unstored = this.draft();
    unstored.note('error', {}, error);
    this.tell(unstored.events);
  }

  private readSources(signal?: AbortSignal): Outcome<Map<string, PlannedJob>> {
    return ResultAsync.fromSafePromise(this.sources.recheck(signal)).map(
      ({ changed, problems }) => {
        for (const source of changed) this.unregistered.add(source);
        this.untold.push(...problems);
        return new Map(this.sources.jobs.map((planned) => [planned.key, planned]));
      },
    );
  }

  /** What a listener throws is no reason to stop the jobs. */
  private tell(events: readonly SchedulerEvent[]): void {
    for (const event of events)
      for (const listener of this.listeners) void attempt(() => listener(event));
  }
}
