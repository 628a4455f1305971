// A first load of a database, by a sync or by the database's own loader, or the syncs of changes after it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { createTableStatements, Pipeline } from 'turtlelake';
import { openStore, readFiles } from 'turtlelake/node';
import { postgresProgram, startPostgres } from '../../services/servers.js';
import { definitionOf, keyOf } from '../shapes.js';
import { job, report, shape, value } from './job.js';

const table = 'readings';
const graph = 'urn:bench';
const store = value(await openStore(job.output, { compress: job.compress }));
const definition = definitionOf(shape);
const pipeline = value(
  Pipeline.create(
    store,
    job.database === 'oxigraph' ? definition : { ...definition, rdf: undefined },
  ),
);
const first = value(await pipeline.run(readFiles(job.input)));
const COUNT = `SELECT count(*) AS n FROM ${table}`;

const DATABASES = {
  async postgres() {
    const [{ default: pg }, { postgres }] = await Promise.all([
      import('pg'),
      import('turtlelake/postgres'),
    ]);
    const { connection, stop } = await startPostgres();
    const pool = new pg.Pool(connection);
    const keys = job.addsKeyLater ? [] : keyOf(shape);
    const statements = [
      ...value(createTableStatements(pipeline.table, { dialect: 'postgres', table, keys })),
      `\\copy ${table} FROM '${job.input}' (FORMAT csv, HEADER)`,
      ...(job.addsKeyLater ? [`ALTER TABLE ${table} ADD PRIMARY KEY (${keyOf(shape)})`] : []),
    ];
    const { host, port, user, database } = connection;
    const given = [
      '-Xq1',
      '-h',
      host,
      '-p',
      port,
      '-U',
      user,
      ...statements.flatMap((sql) => ['-c', sql]),
      database,
    ];
    return {
      destination: postgres(pool, { table }),
      ownLoader: () => () => execFileSync(postgresProgram('psql'), given),
      count: async () => (await pool.query(COUNT)).rows[0].n,
      close: () => pool.end().then(stop),
    };
  },
  async oxigraph() {
    const [{ Store, namedNode }, { oxigraph }] = await Promise.all([
      import('oxigraph'),
      import('turtlelake/oxigraph'),
    ]);
    const database = new Store();
    return {
      destination: oxigraph(database, { graph }),
      async ownLoader() {
        const parts = await Promise.all(
          first.files.map(async (file) => Buffer.from(value(await store.readText(file)))),
        );
        return () =>
          parts.forEach((part) =>
            database.load(part, { format: 'ttl', to_graph_name: namedNode(graph) }),
          );
      },
      count: () =>
        database.query(`SELECT (COUNT(*) AS ?n) { GRAPH <${graph}> { ?s a ?class } }`)[0].get('n')
          .value,
    };
  },
  async sqlite() {
    const [{ default: Sqlite }, { sqlite }] = await Promise.all([
      import('better-sqlite3'),
      import('turtlelake/sqlite'),
    ]);
    const database = new Sqlite(`${job.output}/bench.sqlite`);
    return {
      destination: sqlite(database, { table }),
      count: () => database.prepare(COUNT).get().n,
    };
  },
  async duckdb() {
    const [{ DuckDBInstance }, { duckdb }] = await Promise.all([
      import('@duckdb/node-api'),
      import('turtlelake/duckdb'),
    ]);
    const instance = await DuckDBInstance.create(`${job.output}/bench.duckdb`);
    const count = async () =>
      (await (await instance.connect()).runAndReadAll(COUNT)).getRows()[0][0];
    return { destination: duckdb(instance, { table }), count, close: () => instance.closeSync() };
  },
  async parquet() {
    const { parquetFile } = await import('turtlelake/parquet');
    const { asyncBufferFromFile, parquetMetadataAsync } = await import('hyparquet');
    const path = `${job.output}/bench.parquet`;
    const count = async () =>
      (await parquetMetadataAsync(await asyncBufferFromFile(path))).num_rows;
    return { destination: parquetFile(path), count };
  },
};

const { destination, ownLoader, count, close } = await DATABASES[job.database]();
const sync = async () => value(await pipeline.sync(destination));
let stallMillis = 0;

async function timed(work) {
  const delay = monitorEventLoopDelay({ resolution: 5 });
  delay.enable();
  await setTimeout(10);
  const before = performance.now();
  await work();
  const seconds = (performance.now() - before) / 1000;
  await setTimeout(10);
  stallMillis = Math.max(stallMillis, delay.max / 1e6);
  delay.disable();
  return seconds;
}

let seconds = await timed(job.way === 'own' ? await ownLoader() : sync);
if (job.way === 'changes') {
  seconds = stallMillis = 0;
  for (const file of job.changes) {
    assert.equal(value(await pipeline.run(readFiles(file))).counts.updated, job.rows / 100);
    seconds += (await timed(sync)) / job.changes.length;
  }
}
assert.equal(Number(await count()), job.rows);
await close?.();
rmSync(job.output, { recursive: true });
report({ seconds, stallMillis: job.way === 'own' ? undefined : stallMillis });
