import { once } from 'node:events';
import { err, errAsync, okAsync } from 'neverthrow';
import { describe, expect, test } from 'vitest';
import { CronGraphParser, LakeError, MemoryFileStore, Scheduler } from '../../src/index.js';
import { errorOf, value } from '../support/helpers.js';
import {
  APPEND,
  idsIn,
  intercepted,
  ioFailure,
  memoryStore,
  pipelineOn,
} from '../support/pipelines.js';
import { DAY, HOUR, hourly, ManualClock, MINUTE, started } from '../support/schedulers.js';

const until = (check) => expect.poll(check, { interval: 2, timeout: 10_000 });
const untilAborted = ({ signal }) => once(signal, 'abort').then(() => err(new Error('Aborted.')));

/** Work that goes on until it is let go. */
function held() {
  const waiting = [];
  const work = (context) =>
    Promise.race([new Promise((resolve) => waiting.push(resolve)), untilAborted(context)]);
  return { work, waiting, letGo: () => waiting.splice(0).forEach((resolve) => resolve()) };
}

describe('times', () => {
  test('a rate keeps to its slots, and a delay counts from the end, however long a run takes', async () => {
    for (const [timing, expected] of [
      [{}, ['01:00', '02:00', '03:00']],
      [{ schedule: undefined, delay: 'PT1H' }, ['01:30', '02:40']],
    ]) {
      const clock = new ManualClock();
      const { slots, pass } = await started({
        clock,
        jobs: [hourly(timing)],
        work: () => clock.jump(10 * MINUTE),
      });
      await pass(3 * HOUR);
      expect(slots).toEqual(expected);
    }
  });

  test('a delay of 30 days gives one run, on day 30, and a real timer is not set for longer than it holds', async () => {
    const jobs = [hourly({ schedule: undefined, delay: 'P30D' })];
    const { events, pass } = await started({ jobs, recheckMillis: 1e12 });
    await pass(59 * DAY);
    expect(events.map(({ time }) => time)).toEqual([
      '2027-02-03T00:30:00.000Z',
      '2027-02-03T00:30:00.000Z',
    ]);

    let calls = 0;
    const store = await memoryStore(
      {},
      intercepted(new MemoryFileStore(), (_, call) => (calls++, call())),
    );
    const scheduler = value(Scheduler.create(store, { jobs, recheckMillis: 1e12 }));
    await scheduler.start().map(() => scheduler.idle());
    const before = calls;
    await new Promise((resolve) => setTimeout(resolve, 50));
    expect(calls).toBe(before);
    value(await scheduler.stop());
  });

  test.each([
    [undefined, ['04:00']],
    ['Skip', []],
    ['CatchUp', ['02:00', '03:00', '04:00']],
  ])('after a restart, missedRuns %s gives %j', async (missedRuns, expected) => {
    const jobs = [hourly({ missedRuns })];
    const { store, clock, scheduler, pass } = await started({ jobs });
    await pass(HOUR);
    value(await scheduler.stop());
    expect(clock.timers.size).toBe(0);
    clock.jump(3 * HOUR);
    const again = await started({ store, clock, jobs });
    await again.pass(HOUR);
    expect(again.slots).toEqual([...expected, '05:00']);
  });

  test('a clock that is set back repeats no slot, and RunAfterStartup adds one', async () => {
    const { clock, slots, pass } = await started({ jobs: [hourly({ runAfterStartup: true })] });
    await pass(2 * HOUR);
    clock.jump(-2 * HOUR);
    await pass(3 * HOUR);
    expect(slots).toEqual(['00:30', '01:00', '02:00', '03:00']);
  });

  test.each([
    [undefined, ['01:00'], ['01:00', '03:00']],
    ['Skip', ['01:00'], ['01:00']],
    ['Allow', ['01:00', '02:00', '03:00'], ['01:00', '02:00', '03:00']],
  ])('during a long run, overlap %s starts %j', async (overlap, during, after) => {
    const { work, letGo } = held();
    const { clock, slots, scheduler, kinds } = await started({ jobs: [hourly({ overlap })], work });
    await clock.pass(3 * HOUR - 29 * MINUTE, () => until(() => clock.timers.size).toBe(1));
    expect(slots).toEqual(during);
    letGo();
    await until(() => (letGo(), kinds().filter((kind) => kind === 'success').length)).toBe(
      after.length,
    );
    await scheduler.idle();
    expect(slots).toEqual(after);
  });

  test('under the limit, the highest priority goes first', async () => {
    const jobs = [0, 5, -1, 2].map((priority) => hourly({ name: `p${priority}`, priority }));
    const { events, pass } = await started({ jobs, maxConcurrentJobs: 1 });
    await pass(HOUR);
    expect(events.map(({ kind, job }) => `${kind} ${job}`)).toEqual(
      ['p5', 'p2', 'p0', 'p-1'].flatMap((job) => [`start ${job}`, `success ${job}`]),
    );
  });
});

describe('failures', () => {
  const fails = () => errAsync(new LakeError('io', 'No disk.'));

  test('retries outlast a restart, and Disable holds until a resume or an edit', async () => {
    const job = hourly({ retryCount: 2, retryInterval: 'PT10M', errorPolicy: 'Disable' });
    const first = await started({ jobs: [job], work: fails });
    const { store, clock } = first;
    await first.pass(35 * MINUTE);
    expect(value(await first.scheduler.jobs())).toMatchObject([
      { status: 'retrying', nextRun: '2027-01-04T01:10:00.000Z' },
    ]);
    value(await first.scheduler.stop());

    const second = await started({ store, clock, jobs: [job], work: fails });
    await second.pass(5 * HOUR);
    expect(second.kinds()).toEqual(['start', 'failure', 'retry', 'start', 'failure', 'disable']);
    value(await second.scheduler.resume('job'));
    await second.pass(5 * HOUR);
    expect(second.slots.slice(2)).toEqual(['07:00', '07:00', '07:00']);
    value(await second.scheduler.stop());

    const third = await started({ store, clock, jobs: [{ ...job, statement: 'DO better' }] });
    await third.pass(HOUR);
    expect(third.slots).toEqual(['12:00']);
  });

  test('a time-out aborts the signal and fails the attempt, even if the statement goes on', async () => {
    let signal;
    const work = (context) => ((signal = context.signal), new Promise(() => {}));
    const { clock, events, scheduler } = await started({
      jobs: [hourly({ timeout: '5Seconds', runAfterStartup: true })],
      work,
    });
    await until(() => signal).toBeDefined();
    clock.jump(5000);
    await scheduler.idle();
    expect([signal.aborted, events.at(-1).code]).toEqual([true, 'timed-out']);
  });

  test('a stop waits, or cancels and leaves the slot for the next start', async () => {
    const { work, waiting, letGo } = held();
    const { store, clock, scheduler, kinds } = await started({
      jobs: [hourly({ runAfterStartup: true })],
      work,
    });
    await until(() => waiting.length).toBe(1);
    value(await scheduler.stop({ cancel: true }));
    expect([kinds(), clock.timers.size]).toEqual([['start', 'cancel'], 0]);

    clock.jump(MINUTE);
    const again = await started({ store, clock, jobs: [hourly()], work });
    await until(() => again.slots).toEqual(['00:30']);
    const stopping = again.scheduler.stop();
    setTimeout(letGo, 20);
    value(await stopping);
    expect([again.kinds(), clock.timers.size]).toEqual([['start', 'success'], 0]);
  });

  test('a store that fails, or loses its reply, at any call costs no slot and doubles none', async () => {
    for (let failAt = 0; failAt < 60; failAt++) {
      let left = Infinity;
      const around = (_, call) =>
        left-- !== 0 ? call() : failAt % 2 ? call().andThen(ioFailure) : ioFailure();
      const store = await memoryStore({}, intercepted(new MemoryFileStore(), around));
      const { slots, pass, clock, scheduler } = await started({ store, jobs: [hourly()] });
      left = failAt >> 1;
      await clock.pass(4 * HOUR, () => scheduler.idle());
      await pass(0);
      expect(slots).toEqual(['01:00', '02:00', '03:00', '04:00']);
      await scheduler.stop();
    }
  });
});

describe('cron graphs', () => {
  test('jobs come, change and go without a restart, and a broken edit leaves the last good ones', async () => {
    let text;
    const write = (...jobs) => (text = value(CronGraphParser.write(jobs)));
    const { scheduler, slots, events, pass } = await started({
      graphs: [{ name: 'cron', read: () => okAsync(text) }],
      recheckMillis: 600_000,
    });
    await pass(HOUR);
    write(hourly());
    await pass(HOUR);
    text += 'oops';
    await pass(HOUR);
    write(hourly({ schedule: undefined, cron: '15 * * * *' }));
    await pass(HOUR);
    write(hourly({ name: 'other', schedule: 'P1Y' }));
    await pass(HOUR);
    expect(slots).toEqual(['02:00', '03:00', '04:15']);
    expect(events.filter(({ kind }) => kind === 'error')).toMatchObject([
      { graph: 'cron', code: 'malformed-input' },
    ]);
    expect(value(await scheduler.jobs())).toMatchObject([{ graph: 'cron', name: 'other' }]);
  });

  test('10,000 jobs take one timer, one write, and no call to the store of their own', async () => {
    let calls = 0;
    const store = await memoryStore(
      {},
      intercepted(new MemoryFileStore(), (_, call) => (calls++, call())),
    );
    const jobs = Array.from({ length: 10_000 }, (_, index) =>
      hourly({ name: `job${index}`, schedule: 'P1D' }),
    );
    const { clock, pass, scheduler } = await started({ store, jobs, recheckMillis: 3_600_000 });
    await pass(10 * HOUR);
    expect(calls).toBeLessThan(100);
    expect([clock.timers.size, value(await scheduler.jobs()).length]).toEqual([1, 10_000]);
  });
});

describe('named schedules', () => {
  test('are shared by pipelines, kept in the store, and can be edited, paused and triggered from any process', async () => {
    const store = await memoryStore();
    const source = ({ slot }) => [{ id: slot.getUTCHours() * 100 + slot.getUTCMinutes() }];
    const pipelines = Object.fromEntries(
      ['a', 'b'].map((entity) => [
        entity,
        { pipeline: pipelineOn(store, { ...APPEND, entity, keepRows: true }), source },
      ]),
    );
    const { clock, pass } = await started({ store, pipelines, recheckMillis: 600_000 });
    const admin = value(Scheduler.create(store, { pipelines, clock }));
    const steps = [
      () => admin.saveSchedule({ name: 'nightly', cron: '0 * * * *', pipelines: ['a', 'b'] }),
      () => admin.saveSchedule({ name: 'nightly', cron: '15 * * * *', pipelines: ['a'] }),
      () => admin.pause('nightly'),
      () => admin.trigger('nightly'),
      () => admin.resume('nightly'),
    ];
    for (const step of steps)
      await step()
        .map(() => pass(HOUR))
        .then(value);
    expect(value(await admin.schedules())).toEqual([
      { name: 'nightly', cron: '15 * * * *', errorPolicy: 'Ignore', pipelines: ['a'] },
    ]);
    await admin
      .removeSchedule('nightly')
      .map(() => pass(HOUR))
      .then(value);
    expect([await idsIn(pipelines.a.pipeline), await idsIn(pipelines.b.pipeline)]).toEqual([
      [100, 215, 330, 515],
      [100],
    ]);
    expect(
      errorOf(await admin.saveSchedule({ name: 'x', cron: '@daily', pipelines: ['c'] })).message,
    ).toContain('no pipeline "c"');
    expect(errorOf(await admin.pause('nightly')).code).toBe('not-found');
  });
});

describe('several processes', () => {
  test('one takes each slot, through many generations of the journal', async () => {
    const files = new MemoryFileStore();
    const [store, clock] = [await memoryStore({}, files), new ManualClock()];
    const jobs = ['a', 'b', 'c'].map((name) => hourly({ name }));
    const all = await Promise.all(
      [1, 2, 3].map(() => started({ store, clock, jobs, maxConcurrentJobs: 1, historySize: 50 })),
    );
    await clock.pass(100 * HOUR, () => Promise.all(all.map(({ scheduler }) => scheduler.idle())));
    const starts = all.map(({ events }) =>
      events.filter(({ kind }) => kind === 'start').map(({ job, slot }) => job + slot),
    );
    expect([starts.flat().length, new Set(starts.flat()).size]).toEqual([300, 300]);
    expect(starts.filter((some) => some.length > 0).length).toBeGreaterThan(1);
    expect(value(await files.list('Scheduler/default')).length).toBeLessThanOrEqual(128);
    expect(value(await value(Scheduler.create(store)).history()).length).toBeGreaterThanOrEqual(50);
    expect(value(await all[0].scheduler.history())).toHaveLength(50);
  });

  test('a run that is alive keeps its slot, and one whose process has stalled is taken over and aborted', async () => {
    const { work, waiting } = held();
    const stalling = new ManualClock();
    const first = await started({
      clock: stalling,
      jobs: [hourly({ runAfterStartup: true })],
      work,
    });
    await until(() => waiting.length).toBe(1);
    const second = await started({ store: first.store, jobs: [hourly()] });
    for (let step = 0; step < 6; step++) {
      stalling.jump(10_000);
      await until(() => stalling.timers.size).toBe(1);
      await second.pass(10_000);
    }
    expect(second.slots).toEqual([]);
    await second.pass(30_000);
    expect(second.slots).toEqual(['00:30']);
    stalling.jump(30_000);
    await until(first.kinds).toEqual(['start', 'cancel']);
  });

  test('a slot that outlives one process after another fails in the end, under its policy', async () => {
    const { work, waiting } = held();
    const jobs = [hourly({ runAfterStartup: true, errorPolicy: 'Disable' })];
    const store = await memoryStore();
    // Each clock stands still, so no lease is renewed.
    const startAt = (minute, more) =>
      started({ store, clock: new ManualClock(`2027-01-04T00:${minute}:00Z`), work, ...more });
    await startAt(30, { jobs });
    const later = [hourly({ errorPolicy: 'Disable' })];
    for (let taken = 1; taken <= 5; taken++) {
      await until(() => waiting.length).toBe(taken);
      await startAt(30 + taken, { jobs: later });
    }
    await until(() => waiting.length).toBe(6);
    const last = await startAt(36, { jobs: later });
    await last.pass(2 * HOUR);
    expect(last.slots).toEqual([]);
    expect(last.events).toMatchObject([
      { kind: 'failure', code: 'job-failed', message: expect.stringContaining('6 times') },
      { kind: 'disable' },
    ]);
  });
});

test("the history answers AnzoGraph's queries, whatever a listener throws", async () => {
  const work = ({ slot }) => slot.getUTCHours() === 1 && Promise.reject(new Error('Down.'));
  const { scheduler, pass } = await started({ jobs: [hourly()], work });
  scheduler.on(() => Promise.reject(new Error('A listener.')));
  await pass(2 * HOUR);
  const ask = async (query) => value(await scheduler.query(query));
  expect(await ask("SELECT *\nWHERE { table 'sth_cron_events' }\nLIMIT 100")).toEqual(
    value(await scheduler.history({ job: 'job' })),
  );
  expect(await ask("select ?kind ?attempt where {table 'sth_cron_events'} limit 2")).toEqual(
    ['success', 'start'].map((kind) => ({ kind, attempt: 1 })),
  );
  expect(await ask("SELECT ?code ?message WHERE { table 'sth_cron_errors' }")).toEqual([
    { code: 'job-failed', message: 'Down.' },
  ]);
  expect(await ask("SELECT ?name ?nextRun WHERE { table 'sth_cron_jobs' }")).toEqual([
    { name: 'job', nextRun: '2027-01-04T03:00:00.000Z' },
  ]);
  expect(
    errorOf(await scheduler.query("SELECT ?kinds WHERE { table 'sth_cron_events' }")).message,
  ).toContain('Did you mean "kind"');
});

describe('awkward moments', () => {
  test('a stop that cancels while a slot is being claimed leaves it open, and a start may follow at once', async () => {
    const { scheduler, kinds, slots } = await started({
      jobs: [hourly({ runAfterStartup: true })],
    });
    void scheduler.stop({ cancel: true });
    value(await scheduler.start());
    await scheduler.idle();
    expect([kinds().at(-1), slots]).toEqual(['success', ['00:30']]);
  });

  test('a stop ends a start whose cron graph never answers', async () => {
    const scheduler = value(
      Scheduler.create(await memoryStore(), {
        graphs: [{ name: 'stalled', read: () => new Promise(() => {}) }],
      }),
    );
    const starting = scheduler.start();
    await new Promise((resolve) => setTimeout(resolve, 10));
    expect([(await scheduler.stop()).isOk(), (await starting).isOk()]).toEqual([true, true]);
  });

  test('a look from a process with other jobs changes nothing, and a trigger on a slot is a run of its own', async () => {
    const jobs = [hourly(), hourly({ name: 'other', schedule: 'P1Y' })];
    const { store, clock, scheduler } = await started({ jobs });
    value(await scheduler.stop());
    clock.jump(30 * MINUTE);
    value(await value(Scheduler.create(store, { clock, jobs })).trigger('job'));
    clock.jump(MINUTE);
    value(
      await value(Scheduler.create(store, { clock, jobs: [hourly({ schedule: 'P1D' })] })).jobs(),
    );
    const again = await started({ store, clock, jobs });
    await again.pass(0);
    expect(
      again.events.filter(({ kind }) => kind === 'start').map(({ slot }) => slot.slice(11)),
    ).toEqual(['01:00:00.001Z', '01:00:00.000Z']);
  });

  test('Disable drops the slots that wait, and Skip those that came during a run that blocked', async () => {
    const job = hourly({ overlap: 'Allow', missedRuns: 'CatchUp', errorPolicy: 'Disable' });
    const failing = await started({ jobs: [job], maxConcurrentJobs: 1, work: () => err('No.') });
    failing.clock.jump(10 * HOUR);
    await failing.pass(0);
    expect(failing.kinds()).toEqual(['start', 'failure', 'disable']);

    const clock = new ManualClock();
    const blocking = await started({
      clock,
      jobs: [hourly({ overlap: 'Skip' })],
      work: () => (clock.time += 70 * MINUTE),
    });
    await blocking.pass(3 * HOUR);
    expect(blocking.slots).toEqual(['01:00', '03:00']);
  });

  test('two cron graphs of one name are reported, once', async () => {
    const source = { name: 'cron.ttl', read: () => okAsync('') };
    const { events, pass } = await started({
      graphs: [source, { ...source }],
      recheckMillis: 600_000,
    });
    await pass(HOUR);
    expect(events).toMatchObject([
      { kind: 'error', message: expect.stringContaining('named "cron.ttl"') },
    ]);
  });
});
