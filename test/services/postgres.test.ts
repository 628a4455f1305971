import pg from 'pg';
import { expect, inject, onTestFinished, test } from 'vitest';
import { postgres } from '../../src/adapters/postgres/index.js';
import { errorOf, schemaOf, value } from '../support/helpers.js';
import { APPEND, DEDUPE, items, memoryStore, pipelineOn } from '../support/pipelines.js';
import { openPool } from '../support/targets.js';

const countIn = async (client, table) =>
  Number((await client.query(`SELECT count(*) FROM ${table}`)).rows[0].count);

/** Calls `act` when a delivery has handed over its first batch. */
const midway = (destination, act) => ({
  label: destination.label,
  inspect: () => destination.inspect(),
  apply(delivery) {
    let acting;
    const read = (rows) => (taker) =>
      rows.read({
        ...taker,
        put: (...given) => taker.put(...given).map(async () => void (await (acting ??= act()))),
      });
    return destination.apply({
      ...delivery,
      rows: () => delivery.rows().map((rows) => ({ ...rows, read: read(rows) })),
    });
  },
});

test('one client serves several syncs at once, into a schema, and is refused inside a transaction', async () => {
  const client = new pg.Client({ ...inject('postgres'), query_timeout: 30_000 });
  await client.connect();
  onTestFinished(() => client.end());
  await client.query('CREATE SCHEMA "My Schema"');
  const pipeline = pipelineOn(await memoryStore(), DEDUPE);
  const sync = (table) => pipeline.sync(postgres(client, { schema: 'My Schema', table }));
  value(await pipeline.run(items(50_000)));
  (await Promise.all(['a', 'b'].map(sync))).forEach(value);
  expect([await countIn(client, '"My Schema".a'), await countIn(client, '"My Schema".b')]).toEqual([
    50_000, 50_000,
  ]);
  expect(await countIn(client, '"My Schema".turtlelake_commits')).toBe(2);
  await client.query('BEGIN');
  expect(errorOf(await sync('c')).message).toContain('Pass a Pool');
});

test('readers go on with the old rows during a full refresh', async () => {
  const pool = openPool();
  const table = postgres(pool, { table: 'refreshed' });
  const pipeline = pipelineOn(await memoryStore(), { keepRows: true });
  value(await pipeline.run(items(5)).andThen(() => pipeline.sync(table)));
  let seen;
  value(await pipeline.run(items(50_000)));
  value(await pipeline.sync(midway(table, async () => (seen = await countIn(pool, 'refreshed')))));
  expect([seen, await countIn(pool, 'refreshed')]).toEqual([5, 50_000]);
});

test('a connection that is lost in mid-run gives a retryable error, and the retry no duplicate', async () => {
  const pool = openPool();
  const own = new pg.Pool({ ...inject('postgres'), application_name: 'doomed' });
  onTestFinished(() => own.end());
  const table = postgres(own, { table: 'appended' });
  const pipeline = pipelineOn(await memoryStore(), { ...APPEND, keepRows: true });
  value(await pipeline.run(items(5)).andThen(() => pipeline.sync(table)));
  value(await pipeline.run(items(50_000)));
  const cut = () =>
    pool.query(
      "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = 'doomed'",
    );
  expect(errorOf(await pipeline.sync(midway(table, cut)))).toMatchObject({
    code: 'database-failed',
    retryable: true,
  });
  value(await pipeline.sync(table));
  expect(await countIn(pool, 'appended')).toBe(50_005);
});

test('a row that the server refuses in a COPY leaves the connection usable', async () => {
  const pool = openPool();
  await pool.query('CREATE TABLE checked (id INTEGER CHECK (id <> 77))');
  const pipeline = pipelineOn(await memoryStore(), DEDUPE);
  const sync = () => pipeline.sync(postgres(pool, { table: 'checked' }));
  expect(errorOf(await pipeline.run(items(200_000)).andThen(sync)).message).toContain(
    'checked_id_check',
  );
  await pool.query('ALTER TABLE checked DROP CONSTRAINT checked_id_check');
  value(await sync());
  expect([await countIn(pool, 'checked'), pool.totalCount]).toEqual([200_000, 1]);
});

test("a wider type keeps the table, with its user's index and the rows that refer to it in a change", async () => {
  const pool = openPool();
  const store = await memoryStore();
  const run = async (type, record) => {
    const pipeline = pipelineOn(store, { ...DEDUPE, schema: schemaOf({ id: 'int', size: type }) });
    value(
      await pipeline
        .run([record])
        .andThen(() => pipeline.sync(postgres(pool, { table: 'widened' }))),
    );
  };
  await run('int', { id: 1, size: 1 });
  await pool.query('CREATE INDEX by_size ON widened (size)');
  await run(['null', 'long'], { id: 2, size: 2 ** 40 });
  await pool.query(
    'CREATE TABLE notes (id INTEGER REFERENCES widened ON DELETE CASCADE); INSERT INTO notes VALUES (1)',
  );
  await run(['null', 'long'], { id: 1, size: null });
  expect((await pool.query('SELECT size FROM widened ORDER BY id')).rows).toEqual([
    { size: null },
    { size: '1099511627776' },
  ]);
  expect([
    await countIn(pool, 'notes'),
    await countIn(pool, "pg_indexes WHERE indexname = 'by_size'"),
  ]).toEqual([1, 1]);
});

test('tables of one name in two schemas of a search path have a token each', async () => {
  const pool = openPool();
  await pool.query('CREATE SCHEMA a; CREATE SCHEMA b');
  const pools = ['public', 'a,public', 'b,public'].map(
    (path) => new pg.Pool({ ...inject('postgres'), options: `-c search_path=${path}` }),
  );
  onTestFinished(() => Promise.all(pools.map((one) => one.end())));
  const pipeline = pipelineOn(await memoryStore(), DEDUPE);
  for (const count of [1, 2]) {
    value(await pipeline.run(items(count)));
    for (const one of pools) value(await pipeline.sync(postgres(one, { table: 'tenant' })));
  }
  expect([await countIn(pool, 'a.tenant'), await countIn(pool, 'b.tenant')]).toEqual([2, 2]);
});

test('a signal ends the wait for a lock, and the run is not committed afterwards', async () => {
  const pool = openPool();
  const table = postgres(pool, { table: 'locked' });
  const pipeline = pipelineOn(await memoryStore(), DEDUPE);
  value(await pipeline.run(items(1)).andThen(() => pipeline.sync(table)));
  value(await pipeline.run(items(2)));
  const holder = await pool.connect();
  await holder.query('BEGIN; LOCK TABLE locked IN SHARE MODE');
  expect(errorOf(await pipeline.sync(table, { signal: AbortSignal.timeout(300) })).code).toBe(
    'cancelled',
  );
  await holder.query('COMMIT').finally(() => holder.release());
  await expect.poll(() => pool.totalCount - pool.idleCount).toBe(0);
  expect(await countIn(pool, 'locked')).toBe(1);
});
