import { expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import { IncrementalDeduper, Pipeline } from '../../src/index.js';
import { graphOf } from '../support/graphs.js';
import { BASE, tempDir, value } from '../support/helpers.js';
import { AIRPORT_FILES, dataPath, dataText } from './data.js';

const frequencies = (year) => readFiles(dataPath(`ourairports/frequencies-${year}-08-22.csv`));

test.each([
  ['a schema', AIRPORT_FILES.find(({ entity }) => entity === 'frequencies').schema],
  ['none', undefined],
])('a year of changes to the frequencies, with %s, leads to the new graph', async (_, schema) => {
  const store = value(await openStore(tempDir(), { threads: 2, splitBytes: 300_000 }));
  const common = { entity: 'frequencies', schema, rdf: { base: BASE, subject: 'frequency/{id}' } };
  const keys = { strategy: 'incremental-dedupe', uniqueKeys: ['$.id'], deleteMissing: true };
  const pipeline = value(Pipeline.create(store, { ...common, ...keys, model: 'kept' }));
  expect(value(await pipeline.run(frequencies(2025))).counts.inserted).toBe(30_153);
  expect(value(await pipeline.run(frequencies(2026)))).toMatchObject({
    kind: 'change',
    counts: { inserted: 191, updated: 110, unchanged: 30_039, deleted: 4, missing: 4, stale: 0 },
  });

  const fresh = await Pipeline.create(store, { ...common, model: 'fresh' }).asyncAndThen((other) =>
    other.run(frequencies(2026)),
  );
  const graph = await graphOf(store, value(await pipeline.snapshot()));
  expect(graph).toHaveLength(211_288);
  expect(graph).toEqual(await graphOf(store, value(fresh)));
});

test("the bookstore's categories and authors give four records", async () => {
  const uniqueKeys = ['$.store.book[*].category', '$.store.book[*].author'];
  const bookstore = JSON.parse(dataText('vendor-examples/bookstore.json'));
  const deduper = value(IncrementalDeduper.create({ uniqueKeys }));
  value(deduper.push([bookstore, bookstore]));
  expect([...deduper.records()]).toEqual(bookstore.store.book);

  const report = await openStore(tempDir())
    .andThen((store) => Pipeline.create(store, { model: 'm', entity: 'books', uniqueKeys }))
    .andThen((pipeline) => pipeline.run(readFiles(dataPath('vendor-examples/bookstore.json'))));
  expect(value(report).counts.inserted).toBe(4);
});
