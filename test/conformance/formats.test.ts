import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import { JsonPath } from '../../src/index.js';
import { graphOf } from '../support/graphs.js';
import { BASE, tempDir, value } from '../support/helpers.js';
import { pipelineOn, recordsIn } from '../support/pipelines.js';
import { AIRPORT_FILES, dataPath, dataText } from './data.js';

async function load(file, definition, splitBytes = 200_000) {
  const store = value(await openStore(tempDir(), { threads: 2, splitBytes }));
  const pipeline = pipelineOn(store, {
    schema: undefined,
    rdf: { base: BASE, subject: 'row/{id}' },
    ...definition,
  });
  return { store, report: value(await pipeline.run(readFiles(dataPath(file)))) };
}

test.each(readdirSync(dataPath('avro')).filter((name) => /^weather.*avro$/.test(name)))(
  '%s holds the rows of weather.json',
  async (name) => {
    const expected = dataText('avro/weather.json')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(await recordsIn(readFiles(dataPath(`avro/${name}`)))).toEqual(expected);
    expect(await recordsIn(readFiles(dataPath('avro/weather.json')))).toEqual(expected);
  },
);

test('syncInMeta.avro reads to its end, whole or split', async () => {
  const records = await recordsIn(readFiles(dataPath('avro/syncInMeta.avro')));
  expect(records.length).toBeGreaterThan(1000);
  expect(
    (await load('avro/syncInMeta.avro', { rdf: { base: BASE } }, 1000)).report.counts.read,
  ).toBe(records.length);
});

test('the earthquake feed has 1,707 records, with their values', async () => {
  const { store, report } = await load('usgs/earthquakes.json', { records: '$.features[*]' });
  const { features } = JSON.parse(dataText('usgs/earthquakes.json'));
  expect(report.counts.read).toBe(1707);
  expect(
    await recordsIn(readFiles(dataPath('usgs/earthquakes.json')), { records: '$.features[*]' }),
  ).toEqual(features);
  expect(await graphOf(store, report)).toContain(
    `<row/${features[0].id}> <items#properties_updated> "${features[0].properties.updated}"^^xsd:integer`,
  );
  expect(JsonPath.list(features).find(({ path }) => path === '$.id').isUnique).toBe(true);
});

test.each(AIRPORT_FILES)(
  '$file gives its counts with no schema',
  async ({ file, rows, triples }) => {
    const { store, report } = await load(`ourairports/${file}`);
    expect([report.counts.inserted, new Set(await graphOf(store, report)).size]).toEqual([
      rows,
      triples,
    ]);
  },
);

test('with no schema, 02 is still a code and NA is still North America', async () => {
  const regions = await recordsIn(readFiles(dataPath('ourairports/regions.csv')));
  expect([regions[0].local_code, regions.find(({ code }) => code === 'US-CA').continent]).toEqual([
    '02',
    'NA',
  ]);
});

test("the vendor's six paths give the results that it states", async () => {
  const document = JSON.parse(dataText('vendor-examples/bookstore.json'));
  const { book, bicycle } = document.store;
  const select = (path) => value(JsonPath.parse(path)).select(document);
  expect(select('$.store.book[*].author')).toEqual(book.map(({ author }) => author));
  expect(select('$..author')).toEqual(book.map(({ author }) => author));
  expect(select('$.store.*')).toEqual([book, bicycle]);
  expect(select('$.store.book[*].price')).toEqual([8.95, 12.99, 8.99, 22.99]);
  expect(select('$..book[2]')).toEqual([book[2]]);
  expect(select('$..book.length()')).toEqual([4]);
  expect(
    await recordsIn(readFiles(dataPath('vendor-examples/bookstore.json')), {
      records: '$.store.book[*]',
    }),
  ).toMatchObject(book);
});
