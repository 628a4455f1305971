import { createReadStream } from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import {
  AvroTableMapper,
  CsvReader,
  DataStore,
  Pipeline,
  TurtleWriter,
  writeSource,
} from 'turtlelake';
import { LocalFileStore, openStore, readFiles } from 'turtlelake/node';
import { definitionOf } from '../shapes.js';
import { job, report, shape, value } from './job.js';

// The same job through the library's other interfaces.

const definition = definitionOf(shape);
const { schema, rdf, entity } = definition;
const settings = { compress: job.compress };
const stream = () => createReadStream(job.input, { highWaterMark: 256 * 1024 });

async function runPipeline(opening, source, more = {}, options = {}) {
  const pipeline = value(Pipeline.create(value(await opening), { ...definition, ...more }));
  value(await pipeline.run(source(), options));
}

const runOnFiles = (more, options) =>
  runPipeline(openStore(job.output, settings), () => readFiles(job.input), more, options);

async function runByHand(write) {
  const run = value(await value(await openStore(job.output, settings)).beginRun(definition));
  const table = value(AvroTableMapper.map(schema));
  const writer = value(TurtleWriter.create(table, { ...rdf, entity }));
  value(await run.commit({ files: await write(run, table, writer), ontology: writer.ontology() }));
}

const ROUTES = {
  'no-threads': () =>
    runPipeline(openStore(job.output, { ...settings, threads: 0 }), () => readFiles(job.input)),
  transform: () => runOnFiles({ transform: new URL('transform.js', import.meta.url) }),
  'keep-rows': () => runOnFiles({ keepRows: true }),
  raw: () => runOnFiles({ raw: { sourceSystem: 'bench' } }),
  partitioned: () => runOnFiles({ partitionBy: '$.ts' }),
  slice: () => runOnFiles({ strategy: 'incremental-drop-and-load' }, { slice: 'all' }),
  'full-refresh': () => runOnFiles({ strategy: 'full-refresh' }),
  stream: () => runPipeline(openStore(job.output, settings), stream),
  'root-entry': () => runPipeline(DataStore.open(new LocalFileStore(job.output), settings), stream),
  'write-source': () =>
    runByHand(
      async (run) => value(await writeSource(run, readFiles(job.input), { schema, rdf })).files,
    ),
  modules: () =>
    runByHand(async (run, table, writer) => {
      const reader = value(CsvReader.create(table, shape.options));
      const parts = run.openParts();
      async function write(batches) {
        for (const batch of batches)
          value(await parts.write(value(writer.encodeBatch(value(batch)))));
      }
      for await (const chunk of stream()) await write(reader.push(chunk));
      await write(reader.finish());
      return value(await parts.finish());
    }),
};

const delay = monitorEventLoopDelay({ resolution: 5 });
delay.enable();
await ROUTES[job.route]();
report({ stallMillis: delay.max / 1e6 });
