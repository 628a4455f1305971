import { CronExpressionParser } from 'cron-parser';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextRuns } from '../../src/index.js';
import { runs } from '../support/helpers.js';
import { DAY } from '../support/schedulers.js';

const timesOf = (job, after, count) =>
  nextRuns({ name: 'a', statement: 'x', ...job }, { after: new Date(after), count }).map(Number);
const daily = (clock) => [
  { schedule: 'P1D', baseTime: `1995-01-01T${clock}` },
  { cron: `${Number(clock.slice(3))} ${Number(clock.slice(0, 2))} * * *` },
];
const berlin = daily('02:30').map((job) => ({ ...job, timeZone: 'Europe/Berlin' }));
const halfHourly = [{ schedule: 'PT30M' }, { cron: '*/30 * * * *' }].map((job) => ({
  ...job,
  timeZone: 'Europe/London',
}));

test.each([
  ...berlin.map((job) => [job, '2027-03-27T00:00Z', '03-27T01:30 03-28T01:30 03-29T00:30']),
  ...berlin.map((job) => [job, '2027-03-28T01:05Z', '03-28T01:30']),
  ...berlin.map((job) => [job, '2027-10-30T00:00Z', '10-30T00:30 10-31T00:30 11-01T01:30']),
  ...halfHourly.map((job) => [
    job,
    '2027-10-30T23:59Z',
    '10-31T00:00 10-31T00:30 10-31T01:00 10-31T01:30 10-31T02:00',
  ]),
  [{ cron: '0 * * * *' }, '2027-11-07T04:30Z', '11-07T05:00 11-07T06:00 11-07T07:00'],
  [
    { cron: '0,30 2,3 * * *', timeZone: 'Europe/Berlin' },
    '2027-03-28T00:00Z',
    '03-28T01:00 03-28T01:30 03-29T00:00',
  ],
  [
    { schedule: 'P1M', baseTime: '0001-01-31T09:00' },
    '2028-01-01',
    '01-31T09:00 02-29T09:00 03-31T09:00 04-30T09:00',
  ],
  [
    { schedule: 'PT24H', baseTime: '2027-03-27T12:00', timeZone: 'Europe/Berlin' },
    '2020-01-01',
    '03-27T11:00 03-28T11:00',
  ],
  [{ schedule: 'PT0.007S', baseTime: '0001-01-01' }, '2027-01-01T00:00:10Z', '01-01T00:00'],
  [{ cron: '0 0 * * sat-sun,wed' }, '2027-01-01', '01-02T00:00 01-03T00:00 01-06T00:00'],
  [{ schedule: 'P1W' }, '2027-01-01', '01-04T00:00 01-11T00:00'],
  [{ delay: 'P1D', timeZone: 'Europe/Berlin' }, '2027-03-27T11:00Z', '03-28T10:00 03-29T10:00'],
  [{ cron: '@daily', baseTime: '2027-06-01' }, '2027-01-01', '06-01T00:00 06-02T00:00'],
])('%j after %s', (job, after, expected) => {
  const times = expected.split(' ');
  expect(
    timesOf(job, after, times.length).map((time) => new Date(time).toISOString().slice(5, 16)),
  ).toEqual(times);
});

test('in UTC, an expression means what it means to cron-parser', async () => {
  const expression = fc.tuple(
    fc.constantFrom('', '0', '*/20', '7,59'),
    fc.constantFrom('*', '5', '*/7', '10-20/5', '50/3'),
    fc.constantFrom('*', '0', '9-17', '1,23'),
    fc.constantFrom('*', '?', '1', '13,29', 'L', '*/10'),
    fc.constantFrom('*', 'feb', '3-5', 'JAN,dec'),
    fc.constantFrom('*', '?', '7', 'MON-FRI', '5L', '1#2', 'sat,0'),
  );
  const property = fc.property(expression, fc.integer({ min: 0, max: 4e12 }), (fields, after) => {
    const cron = fields.join(' ').trim();
    const theirs = CronExpressionParser.parse(cron, { tz: 'UTC', currentDate: after }).take(4);
    expect(timesOf({ cron }, after, 4)).toEqual(theirs.map((time) => time.getTime()));
  });
  await fc.assert(property, runs(300));
});

test('in every zone, times increase, a daily job fires once on each day that exists, and any instant leads to the same times', async () => {
  const zones = Intl.supportedValuesOf('timeZone');
  // Samoa skipped a day in 2011, and Greenland's clocks skip the last hour of one.
  const odd = [
    ['Pacific/Apia', 2011, '10:00'],
    ['America/Godthab', 2027, '23:30'],
    ['Australia/Lord_Howe', 2027, '02:15'],
  ];
  const clock = fc.constantFrom('00:00', '00:30', '01:30', '02:00', '02:30', '23:30');
  const chosen = await fc.sample(fc.tuple(fc.integer({ min: 1996, max: 2030 }), clock), {
    numRuns: zones.length,
  });
  expect(zones.length).toBeGreaterThan(400);
  for (const [timeZone, year, time] of [
    ...odd,
    ...zones.map((zone, index) => [zone, ...chosen[index]]),
  ]) {
    const format = new Intl.DateTimeFormat('sv', { timeZone });
    const [bySchedule, byCron] = daily(time).map((job) => ({ ...job, timeZone }));
    const times = timesOf(bySchedule, Date.UTC(year, 0, 5), 366);
    expect(timesOf(byCron, Date.UTC(year, 0, 5), 366), timeZone).toEqual(times);
    const days = times.map((one) => Date.parse(format.format(one)) / DAY);
    times.slice(1).forEach((next, index) => {
      const before = times[index];
      const skipsNoDay = () =>
        [0.1, 0.5, 0.9].every((share) =>
          [days[index], days[index + 1]].includes(
            Date.parse(format.format(before + (next - before) * share)) / DAY,
          ),
        );
      const step = days[index + 1] - days[index];
      if (next <= before || !(step === 1 || (step === 2 && skipsNoDay())))
        expect.fail(`${timeZone} at ${new Date(next).toISOString()}`);
      if (next - before === DAY) return;
      for (const job of [bySchedule, byCron])
        for (const after of [before, before + 1_800_000, next - 1_800_000, next - 1])
          expect(timesOf(job, after, 1), timeZone).toEqual([next]);
      for (const job of [
        { cron: '*/20 * * * *', timeZone },
        { cron: '15 0-3,23 * * *', timeZone },
      ]) {
        const around = timesOf(job, next - DAY / 8, 16);
        expect(around.slice(1), timeZone).toEqual(
          around.slice(0, -1).map((one, at) => timesOf(job, (one + around[at + 1]) / 2, 1)[0]),
        );
        expect(around.every((one, at) => at === 0 || one > around[at - 1])).toBe(true);
      }
    });
  }
});
