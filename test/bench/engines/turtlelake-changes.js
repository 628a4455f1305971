import assert from 'node:assert/strict';
import { renameSync, rmSync } from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { Pipeline } from 'turtlelake';
import { openStore, readFiles } from 'turtlelake/node';
import { definitionOf } from '../shapes.js';
import { job, report, shape, timeChanges, value } from './job.js';

const lake = `${job.output}/lake`;
const store = value(await openStore(lake, { compress: job.compress }));
const pipeline = value(Pipeline.create(store, definitionOf(shape)));
value(await pipeline.run(readFiles(job.input)));

const delay = monitorEventLoopDelay({ resolution: 5 });
delay.enable();
const seconds = await timeChanges(async (file) => {
  const { counts } = value(await pipeline.run(readFiles(file)));
  assert.equal(counts.updated, counts.read);
});
const stallMillis = delay.max / 1e6;
if (job.isSample)
  renameSync(`${lake}/${value(await pipeline.snapshot()).directory}`, `${job.output}/graph`);
rmSync(lake, { recursive: true });
report({ seconds, stallMillis });
