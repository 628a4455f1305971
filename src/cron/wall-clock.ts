import { MILLIS_PER_DAY } from '../base/calendar.js';
import type { TimeZone } from '../base/time-zone.js';
import type { Duration } from './duration.js';

// A wall-clock time is a count of milliseconds, as if its zone were UTC.

export function dayOf(wallClock: number): number {
  return Math.floor(wallClock / MILLIS_PER_DAY);
}

export function offsetAt(zone: TimeZone, instant: number): number {
  return 1000 * (zone.steadyOffset(dayOf(instant)) ?? zone.offsetAt(Math.floor(instant / 1000)));
}

/** The least and the greatest offset within a day or so. */
export function offsetsNear(zone: TimeZone, time: number): [number, number] {
  const [before, after] = zone.offsetsAround(time / 1000);
  return [Math.min(before, after) * 1000, Math.max(before, after) * 1000];
}

/** The same within a few hours of an instant. */
export function offsetsCloseTo(zone: TimeZone, instant: number): [number, number] {
  const [least, most] = offsetsNear(zone, instant);
  const reach = 2 * (most - least);
  const offset = reach === 0 ? least : offsetAt(zone, instant - reach);
  return reach === 0 || offset === offsetAt(zone, instant + reach)
    ? [offset, offset]
    : [least, most];
}

/** The instants at which the clocks show this time, in order: none in a gap, and two if it repeats. */
export function instantsAt(zone: TimeZone, wallClock: number): number[] {
  const [least, most] = offsetsNear(zone, wallClock);
  if (least === most) return [wallClock - least];
  return [wallClock - most, wallClock - least].filter(
    (instant) => instant + offsetAt(zone, instant) === wallClock,
  );
}

/**
 * The one instant that stands for a time: the first if it repeats, and if it is skipped, as much later as the
 * gap is long, or as much earlier if that keeps its day. Undefined if the whole day is skipped.
 */
export function instantFor(zone: TimeZone, wallClock: number): number | undefined {
  const [least, most] = offsetsNear(zone, wallClock);
  return (
    instantsAt(zone, wallClock)[0] ??
    [wallClock - least, wallClock - most].find(
      (instant) => dayOf(instant + offsetAt(zone, instant)) === dayOf(wallClock),
    )
  );
}

/** A day that a short month lacks becomes its last. */
export function onCalendar(wallClock: number, { months, days }: Duration, times: number): number {
  const date = new Date(wallClock);
  const day = date.getUTCDate();
  date.setUTCMonth(date.getUTCMonth() + months * times + 1, 0);
  date.setUTCDate(Math.min(day, date.getUTCDate()) + days * times);
  return date.getTime();
}

export function addDuration(zone: TimeZone, instant: number, duration: Duration): number {
  if (duration.months + duration.days === 0) return instant + duration.millis;
  const wallClock = onCalendar(instant + offsetAt(zone, instant), duration, 1);
  return (instantFor(zone, wallClock) ?? wallClock - offsetAt(zone, instant)) + duration.millis;
}
