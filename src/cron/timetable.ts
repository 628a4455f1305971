import { MILLIS_PER_DAY } from '../base/calendar.js';
import { TimeZone } from '../base/time-zone.js';
import { type CronExpression, parseCron } from './cron-expression.js';
import { type Duration, meanMillis, parseDuration } from './duration.js';
import type { CronJob } from './job.js';
import {
  addDuration,
  instantFor,
  instantsAt,
  offsetAt,
  offsetsCloseTo,
  offsetsNear,
  onCalendar,
} from './wall-clock.js';

/** Gives the first fire time after an instant. For a delay, that instant is the end of the previous run. */
export type Timetable = (after: number) => number;

/** A Monday and the first of a year, so that weeks and months start where people expect. */
const DEFAULT_BASE_TIME = '2001-01-01T00:00:00';
/** Months differ from their mean, and offsets from each other, by less than this. */
const MOST_DEVIATION = 5 * MILLIS_PER_DAY;

interface Base {
  readonly instant: number;
  readonly wallClock: number;
}

function baseOf(text: string, zone: TimeZone): Base {
  const time = Date.parse(text.endsWith('Z') ? text : `${text}Z`);
  return text.endsWith('Z')
    ? { instant: time, wallClock: time + offsetAt(zone, time) }
    : { instant: instantFor(zone, time) ?? time - offsetAt(zone, time), wallClock: time };
}

/** Each time is counted from the base, never from the one before, so nothing drifts. */
function fixedRate(zone: TimeZone, base: Base, rate: Duration): Timetable {
  if (rate.months + rate.days === 0)
    return (after) =>
      base.instant +
      Math.max(0, Math.floor((after - base.instant) / rate.millis) + 1) * rate.millis;
  return (after) => {
    const margin = rate.months > 0 ? MOST_DEVIATION : MILLIS_PER_DAY;
    for (
      let times = Math.max(0, Math.floor((after - base.instant - margin) / meanMillis(rate)));
      ;
      times++
    ) {
      const instant =
        times === 0 ? base.instant : instantFor(zone, onCalendar(base.wallClock, rate, times));
      if (instant !== undefined && instant + times * rate.millis > after)
        return instant + times * rate.millis;
    }
  };
}

/** An expression for every hour follows elapsed time. One for certain hours runs once for each of its times. */
function byExpression(zone: TimeZone, expression: CronExpression): Timetable {
  return (after) => {
    let first = Infinity;
    // Around a clock change, a later wall-clock time can be an earlier instant.
    for (let wallClock = after + offsetsCloseTo(zone, after)[0]; ;) {
      wallClock = expression.next(wallClock);
      const [least, most] = offsetsCloseTo(zone, wallClock - offsetsNear(zone, wallClock)[0]);
      if (wallClock - most >= first) return first;
      const instants = expression.isHourly
        ? instantsAt(zone, wallClock)
        : [instantFor(zone, wallClock) ?? -Infinity];
      first = Math.min(first, ...instants.filter((instant) => instant > after));
      if (least === most && first < Infinity) return first;
    }
  };
}

/** Takes a job that has been checked. */
export function timetableOf({
  schedule,
  delay,
  cron,
  baseTime,
  timeZone = 'UTC',
}: CronJob): Timetable {
  const zone = TimeZone.named(timeZone);
  if (schedule !== undefined)
    return fixedRate(
      zone,
      baseOf(baseTime ?? DEFAULT_BASE_TIME, zone),
      parseDuration(schedule) as Duration,
    );
  const earliest = baseTime === undefined ? -Infinity : baseOf(baseTime, zone).instant;
  if (delay !== undefined) {
    const wait = parseDuration(delay) as Duration;
    return (after) => (earliest > after ? earliest : addDuration(zone, after, wait));
  }
  const next = byExpression(zone, parseCron(cron!) as CronExpression);
  return (after) => next(Math.max(after, earliest - 1));
}

/** The last fire time up to `now`, given one that is. It halves the span, however many there are. */
export function lastUpTo(timetable: Timetable, known: number, now: number): number {
  let last = known;
  for (let end = now; timetable(last) <= now;) {
    const middle = Math.floor((last + end) / 2);
    const next = timetable(middle);
    if (next <= now) last = next;
    else end = middle;
  }
  return last;
}
