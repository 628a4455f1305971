import { describe, expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import { avroFile } from '../support/avro.js';
import { graphOf } from '../support/graphs.js';
import {
  bytesOf,
  errorOf,
  filesUnder,
  schemaOf,
  tempDir,
  tempFile,
  value,
} from '../support/helpers.js';
import {
  APPEND,
  csvOf,
  DEDUPE,
  DEFINITION,
  items,
  memoryStore,
  pipelineOn,
  triplesOf,
} from '../support/pipelines.js';

const QUARANTINE = { onBadRow: 'quarantine' };
const currentGraph = async (store) => graphOf(store, value(await store.snapshot(DEFINITION)));

test('bad rows are stored with their true place, reason and text, under threads', async () => {
  const lines = csvOf(items(300)).split('\n');
  const bad = { 2: 'x,a', 120: '1,"two\nlines",3', 250: '7' };
  const file = tempFile('a.csv', lines.map((line, index) => bad[index] ?? line).join('\r\n'));
  const directory = tempDir();
  const store = value(await openStore(directory, { threads: 2, splitBytes: 500 }));
  const pipeline = pipelineOn(store, QUARANTINE);
  expect(value(await pipeline.run(readFiles(file)))).toMatchObject({
    workers: 2,
    counts: { read: 300, inserted: 297, rejected: 3 },
  });
  expect(value(await pipeline.badRows())).toMatchObject([
    {
      file,
      line: 3,
      column: 'id',
      value: 'x',
      reason: expect.stringContaining('whole number'),
      text: 'x,a',
      header: 'id,name\r\n',
    },
    { line: 121, text: bad[120] },
    { line: 252, text: '7' },
  ]);

  expect(
    errorOf(await pipelineOn(store, { ...QUARANTINE, maxBadRows: 2 }).run(readFiles(file))),
  ).toMatchObject({ code: 'too-many-bad-rows', location: { line: 252 } });
  value(await store.deleteDataSet(DEFINITION));
  expect(filesUnder(directory)).toEqual(['Catalog/store.json']);
});

describe('replay', () => {
  const records = [
    { id: 0, name: 'ok' },
    { id: 2 ** 40, name: 'long "1"' },
  ];
  const wider = { ...QUARANTINE, schema: schemaOf({ id: 'long', name: 'string' }) };

  test.each([
    ['CSV', bytesOf(`Title\nname;id\nok;0\n"long ""1""";${2 ** 40}`)],
    [
      'JSON Lines',
      bytesOf(records.map((record) => JSON.stringify(record)).join('\n')),
      { format: 'jsonl' },
    ],
    ['JSON', bytesOf(JSON.stringify({ all: records }, null, 2)), { records: '$.all' }],
    [
      'arrays of values',
      bytesOf(JSON.stringify([['name', 'id'], ...records.map(({ id, name }) => [name, id])])),
    ],
    ['Avro', avroFile(wider.schema, records)],
    ['objects', records],
  ])('adds rows of %s once the definition takes them', async (_, source, options) => {
    const store = await memoryStore();
    const narrow = pipelineOn(store, { ...QUARANTINE, ...options });
    value(await narrow.run(source));
    const before = value(await narrow.badRows());
    expect(value(await narrow.replay()).counts).toMatchObject({ read: 1, rejected: 1 });
    expect(value(await narrow.badRows()).map(({ line, record }) => [line, record])).toEqual(
      before.map(({ line, record }) => [line, record]),
    );

    const pipeline = pipelineOn(store, { ...wider, ...options });
    expect(value(await pipeline.replay())).toMatchObject({
      kind: 'change',
      counts: { inserted: 1, rejected: 0 },
    });
    expect(await currentGraph(store)).toEqual(triplesOf(records));
    expect(errorOf(await pipeline.replay()).code).toBe('no-input');
  });

  test('a fix may correct the text, give a record or drop the row, over several appends', async () => {
    const store = await memoryStore();
    const pipeline = pipelineOn(store, { ...QUARANTINE, ...APPEND });
    for (const rows of ['zero,item 0\n', 'one,item 1\nTotal,2\n'])
      value(await pipeline.run(bytesOf(`id,name\n${rows}`)));
    const fixes = { zero: '0,item 0', one: { id: 1, name: 'item 1' }, Total: null };
    expect(
      value(await pipeline.replay({ fix: async (row) => fixes[row.value] })).counts,
    ).toMatchObject({
      read: 3,
      inserted: 2,
      filtered: 1,
    });
    expect(await currentGraph(store)).toEqual(triplesOf(items(2)));
  });
});

test('a row that cannot be written is quarantined too, until a full refresh replaces it', async () => {
  const store = await memoryStore();
  const pipeline = pipelineOn(store, {
    ...QUARANTINE,
    schema: schemaOf({ id: ['null', 'int'], name: 'string' }),
  });
  const report = value(await pipeline.run(bytesOf('id,name\n0,item 0\n,no key\n1,item 1\n')));
  expect([report.counts.rejected, await graphOf(store, report)]).toEqual([1, triplesOf(items(2))]);
  expect(value(await pipeline.badRows())).toMatchObject([{ line: 3, text: ',no key' }]);
  value(await pipeline.run(items(2)));
  expect(value(await pipeline.badRows())).toEqual([]);
});

test('a value that JSON cannot show is not replayed as its description', async () => {
  const pipeline = pipelineOn(await memoryStore(), { ...DEDUPE, onBadRow: 'quarantine' });
  value(await pipeline.run([{ id: 1 }, { id: 2, name: new ArrayBuffer(1) }]));
  expect(value(await pipeline.replay()).counts).toMatchObject({ inserted: 0, rejected: 1 });
});
