import { monitorEventLoopDelay } from 'node:perf_hooks';
import { Pipeline } from 'turtlelake';
import { openStore, readFiles } from 'turtlelake/node';
import { definitionOf } from '../shapes.js';
import { job, report, shape } from './job.js';

const delay = monitorEventLoopDelay({ resolution: 5 });
delay.enable();
const result = await openStore(job.output, { compress: job.compress, ...job.store })
  .andThen((store) => Pipeline.create(store, definitionOf(shape)))
  .andThen((pipeline) => pipeline.run(readFiles(job.input)));
if (result.isErr()) throw result.error;
report({ stallMillis: delay.max / 1e6 });
