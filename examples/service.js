// An HTTP service with a scheduled pipeline: node examples/service.js [folder with CSV files] [port]
//   GET /jobs, GET /events, GET /runs, POST /load
import { mkdtempSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Pipeline, Scheduler } from 'turtlelake';
import { openStore, readFiles } from 'turtlelake/node';

const [inbox = fileURLToPath(new URL('.', import.meta.url)), port = 8080] = process.argv.slice(2);
const dataSet = { model: 'telemetry', entity: 'readings' };

function value(result) {
  if (result.isErr()) throw result.error;
  return result.value;
}

const store = value(await openStore(mkdtempSync(join(tmpdir(), 'turtlelake-'))));
const pipeline = value(
  Pipeline.create(store, {
    ...dataSet,
    strategy: 'incremental-dedupe',
    uniqueKeys: ['$.idx'],
    rdf: { base: 'https://example.org/' },
  }),
);
const scheduler = value(
  Scheduler.create(store, {
    pipelines: { readings: { pipeline, source: readFiles(join(inbox, '*.csv')) } },
  }),
);
value(
  await scheduler.saveSchedule({
    name: 'nightly',
    cron: '30 2 * * *',
    timeZone: 'Europe/Berlin',
    pipelines: ['readings'],
    retryCount: 3,
  }),
);
value(await scheduler.start());

const routes = new Map([
  ['GET /jobs', () => scheduler.jobs()],
  ['GET /events', () => scheduler.history({ limit: 100 })],
  [
    'GET /runs',
    () =>
      store
        .listRuns(dataSet)
        .map((runs) => runs.map(({ commitToken, counts }) => ({ commitToken, counts }))),
  ],
  ['POST /load', () => scheduler.trigger('nightly').map(() => 'Triggered.')],
]);
const server = createServer(async ({ method, url }, response) => {
  const outcome = await routes.get(`${method} ${url}`)?.();
  const [status, body] = outcome?.match(
    (found) => [200, found],
    (error) => [500, error],
  ) ?? [404, [...routes.keys()]];
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
});
server.listen(port, '127.0.0.1', () => console.log(`http://127.0.0.1:${server.address().port}`));

for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => scheduler.stop({ cancel: true }).then(() => server.close()));
