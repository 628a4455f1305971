// From a cron graph on disk to a scheduler that is idle, at a first start or at a restart.
import { mkdirSync, writeFileSync } from 'node:fs';
import { CronGraphParser, Scheduler } from 'turtlelake';
import { cronFile, openStore } from 'turtlelake/node';
import { job, report, value } from './job.js';

const ZONES = ['UTC', 'Europe/Berlin', 'America/New_York', 'Asia/Kolkata', 'Australia/Sydney'];
const TIMINGS = [
  (index) => ({ cron: `${index % 60} ${index % 24} ${1 + (index % 28)} * *` }),
  (index) => ({ schedule: 'P1M', baseTime: new Date(index * 1e8) }),
  (index) => ({ delay: `PT${1000 + index}M` }),
];
const jobs = Array.from({ length: job.rows }, (_, index) => ({
  name: `job${index}`,
  statement: `REFRESH VIEW <view${index}>`,
  timeZone: ZONES[index % ZONES.length],
  ...TIMINGS[index % TIMINGS.length](index),
}));
mkdirSync(job.output);
writeFileSync(`${job.output}/cron.trig`, value(CronGraphParser.write(jobs)));
const store = value(await openStore(job.output));

let seconds;
for (let starts = job.restarts ? 2 : 1; starts > 0; starts--) {
  const before = performance.now();
  const scheduler = value(
    Scheduler.create(store, { graphs: [cronFile(`${job.output}/cron.trig`)] }),
  );
  await scheduler.start().map(() => scheduler.idle());
  seconds = (performance.now() - before) / 1000;
  if (value(await scheduler.jobs()).length !== job.rows) throw new Error('Jobs are missing.');
  value(await scheduler.stop());
}
report({ seconds });
