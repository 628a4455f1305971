import { PassThrough } from 'node:stream';
import Sqlite from 'better-sqlite3';
import { Store } from 'oxigraph';
import { expect, test } from 'vitest';
import { oxigraph } from '../../src/adapters/oxigraph/index.js';
import { sqlite } from '../../src/adapters/sqlite/index.js';
import { Ingestor } from '../../src/index.js';
import { bytesOf, errorOf, schemaOf, value } from '../support/helpers.js';
import { DEFINITION, items } from '../support/pipelines.js';

function setUp() {
  const database = new Sqlite(':memory:');
  const create = (changes) =>
    value(
      Ingestor.create(sqlite(database, { table: 'items' }), {
        name: 'queue',
        schema: DEFINITION.schema,
        ...changes,
      }),
    );
  return { create, database, all: (sql) => database.prepare(sql).raw().all() };
}

test('messages of CSV are numbered, and one with a bad row adds nothing', async () => {
  const { create, all } = setUp();
  const ingestor = create({ csv: { header: false } });
  expect(value(await ingestor.write(bytesOf('1,a\n2,b\n')))).toEqual({
    commitToken: '1',
    rows: 2,
    committed: true,
  });
  expect(errorOf(await ingestor.write(bytesOf('3,c\nx,d\n'))).location).toMatchObject({
    line: 2,
    column: 'id',
  });
  expect(value(await create().write([{ id: 5 }])).commitToken).toBe('2');
  expect(all('SELECT * FROM items')).toEqual([
    [1, 'a'],
    [2, 'b'],
    [5, null],
  ]);
});

test('a batch that does not fill goes in after its wait, and leaving the loop ends the source', async () => {
  const { create, all } = setUp();
  const queue = new PassThrough({ objectMode: true });
  const sizes = [];
  for (const item of items(3)) queue.write(item);
  for await (const batch of create({ batchSize: 2, maxWaitMillis: 20 }).ingest(queue)) {
    if (sizes.push(value(batch).rows) === 3) break;
    if (sizes.length === 2) queue.write({ id: 9 });
  }
  expect(sizes).toEqual([2, 1, 1]);
  expect(all('SELECT id FROM items').flat()).toEqual([0, 1, 2, 9]);
  await expect.poll(() => queue.destroyed).toBe(true);
});

test('a source that fails, or a signal, gives no token for what was waiting', async () => {
  function* failing() {
    yield* items(3);
    throw new Error('The broker is gone.');
  }
  const stalled = new PassThrough({ objectMode: true });
  for (const item of items(3)) stalled.write(item);
  for (const [source, code, millis] of [
    [failing(), 'source-failed', 60_000],
    [stalled, 'cancelled', 300],
  ]) {
    const { create, all } = setUp();
    const outcomes = [];
    for await (const batch of create({ batchSize: 2, maxWaitMillis: 60_000 }).ingest(source, {
      signal: AbortSignal.timeout(millis),
    }))
      outcomes.push(
        batch.match(
          ({ commitToken }) => commitToken,
          (error) => error.code,
        ),
      );
    expect(outcomes).toEqual(['1', code]);
    expect(all('SELECT id FROM items').flat()).toEqual([0, 1]);
  }
});

test('children stay with their parents from batch to batch', async () => {
  const { create, all } = setUp();
  const schema = schemaOf({
    name: 'string',
    lines: { type: 'array', items: schemaOf({ sku: 'string' }, {}, 'line') },
  });
  for (const name of ['a', 'b'])
    value(await create({ schema }).write([{ name, lines: [{ sku: name }] }]));
  expect(
    all('SELECT name, sku FROM items JOIN items_lines ON items__row = _row ORDER BY 1'),
  ).toEqual([
    ['a', 'a'],
    ['b', 'b'],
  ]);
});

test("it adds columns, and refuses another's table, another type and a graph", async () => {
  const { create, all } = setUp();
  value(await create().write(items(1)));
  expect(errorOf(await create({ name: 'other' }).write(items(1))).code).toBe('not-owner');
  expect(
    errorOf(await create({ schema: schemaOf({ id: 'string' }) }).write([{ id: 'a' }])).code,
  ).toBe('table-mismatch');
  value(
    await create({
      name: 'other',
      takeOver: true,
      schema: schemaOf({ id: 'int', size: 'int' }),
    }).write([{ id: 1, size: 2 }]),
  );
  expect(all('SELECT * FROM items')).toEqual([
    [0, 'item 0', null],
    [1, null, 2],
  ]);
  const toGraph = Ingestor.create(oxigraph(new Store(), { graph: 'urn:a' }), {
    name: 'queue',
    schema: DEFINITION.schema,
  });
  expect(errorOf(await value(toGraph).write(items(1))).code).toBe('no-graph');
});

test('no batch is taken for a repeat by mistake, and a table that was dropped is made again', async () => {
  const { create, all, database } = setUp();
  value(await create().write(items(1)));
  expect(value(await create().write(items(1), { commitToken: 1 })).committed).toBe(true);
  database.exec('DROP TABLE items');
  const outcomes = [];
  for await (const batch of create({ batchSize: 1 }).ingest(items(2), { tokenOf: () => 5 }))
    outcomes.push(
      batch.match(
        ({ rows }) => rows,
        ({ code }) => code,
      ),
    );
  expect([outcomes, all('SELECT id FROM items')]).toEqual([[1, 'invalid-options'], [[0]]]);
});

test('tokenOf gets the very record of the source', async () => {
  const queue = items(3);
  const tokens = [];
  const options = { tokenOf: (record) => queue.indexOf(record) };
  for await (const batch of setUp().create({ batchSize: 2 }).ingest(queue, options))
    tokens.push(value(batch).commitToken);
  expect(tokens).toEqual(['1', '2']);
});

test("only a batch's last record needs a token", async () => {
  const queue = [{ id: 1 }, { id: 2, place: { offset: 7 } }];
  const batches = setUp()
    .create()
    .ingest(queue, { tokenOf: ({ place }) => place.offset });
  expect((await Array.fromAsync(batches)).map(value)).toMatchObject([
    { commitToken: '7', rows: 2 },
  ]);
});
