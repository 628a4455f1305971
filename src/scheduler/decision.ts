import { LakeError } from '../base/errors.js';
import { lastUpTo } from '../cron/timetable.js';
import type { Draft } from './journal.js';
import type { PlannedJob } from './planned-job.js';
import {
  isHeld,
  isoOf,
  type JobState,
  type OpenSlot,
  ownedSlot,
  type SchedulerEvent,
  type StateChanges,
} from './state.js';

/** A slot that is noticed later than this was missed. */
const GRACE_MILLIS = 60_000;
const DEFAULT_RETRY_INTERVAL = 'PT1M';
/** With `Allow`, a long outage opens this many slots of one job at a time. */
const MOST_OPEN_SLOTS = 100;
/** A job that kills its process, as by filling the memory, must not do so to one after another for ever. */
const MOST_TAKE_OVERS = 5;

export interface Attempt extends Pick<OpenSlot, 'slot' | 'attempt'> {
  readonly planned: PlannedJob;
}

/** When a job that is idle, or may overlap, has its next slot. */
export function nextSlot(planned: PlannedJob, state: JobState): number {
  const { cursor, open } = state;
  const { overlap = 'Wait', delay } = planned.job;
  const waits = open.length >= (overlap === 'Wait' || delay !== undefined ? 1 : MOST_OPEN_SLOTS);
  return isHeld(state) || waits ? Infinity : planned.nextAfter(cursor);
}

/** All that one process decides at one moment. It changes nothing until the journal takes it. */
export class Decision implements Draft {
  readonly changes: StateChanges = new Map();
  readonly events: SchedulerEvent[] = [];
  readonly started: Attempt[] = [];
  /** Attempts of this process that are no longer its own. */
  readonly lost: Attempt[] = [];
  abortedBy: LakeError | undefined;

  constructor(
    private readonly states: ReadonlyMap<string, JobState>,
    private readonly process: string,
    readonly now: number,
  ) {}

  stateOf(key: string): JobState | undefined {
    return this.changes.has(key) ? (this.changes.get(key) ?? undefined) : this.states.get(key);
  }

  note(
    kind: SchedulerEvent['kind'],
    about: Partial<Attempt> & { graph?: string },
    error?: LakeError,
  ): void {
    const { planned, slot, attempt, graph = planned?.graph } = about;
    const facts = {
      graph,
      job: planned?.job.name,
      slot: slot === undefined ? slot : isoOf(slot),
      attempt,
      code: error?.code,
      message: error?.message,
    };
    const known = Object.entries(facts).filter(([, fact]) => fact !== undefined);
    this.events.push({
      kind,
      time: isoOf(this.now),
      process: this.process,
      ...Object.fromEntries(known),
    });
  }

  update({ key }: PlannedJob, changes: Partial<JobState>): void {
    this.changes.set(key, { ...this.stateOf(key)!, ...changes });
  }

  /** Takes in a job that is new to this process. Slots from before it existed, or before an edit, are not owed. */
  register(planned: PlannedJob): void {
    const { key, source, timing, job } = planned;
    const state = this.stateOf(key);
    const cursor = Math.max(
      job.delay === undefined ? this.now - 1 : this.now,
      state?.cursor ?? -Infinity,
    );
    if (state?.timing !== timing)
      this.changes.set(key, { open: [], ...state, source, timing, cursor });
    if (state?.disabledAs !== undefined && state.disabledAs !== planned.text)
      this.update(planned, { disabledAs: undefined, cursor });
  }

  /** Opens a slot for now, which its timetable does not have. */
  trigger(planned: PlannedJob): void {
    const state = this.stateOf(planned.key)!;
    const { open, cursor } = state;
    // A slot is part of a run's id, so it must differ from all before it, and from the timetable's own.
    const free = Math.max(this.now, cursor + 1, ...open.map((one) => one.slot + 1));
    const slot = planned.timetable(free - 1) === free ? free + 1 : free;
    const due = planned.nextAfter(cursor) <= slot && planned.job.delay === undefined;
    this.update(planned, {
      open: [...open, { slot, attempt: 1, until: this.now }],
      cursor: due && !isHeld(state) ? cursor : slot,
    });
  }

  /** Opens or skips the slots that have come. */
  openDue(planned: PlannedJob): void {
    const { now } = this;
    const { missedRuns = 'Collapse', overlap, delay } = planned.job;
    for (;;) {
      const state = this.stateOf(planned.key)!;
      const next = nextSlot(planned, state);
      if (next > now) return;
      const isSkippedForOverlap = overlap === 'Skip' && state.open.length > 0;
      const takesEach = delay !== undefined || missedRuns === 'CatchUp';
      const slot = takesEach ? next : lastUpTo(planned.timetable, next, now);
      if (isSkippedForOverlap || (missedRuns === 'Skip' && slot < now - GRACE_MILLIS)) {
        this.note('skip', { planned, slot });
        this.update(planned, { cursor: now });
      } else {
        const isOpen = state.open.some((one) => one.slot === slot);
        this.update(planned, {
          cursor: slot,
          open: isOpen ? state.open : [...state.open, { slot, attempt: 1, until: slot }],
        });
      }
    }
  }

  /** Fails the attempts whose processes have died too often. */
  giveUp(planned: PlannedJob, isRunning: (attempt: Attempt) => boolean): void {
    for (const { slot, attempt, owner, until, takeOvers = 0 } of this.stateOf(planned.key)!.open) {
      const lost = { planned, slot, attempt };
      if (!owner || until > this.now || takeOvers < MOST_TAKE_OVERS || isRunning(lost)) continue;
      const reason = `A process has died, or stalled for longer than its lease, ${takeOvers + 1} times while it ran this slot. Check the job's use of memory, and leaseMillis.`;
      this.replace(lost, { owner: this.process, takeOvers: takeOvers + 1 });
      this.finish(lost, new LakeError('job-failed', reason), planned);
    }
  }

  /** Takes as many open slots as there is room for, by priority and then by age. */
  claim(
    jobs: Iterable<PlannedJob>,
    room: number,
    leaseMillis: number,
    isRunning: (attempt: Attempt) => boolean,
  ): void {
    const ready: Attempt[] = [];
    for (const planned of jobs)
      for (const { slot, attempt, until } of takeable(planned, this.stateOf(planned.key)!))
        if (until <= this.now && !isRunning({ planned, slot, attempt }))
          ready.push({ planned, slot, attempt });
    ready.sort(
      (a, b) => (b.planned.job.priority ?? 0) - (a.planned.job.priority ?? 0) || a.slot - b.slot,
    );
    for (const attempt of ready.slice(0, Math.max(0, room))) {
      const { open } = this.stateOf(attempt.planned.key)!;
      const { owner, takeOvers = 0 } = open.find(({ slot }) => slot === attempt.slot)!;
      this.replace(attempt, {
        owner: this.process,
        until: this.now + leaseMillis,
        ...(owner && { takeOvers: takeOvers + 1 }),
      });
      this.note('start', attempt);
      this.started.push(attempt);
    }
  }

  renew(attempt: Attempt, leaseMillis: number): void {
    const own = this.own(attempt);
    // A job that has been removed may finish its run.
    if (own === undefined && this.stateOf(attempt.planned.key)) this.lost.push(attempt);
    else if (own && renewalOf(own, leaseMillis) <= this.now)
      this.replace(attempt, { until: this.now + leaseMillis });
  }

  /** Hands a slot back, for another process or the next start. */
  release(attempt: Attempt): void {
    this.note('cancel', attempt);
    if (this.own(attempt)) this.replace(attempt, { owner: undefined, until: this.now });
  }

  /** `current` is the job as it is defined now, if it still is. */
  finish(attempt: Attempt, error: LakeError | undefined, current: PlannedJob | undefined): void {
    const { planned } = attempt;
    const { job } = planned;
    this.note(error ? 'failure' : 'success', attempt, error);
    if (!this.own(attempt)) return;
    // Slots may have come unnoticed, if the run blocked the event loop.
    if (current?.job.overlap === 'Skip') this.openDue(current);
    if (error && attempt.attempt <= planned.retries) {
      const until = planned.later(this.now, job.retryInterval ?? DEFAULT_RETRY_INTERVAL);
      this.replace(attempt, { attempt: attempt.attempt + 1, owner: undefined, until });
      return this.note('retry', { ...attempt, attempt: attempt.attempt + 1 });
    }
    const { open, cursor } = this.stateOf(planned.key)!;
    this.update(planned, {
      open: open.filter(({ slot }) => slot !== attempt.slot),
      cursor: job.delay === undefined ? cursor : Math.max(cursor, this.now),
    });
    if (error && job.errorPolicy === 'Disable' && current?.text === planned.text) {
      const running = this.stateOf(planned.key)!.open.filter(({ owner }) => owner);
      this.update(planned, { disabledAs: planned.text, open: running });
      this.note('disable', attempt);
    } else if (error && job.errorPolicy === 'AbortDatabase') {
      this.abortedBy ??= error.at({ job: job.name });
      this.note('abort', attempt);
    }
  }

  private own({ planned, slot }: Attempt): OpenSlot | undefined {
    return ownedSlot(this.stateOf(planned.key), slot, this.process);
  }

  private replace({ planned, slot }: Attempt, changes: Partial<OpenSlot>): void {
    const { open } = this.stateOf(planned.key)!;
    this.update(planned, {
      open: open.map((one) => (one.slot === slot ? { ...one, ...changes } : one)),
    });
  }
}

/** Unless a job may overlap, its slots are run in order. */
export function takeable({ job }: PlannedJob, { open }: JobState): readonly OpenSlot[] {
  return job.overlap === 'Allow' || open.length < 2 ? open : open.slice(0, 1);
}

/** A lease is renewed when a third of it has passed. */
export function renewalOf({ until }: OpenSlot, leaseMillis: number): number {
  return until - (leaseMillis * 2) / 3;
}
