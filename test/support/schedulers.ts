import { onTestFinished } from 'vitest';
import { Scheduler } from '../../src/index.js';
import { value } from './helpers.js';
import { memoryStore } from './pipelines.js';

export const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];

/** Time passes only when it is told to. */
export class ManualClock {
  timers = new Set();

  constructor(start = '2027-01-04T00:30:00Z') {
    this.time = Date.parse(start);
  }

  now = () => this.time;

  sleep = (millis, signal) =>
    new Promise((resolve) => {
      if (signal?.aborted) return resolve();
      const timer = { at: this.time + millis, ring: () => (this.timers.delete(timer), resolve()) };
      this.timers.add(timer);
      signal?.addEventListener('abort', timer.ring);
    });

  jump(millis) {
    this.time += millis;
    for (const timer of this.timers) if (timer.at <= this.time) timer.ring();
  }

  /** Goes from timer to timer, and waits for `settle` at each. */
  async pass(millis, settle) {
    const end = this.time + millis;
    for (await settle(); this.time < end; await settle())
      this.jump(Math.min(end, ...Array.from(this.timers, ({ at }) => at)) - this.time);
  }
}

export const hourly = (more) => ({ name: 'job', schedule: 'PT1H', statement: 'DO', ...more });

/** A started scheduler. `slots` has the time of day of each slot that the statement DO was given. */
export async function started({ store, clock = new ManualClock(), work, ...options } = {}) {
  store ??= await memoryStore();
  const [events, slots] = [[], []];
  const DO = (rest, context) => (
    slots.push(context.slot.toISOString().slice(11, 16)),
    work?.(context, rest)
  );
  const scheduler = value(
    Scheduler.create(store, { clock, recheckMillis: 86_400_000, handlers: { DO }, ...options }),
  );
  scheduler.on((event) => events.push(event));
  onTestFinished(() => scheduler.stop({ cancel: true }));
  value(await scheduler.start());
  const pass = (millis) => clock.pass(millis, () => scheduler.idle());
  return {
    store,
    clock,
    scheduler,
    events,
    slots,
    pass,
    kinds: () => events.map(({ kind }) => kind),
  };
}
