import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Store } from 'oxigraph';
import { expect, test } from 'vitest';
import { allowedFolders, cronFile } from '../../src/adapters/node/index.js';
import { oxigraph, oxigraphDatabase } from '../../src/adapters/oxigraph/index.js';
import { sparqlDatabase } from '../../src/adapters/sparql/index.js';
import { CronGraphParser } from '../../src/index.js';
import { graphOf } from '../support/graphs.js';
import { tempDir, tempFile, value } from '../support/helpers.js';
import { APPEND, idsIn, ioFailure, items, memoryStore, pipelineOn } from '../support/pipelines.js';
import { HOUR, hourly, started } from '../support/schedulers.js';
import { sparqlServer } from '../support/sparql-server.js';

const objectsIn = (store, graph) =>
  store
    .query(`BASE <turtlelake:/> SELECT ?o { GRAPH <${graph}> { ?s ?p ?o } } ORDER BY ?o`)
    .map((row) => row.get('o').value);

/** Runs the statements in turn, and gives how each ended. */
async function run(statements, options) {
  const jobs = statements.map((statement, index) =>
    hourly({ name: `job${index}`, statement, priority: -index }),
  );
  const { events, pass } = await started({ jobs, maxConcurrentJobs: 1, ...options });
  await pass(HOUR);
  return events.filter(({ kind }) => kind !== 'start').map(({ kind, code }) => code ?? kind);
}

test.each(['Oxigraph', 'an endpoint'])('LOAD, updates, views and exports, on %s', async (name) => {
  const { store: graphs, endpoint } = await sparqlServer();
  const database =
    name === 'Oxigraph' ? oxigraphDatabase(graphs) : value(sparqlDatabase({ endpoint }));
  const folder = join(tempDir(), 'my data');
  mkdirSync(folder);
  tempFile('a.ttl', '<a> <p> [ <p> "1" ] .', folder);
  tempFile('b.TTL.gz', gzipSync('<b> <p> """2\n""" .'), folder);
  tempFile('notes.txt', 'Not RDF.', folder);
  const named = tempFile('named.trig', 'GRAPH <g2> { <c> <p> "3" }');
  const store = await memoryStore();
  const views = {
    texts: 'CONSTRUCT { <all> <p> ?o } WHERE { GRAPH <g1> { ?s ?p ?o FILTER isLiteral(?o) } }',
  };
  const statements = [
    `LOAD <dir:${encodeURI(folder)}> INTO GRAPH <g1>`,
    `load WITH 'global' <file://${named}> ;`,
    'REFRESH VIEW <texts>',
    'DELETE WHERE { GRAPH <g1> { <b> ?p ?o } }; INSERT DATA { GRAPH <g1> { <d> <p> "4" } }',
    'REFRESH VIEW <texts>',
    'EXPORT GRAPH <texts> TO <exports/texts>',
  ];
  const files = allowedFolders([folder, join(named, '..')]);
  expect(await run(statements, { store, database, views, files })).toEqual(
    statements.map(() => 'success'),
  );
  expect([objectsIn(graphs, 'g2'), objectsIn(graphs, 'texts')]).toEqual([['3'], ['1', '4']]);
  expect(
    await graphOf(store, value(await store.snapshot({ model: 'exports', entity: 'texts' }))),
  ).toEqual(['1', '4'].map((text) => `<turtlelake:/all> <turtlelake:/p> "${text}"`));
});

test('what cannot be carried out says why, and touches nothing', async () => {
  const [graphs, folder, store] = [new Store(), tempDir(), await memoryStore()];
  const secret = tempFile('secret.ttl', '<a> <p> "secret" .');
  symlinkSync(secret, join(folder, 'a-link.ttl'));
  value(await pipelineOn(store).run(items(1)));
  const expected = {
    [`LOAD <file:${secret}> INTO GRAPH <g>`]: 'not-allowed',
    [`LOAD <file:${folder}/%2E%2E/none.ttl> INTO GRAPH <g>`]: 'not-allowed',
    [`LOAD <dir:${folder}> INTO GRAPH <g>`]: 'not-allowed',
    [`CLEAR SILENT GRAPH <g>; LOAD <file:${secret}>`]: 'not-allowed',
    [`LOAD <file:${folder}/none.ttl> INTO GRAPH <g>`]: 'not-found',
    [`LOAD SILENT <file:${folder}/none.ttl> INTO GRAPH <g>`]: 'success',
    [`LOAD <file:${tempFile('plain.ttl', '<a> <p> 1 .', folder)}>`]: 'invalid-statement',
    [`LOAD <file:${tempFile('cut.ttl', '<a> <p> 1 . <b>', folder)}> INTO GRAPH <g>`]:
      'malformed-input',
    'PREFIX f: <file:///> LOAD f:x.ttl': 'not-allowed',
    'BASE <file:///> LOAD # <http://a>\n<x.ttl>': 'not-allowed',
    'CLEAR DEFAULT;\\u004COAD <\\u0066ile:///x.ttl>': 'not-allowed',
    'PREFIX load: <urn:> DELETE DATA { load:a <urn:load> "load", <file:/x> } # load': 'success',
    'REFRESH VIEW <constructor>': 'invalid-statement',
    'RUN PIPELINE <none>': 'invalid-statement',
    'EXPORT GRAPH <g> TO <shop/items>': 'not-owner',
    '# A comment.\nEXPORT GRAPH <g> TO <a/b>': 'no-input',
    'EXPORT GRAPH <g> TO <../x>': 'invalid-name',
    'INSERT nonsense': 'database-failed',
    NONSENSE: 'invalid-statement',
  };
  const options = { store, database: oxigraphDatabase(graphs), files: allowedFolders([folder]) };
  expect(await run(Object.keys(expected), options)).toEqual(Object.values(expected));
  expect(graphs.size).toBe(0);
});

test("a pipeline's data commits once for a slot, and its retry still syncs", async () => {
  const [graphs, store] = [new Store(), await memoryStore()];
  const real = oxigraph(graphs, { graph: 'urn:g' });
  let failures = 1;
  const flaky = {
    ...real,
    apply: (delivery) => (failures-- > 0 ? ioFailure() : real.apply(delivery)),
  };
  const pipelines = {
    items: {
      pipeline: pipelineOn(store, APPEND),
      source: ({ attempt }) => [{ id: attempt }],
      destinations: [flaky],
    },
  };
  const { kinds, pass } = await started({
    store,
    pipelines,
    jobs: [hourly({ statement: 'RUN PIPELINE <items>', retryCount: 1 })],
  });
  await pass(HOUR);
  expect(kinds()).toEqual(['start', 'failure', 'retry', 'start', 'success']);
  expect(objectsIn(graphs, 'urn:g')).toEqual(['https://example.org/items', '1']);

  await pass(HOUR);
  const { ledger } = value(await store.listRuns({ model: 'shop', entity: 'items' })).at(-1);
  const series = ledger.recent.flatMap(([, entry]) => entry.series ?? []);
  expect(series).toEqual([expect.any(String), series[0]]);
});

test('two pipelines of one job may feed one data set', async () => {
  const store = await memoryStore();
  const pipeline = pipelineOn(store, { ...APPEND, keepRows: true });
  const pipelines = {
    eu: { pipeline, source: () => [{ id: 1 }] },
    us: { pipeline, source: () => [{ id: 2 }] },
  };
  const { pass } = await started({
    store,
    pipelines,
    jobs: [hourly({ statement: 'RUN PIPELINE <eu> <us>' })],
  });
  await pass(HOUR);
  expect(await idsIn(pipeline)).toEqual([1, 2]);
});

test('a cron file, and a cron graph in the database, are waited for', async () => {
  const [graphs, folder] = [new Store(), tempDir()];
  const { graphs: names } = value(CronGraphParser.parseSettings('cron_graphs=Cron1'));
  const options = {
    database: oxigraphDatabase(graphs),
    files: allowedFolders([folder]),
    recheckMillis: 600_000,
  };
  const { events, pass } = await started({
    ...options,
    graphs: () => [cronFile(join(folder, 'boot.ttl')), ...names],
  });
  await pass(HOUR);
  const inner = tempFile(
    'inner.ttl',
    value(CronGraphParser.write([hourly({ name: 'inner' })])),
    folder,
  );
  tempFile(
    'boot.ttl',
    value(
      CronGraphParser.write([hourly({ statement: `LOAD <file:${inner}> INTO GRAPH <Cron1>` })]),
    ),
    folder,
  );
  await pass(2 * HOUR);
  const ended = events
    .filter(({ kind }) => kind !== 'start')
    .map(({ kind, graph, job }) => `${kind} ${graph} ${job}`);
  expect(ended.sort()).toEqual([
    'success Cron1 inner',
    'success boot.ttl job',
    'success boot.ttl job',
  ]);
});

test('jobs that share a pipeline all commit', async () => {
  const store = await memoryStore();
  const pipeline = pipelineOn(store, APPEND);
  const statements = [1, 2, 3, 4].map(() => 'RUN PIPELINE <items>');
  const options = {
    store,
    maxConcurrentJobs: 4,
    pipelines: { items: { pipeline, source: items(1) } },
  };
  expect(await run(statements, options)).toEqual(statements.map(() => 'success'));
});
