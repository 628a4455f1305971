import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import { graphOf } from '../support/graphs.js';
import {
  bytesOf,
  decimal,
  errorOf,
  logical,
  schemaOf,
  tempDir,
  tempFile,
  value,
} from '../support/helpers.js';
import {
  csvOf,
  items,
  memoryStore,
  pipelineOn,
  readAll,
  recordsIn,
  triplesOf,
} from '../support/pipelines.js';

const filter = ({ id }) => id % 2 === 0;
const transform = ({ id, name }) => (id === 0 ? null : { id, name: name.toUpperCase() });
const moduleOf = (name, code) => pathToFileURL(tempFile(name, code));

test.each([
  ['functions, on the calling thread', () => ({ filter, transform }), 0],
  [
    'async functions',
    () => ({
      filter: async (record) => filter(record),
      transform: async (record) => transform(record),
    }),
    0,
  ],
  [
    'modules, on workers',
    () => ({
      filter: moduleOf('a.cjs', `module.exports = ${filter}`),
      transform: moduleOf('a.mjs', `export const transform = ${transform}`),
    }),
    2,
  ],
])('a filter and a transform run as %s', async (_, code, workers) => {
  const store = value(await openStore(tempDir(), { threads: 2, splitBytes: 200 }));
  const report = value(
    await pipelineOn(store, code()).run(readFiles(tempFile('a.csv', csvOf(items(100))))),
  );
  expect(report).toMatchObject({ workers, counts: { read: 100, inserted: 49, filtered: 51 } });
  expect(await graphOf(store, report)).toEqual(
    triplesOf(items(100).filter(filter).slice(1).map(transform)),
  );
});

test('records are typed, and an outputSchema lets them change shape', async () => {
  const definition = {
    schema: schemaOf({ id: 'long', day: logical('int', 'date') }),
    outputSchema: schemaOf({ next: 'long', year: 'int' }),
    transform: ({ id, day }) => ({ next: id + 1n, year: day.slice(0, 4) }),
  };
  expect(await recordsIn('id,day\n9007199254740993,Mar 5 2024\n', definition)).toEqual([
    { next: 9007199254740994n, year: 2024 },
  ]);
});

test.each([
  ['returns nothing', { transform: () => {} }, /Return a record/],
  ['adds a field', { transform: (record) => ({ ...record, more: 1 }) }, /"more".*outputSchema/],
  [
    'adds a key to an element',
    { schema: undefined, transform: (record) => ({ ...record, lines: [{ qty: 1 }] }) },
    /"qty" in "lines".*outputSchema/,
  ],
  [
    'returns a code for an inferred number',
    { schema: undefined, transform: (record) => ({ ...record, id: '007' }) },
    /"007".*outputSchema/,
  ],
  ['is no module', { transform: new URL('file:///nowhere.mjs') }, /module.*cannot be used/],
  ['returns a bad value', { transform: () => ({ id: 'x' }) }, /line 1, record 1, column "id"/],
  ['throws', { filter: () => JSON.parse('{') }, /line 1.*threw/],
])('code that %s fails the run', async (_, code, message) => {
  expect(
    errorOf(
      await pipelineOn(await memoryStore(), code).run(
        bytesOf('{"id":1,"name":"a","lines":[{"q":1}]}'),
      ),
    ).message,
  ).toMatch(message);
});

test('a row whose transform throws can be quarantined, with its source text', async () => {
  const pipeline = pipelineOn(await memoryStore(), { transform, onBadRow: 'quarantine' });
  value(await pipeline.run(bytesOf('id,name\n1,a\n2,\n')));
  expect(value(await pipeline.badRows())).toMatchObject([{ line: 3, text: '2,' }]);
});

test('a filter that keeps state sees each record once, even if the schema widens late', async () => {
  const seen = new Set();
  const filter = ({ id }) => seen.size < seen.add(id).size;
  const file = tempFile(
    'a.csv',
    `id,name\n${items(5000)
      .map(({ id }) => `${id},5\n`)
      .join('')}5000,"a\n1,b"\n`,
  );
  const pipeline = pipelineOn(await memoryStore({ splitBytes: 100 }), {
    schema: undefined,
    filter,
  });
  expect(value(await pipeline.run(readFiles(file))).counts).toMatchObject({
    inserted: 5001,
    filtered: 0,
  });
});

test('code that changes nothing leaves the graph as it was', async () => {
  const text = '{"u":"n/a","all":[0.12345678901234567890123]}\n{"u":12345678901234567890}';
  const { sample } = value(await readAll(text));
  for (const code of [{ filter: () => true }, { transform: (record) => record }])
    expect(value(await readAll(text, code)).sample).toBe(sample);
});

describe('under decimal commas', () => {
  const schema = schemaOf({
    id: 'int',
    sum: decimal(9, 3),
    note: 'string',
    more: { type: 'array', items: decimal(9, 3) },
  });
  const read = (transform) =>
    readAll('id;sum;note;more\n1;2,5;1.250-;[3.5]\n', {
      schema,
      decimalSeparator: ',',
      transform,
    });

  test.each([
    ['its own decimal', ({ sum }) => sum, '2.500'],
    ['one from an array', ({ more }) => more[0], '3.500'],
    ["the source's text", ({ note }) => note, '-1250.000'],
    ['a comma', () => '1.000,5', '1000.500'],
    ['a point that groups nothing', () => '12.50', '12.500'],
  ])('a transform may return %s', async (_, sumOf, sum) => {
    const { records } = value(await read((record) => ({ ...record, sum: sumOf(record) })));
    expect(records).toMatchObject([{ sum, more: ['3.500'] }]);
  });

  test('a point that could mean either is refused', async () => {
    expect(errorOf(await read((record) => ({ ...record, sum: '1.250' }))).message).toMatch(
      /Return a number/,
    );
  });
});

test('a promise of another realm is awaited', async () => {
  const [filter, transform] = runInNewContext(
    '[async ({ id }) => id > 0, async (record) => record]',
  );
  expect(await recordsIn(items(2), { filter, transform })).toEqual(items(1, 1));
});

test('a value for a column that has only been empty asks for an output schema', async () => {
  const transform = (record) => ({ ...record, status: 'new' });
  const { message } = errorOf(
    await readAll('id,status\n1,\n', { transform, onBadRow: 'quarantine' }),
  );
  expect(message).toMatch(/"status".*outputSchema/);
});
