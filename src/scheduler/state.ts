import type { ErrorCode } from '../base/errors.js';
import type { CronJob } from '../cron/job.js';

// What all processes on a store agree on. It is plain JSON, and times are milliseconds since 1970.

/** A slot that has come, and has not yet succeeded or spent its retries. */
export interface OpenSlot {
  readonly slot: number;
  /** From 1. */
  readonly attempt: number;
  /** The process that is running it. */
  readonly owner?: string;
  /** When any process may take it: the time of a retry, or the end of its owner's lease. */
  readonly until: number;
  /** How often it was taken from a process whose lease had run out. */
  readonly takeOvers?: number;
}

export interface NamedSchedule extends Omit<CronJob, 'graph' | 'statement'> {
  /** By their names in the scheduler's `pipelines`. */
  readonly pipelines: readonly string[];
}

export interface JobState {
  /** The cron graph or file that defined it. */
  readonly source: string;
  /** Tells when an edit has moved its times. */
  readonly timing: string;
  /** Slots up to here have been dealt with. For a delay, the end of the last run. */
  readonly cursor: number;
  readonly open: readonly OpenSlot[];
  readonly isPaused?: boolean;
  /** The job as it was when its policy disabled it. An edit enables it again. */
  readonly disabledAs?: string;
  readonly schedule?: NamedSchedule;
}

export interface SchedulerEvent {
  /** `retry` says that a failure will be followed by another attempt. `error` is about a cron graph or the store. */
  readonly kind:
    'start' | 'success' | 'failure' | 'retry' | 'skip' | 'cancel' | 'disable' | 'abort' | 'error';
  /** As are the other times, ISO in UTC. */
  readonly time: string;
  readonly process: string;
  readonly graph?: string;
  readonly job?: string;
  readonly slot?: string;
  readonly attempt?: number;
  readonly code?: ErrorCode;
  readonly message?: string;
}

/** Null removes a job's state. */
export type StateChanges = Map<string, JobState | null>;

/** Whether a pause or its policy keeps a job's slots from opening. */
export function isHeld({ isPaused, disabledAs }: JobState): boolean {
  return isPaused === true || disabledAs !== undefined;
}

export function ownedSlot(
  state: JobState | undefined,
  slot: number,
  process: string,
): OpenSlot | undefined {
  return state?.open.find((one) => one.slot === slot && one.owner === process);
}

export function isoOf(time: number): string {
  return new Date(time).toISOString();
}
