import { cpSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import Sqlite from 'better-sqlite3';
import { Store } from 'oxigraph';
import { describe, expect, test } from 'vitest';
import { duckdb } from '../../src/adapters/duckdb/index.js';
import { openStore } from '../../src/adapters/node/index.js';
import { oxigraph } from '../../src/adapters/oxigraph/index.js';
import { parquetFile } from '../../src/adapters/parquet/index.js';
import { postgres } from '../../src/adapters/postgres/index.js';
import { sqlite } from '../../src/adapters/sqlite/index.js';
import { loadStatement, syncDataSet } from '../../src/index.js';
import { BASE, errorOf, logical, schemaOf, tempDir, value } from '../support/helpers.js';
import { DEDUPE, DEFINITION, items, memoryStore, pipelineOn } from '../support/pipelines.js';
import { EMBEDDED } from '../support/targets.js';

const graph = `${BASE}graph`;
const stepsOf = (report) =>
  value(report).applied.map(({ kind, sequence }) => `${kind} ${sequence}`);
const idsIn = (database) => database.prepare('SELECT id FROM items ORDER BY id').pluck().all();

function newTable() {
  const database = new Sqlite(':memory:');
  return { database, table: sqlite(database, { table: 'items' }) };
}

describe('which runs are applied', () => {
  test('a new database takes the snapshot, and a known one each change, also from a pruned run', async () => {
    const pipeline = pipelineOn(await memoryStore(), DEDUPE);
    const { database, table } = newTable();
    const run = async (...ids) => {
      for (const id of ids) value(await pipeline.run(items(1, id)));
    };
    await run(1, 2);
    expect(stepsOf(await pipeline.sync(table))).toEqual(['whole 2']);
    await run(3, 4);
    value(await pipeline.prune({ keepRuns: 2 }));
    expect(stepsOf(await pipeline.sync(table))).toEqual(['change 3', 'change 4']);
    expect(stepsOf(await pipeline.sync(table, { asOf: 3 }))).toEqual(['whole 3']);
    expect(idsIn(database)).toEqual([1, 2, 3]);
    database.exec('DELETE FROM items');
    expect(stepsOf(await pipeline.sync(table))).toEqual(['whole 4']);
  });

  test.each([0, 1, 2])(
    'a store that was restored from a backup, and had %i runs since, is loaded anew',
    async (count) => {
      const [first, backup] = [tempDir(), tempDir()];
      const { database, table } = newTable();
      const pipeline = pipelineOn(value(await openStore(first)), DEDUPE);
      value(await pipeline.run(items(1)));
      cpSync(first, backup, { recursive: true });
      value(await pipeline.run(items(1, 99)).andThen(() => pipeline.sync(table)));
      const restored = pipelineOn(value(await openStore(backup)), DEDUPE);
      for (let id = 1; id <= count; id++) value(await restored.run(items(1, id)));
      value(await restored.sync(table));
      expect(idsIn(database)).toEqual([0, 1, 2].slice(0, count + 1));
    },
  );

  test('a data set that was deleted and made again is another one', async () => {
    const store = await memoryStore();
    const { table } = newTable();
    const pipeline = pipelineOn(store, DEDUPE);
    value(await pipeline.run(items(1)).andThen(() => syncDataSet(store, DEFINITION, table)));
    value(await store.deleteDataSet(DEFINITION).andThen(() => pipeline.run(items(2))));
    expect(errorOf(await pipeline.sync(table)).message).toMatch(
      /"items" holds the data of another data set, named "shop\/items".*takeOver/,
    );
  });

  test('a run that the database refuses is passed over once a later one corrects it', async () => {
    const pipeline = pipelineOn(await memoryStore(), DEDUPE);
    const { database, table } = newTable();
    database.exec("CREATE TABLE items (id INTEGER, name TEXT CHECK (name <> 'bad'))");
    const run = (name) => pipeline.run([{ id: 1, name }]).andThen(() => pipeline.sync(table));
    value(await run('good'));
    expect(errorOf(await run('bad')).message).toContain('CHECK');
    expect(stepsOf(await run('mended'))).toEqual(['whole 3']);
  });

  test("SQLite's times all get more digits when their type does", async () => {
    const store = await memoryStore();
    const { database, table } = newTable();
    for (const [id, unit] of ['millis', 'micros'].entries()) {
      const pipeline = pipelineOn(store, {
        ...DEDUPE,
        schema: schemaOf({ id: 'int', at: logical('long', `timestamp-${unit}`) }),
      });
      value(
        await pipeline
          .run([{ id, at: '2024-03-05T09:30:00.1Z' }])
          .andThen(() => pipeline.sync(table)),
      );
    }
    expect(database.prepare('SELECT DISTINCT at FROM items').pluck().all()).toEqual([
      '2024-03-05T09:30:00.100000Z',
    ]);
  });

  test('a signal ends it between batches, and nothing of that run stays', async () => {
    const pipeline = pipelineOn(await memoryStore(), DEDUPE);
    const { database, table } = newTable();
    value(await pipeline.run(items(1)).andThen(() => pipeline.sync(table)));
    value(await pipeline.run(items(100_000)));
    expect(errorOf(await pipeline.sync(table, { signal: AbortSignal.timeout(5) })).code).toBe(
      'cancelled',
    );
    expect(idsIn(database)).toEqual([0]);
    expect(database.prepare('SELECT name FROM sqlite_temp_master').all()).toEqual([]);
  });
});

describe('mistakes', () => {
  test('what is missing is named', async () => {
    const store = await memoryStore();
    const { table } = newTable();
    const graphOnly = pipelineOn(store);
    expect(errorOf(await graphOnly.sync(table)).code).toBe('not-found');
    expect(
      errorOf(await graphOnly.run(items(1)).andThen(() => graphOnly.sync(table))).message,
    ).toContain('keepRows');
    const rowsOnly = pipelineOn(store, { entity: 'rows', rdf: undefined });
    value(await rowsOnly.run(items(1)));
    expect(errorOf(await rowsOnly.sync(oxigraph(new Store(), { graph }))).code).toBe('no-graph');
  });

  test.each([
    [() => new Store(), /Expected a destination/],
    [
      () => oxigraph(new Store(), { graph: 'a> { ?s ?p ?o }' }),
      /"graph" must be a valid, absolute IRI/,
    ],
    [() => oxigraph(new Store(), { graph: 'urn:turtlelake:commits' }), /cannot start with/],
    [() => oxigraph(undefined, { graph }), /Expected a Store/],
    [
      () => postgres('postgres://user:secret@host', { table: 'a' }),
      /^Expected a Pool or a Client from 'pg', or a PGlite\.$/,
    ],
    [() => sqlite(new Sqlite(':memory:'), { tables: 'a' }), /Did you mean "table"/],
    [() => sqlite(new Sqlite(':memory:'), { table: 'Turtlelake_Commits' }), /turtlelake's own/],
    [() => duckdb({ run() {} }, { table: 'a' }), /not its connection/],
    [() => parquetFile(), /must be a path/],
    [() => parquetFile(new URL(BASE)), /URL of a file/],
  ])('%s', async (make, message) => {
    const pipeline = pipelineOn(await memoryStore());
    expect(errorOf(await pipeline.sync(make()))).toMatchObject({
      code: 'invalid-options',
      message: expect.stringMatching(message),
    });
  });

  test.each(['a\0b', ['a\0b']])('PostgreSQL is not sent a NUL in %j', async (text) => {
    const target = (await EMBEDDED.pglite())();
    const pipeline = pipelineOn(await memoryStore(), { ...DEDUPE, schema: undefined });
    value(await pipeline.run([{ id: 1, text }]));
    expect(errorOf(await pipeline.sync(target.connect())).message).toMatch(
      /column "text".*U\+0000/,
    );
  });
});

describe('sharing a database with the host', () => {
  test("the host's own writes to SQLite outlast a sync that fails, and it sees no part of one", async () => {
    const pipeline = pipelineOn(await memoryStore(), DEDUPE);
    const { database, table } = newTable();
    database.exec('CREATE TABLE ticks (rows); CREATE TABLE items (id INTEGER CHECK (id < 150000))');
    value(await pipeline.run(items(150_001)));
    let ticks = 0;
    const tick = database.prepare('INSERT INTO ticks SELECT count(*) FROM items');
    const timer = setInterval(() => (ticks++, tick.run()), 1);
    const error = errorOf(await pipeline.sync(table));
    clearInterval(timer);
    expect(error).toMatchObject({ code: 'database-failed', retryable: false });
    expect(ticks).toBeGreaterThan(1);
    expect(database.prepare('SELECT count(*), max(rows) FROM ticks').raw().get()).toEqual([
      ticks,
      0,
    ]);
  });

  test("nor do the host's writes between any two of a sync's steps", async () => {
    const pipeline = pipelineOn(await memoryStore(), DEDUPE);
    const { database, table } = newTable();
    database.exec('CREATE TABLE ticks (tick); CREATE TABLE items (id INTEGER CHECK (id < 0))');
    value(await pipeline.run(items(1)));
    let outcome;
    void pipeline.sync(table).then((ended) => (outcome = ended));
    let ticks = 0;
    for (; outcome === undefined; await (++ticks % 5000 ? null : setImmediate()))
      database.exec('INSERT INTO ticks VALUES (1)');
    expect(errorOf(outcome).message).toContain('CHECK');
    expect(database.prepare('SELECT count(*) FROM ticks').pluck().get()).toBe(ticks);
  });

  test("the host's open transaction in SQLite is neither committed nor rolled back", async () => {
    const pipeline = pipelineOn(await memoryStore(), DEDUPE);
    const { database, table } = newTable();
    database.exec('BEGIN');
    expect(
      errorOf(await pipeline.run(items(1)).andThen(() => pipeline.sync(table))).message,
    ).toContain('transaction');
    expect(database.inTransaction).toBe(true);
  });

  test('a reader of Oxigraph sees one whole graph or the other, from many parts', async () => {
    const pipeline = pipelineOn(await memoryStore({ maxFileBytes: 20_000 }));
    const store = new Store();
    const seen = new Set();
    const look = () =>
      seen.add(
        Number(
          store.query(`SELECT (COUNT(*) AS ?n) { GRAPH <${graph}> { ?s a ?class } }`)[0].get('n')
            .value,
        ),
      );
    const timer = setInterval(look, 0);
    for (const count of [3000, 2000]) {
      value(
        await pipeline.run(items(count)).andThen(() => pipeline.sync(oxigraph(store, { graph }))),
      );
      look();
    }
    clearInterval(timer);
    expect([...seen].filter(Boolean)).toEqual([3000, 2000]);
  });

  test('a table is not made anew at the cost of a column of the user', async () => {
    const store = await memoryStore();
    const { database, table } = newTable();
    const before = pipelineOn(store, DEDUPE);
    value(await before.run(items(1)).andThen(() => before.sync(table)));
    database.exec('ALTER TABLE items ADD COLUMN mine');
    const after = pipelineOn(store, { ...DEDUPE, schema: schemaOf({ id: 'string' }) });
    value(await after.run([{ id: 'a' }], { rebuild: true }));
    expect(errorOf(await after.sync(table)).message).toMatch(/would lose your "mine"/);
  });
});

test('the LOAD statement names the snapshot under the alternate location', async () => {
  const pipeline = pipelineOn(await memoryStore({ alternateLocation: '/mnt/my lake>/' }), DEDUPE);
  value(await pipeline.run(items(1)));
  const change = value(await pipeline.run(items(2)));
  const snapshot = value(await pipeline.snapshot());
  expect(value(loadStatement(snapshot, { graph, with: 'global' }))).toBe(
    `LOAD WITH 'global' <dir:/mnt/my%20lake%3E/${snapshot.directory}/rdf.ttl.gz> INTO GRAPH <${graph}>`,
  );
  expect(errorOf(loadStatement(change, { graph })).message).toContain('snapshot');
  expect(errorOf(loadStatement(snapshot, { graph: 'a>' })).code).toBe('invalid-options');
});
