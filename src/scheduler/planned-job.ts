import { TimeZone } from '../base/time-zone.js';
import { type Duration, parseDuration } from '../cron/duration.js';
import type { CronJob } from '../cron/job.js';
import { type Timetable, timetableOf } from '../cron/timetable.js';
import { addDuration } from '../cron/wall-clock.js';
import type { NamedSchedule } from './state.js';

/** The graph of the jobs that stand for named schedules. */
export const SCHEDULES = 'schedules';

export function keyOf(graph: string, name: string): string {
  return `${graph} ${name}`;
}

/** A job of a graph, with its times worked out. */
export class PlannedJob {
  readonly graph: string;
  readonly key: string;
  readonly timing: string;
  readonly timetable: Timetable;
  private known: readonly [cursor: number, next: number] | undefined;

  constructor(
    readonly job: CronJob,
    readonly source: string,
  ) {
    this.graph = job.graph ?? source;
    this.key = keyOf(this.graph, job.name);
    this.timing = [job.schedule, job.delay, job.cron, job.baseTime, job.timeZone].join('|');
    this.timetable = timetableOf(job);
  }

  get text(): string {
    return JSON.stringify(Object.entries(this.job).sort());
  }

  get retries(): number {
    return this.job.retryCount ?? Number(this.job.retryInterval !== undefined);
  }

  /** It is asked at every wake, so the answer is kept. */
  nextAfter(cursor: number): number {
    if (this.known?.[0] !== cursor) this.known = [cursor, this.timetable(cursor)];
    return this.known[1];
  }

  later(time: number, duration: string): number {
    return addDuration(
      TimeZone.named(this.job.timeZone ?? 'UTC'),
      time,
      parseDuration(duration) as Duration,
    );
  }
}

export function jobOfSchedule({ pipelines, ...job }: NamedSchedule): CronJob {
  return { ...job, statement: `RUN PIPELINE ${pipelines.map((name) => `<${name}>`).join(' ')}` };
}
