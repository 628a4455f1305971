import { parse } from 'csv-parse/sync';
import oxigraph from 'oxigraph';
import { expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import { Pipeline } from '../../src/index.js';
import { byN3 } from '../support/graphs.js';
import { BASE, tempDir, value } from '../support/helpers.js';
import { AIRPORT_FILES, dataPath, dataText } from './data.js';
import { expectAccepted } from './parsers.js';

const graph = new oxigraph.Store();
const rowsOf = (file) => parse(dataText(`ourairports/${file}`), { columns: true });
const select = (query) =>
  graph
    .query(`BASE <${BASE}> ${query}`)
    .map((row) => Object.fromEntries([...row].map(([name, term]) => [name, term.value])));

test.each(AIRPORT_FILES)(
  '$file gives its counts on worker threads',
  async ({ entity, file, rows, triples, schema, subject, fields }) => {
    const store = value(
      await openStore(tempDir(), {
        threads: 2,
        splitBytes: entity === 'countries' ? 10_000 : 200_000,
        maxFileBytes: 300_000,
      }),
    );
    const pipeline = value(
      Pipeline.create(store, {
        model: 'airports',
        entity,
        schema,
        rdf: { base: BASE, subject, fields },
      }),
    );
    const report = value(await pipeline.run(readFiles(dataPath(`ourairports/${file}`))));
    expect(report).toMatchObject({
      workers: 2,
      counts: { read: rows, inserted: rows },
      skippedColumns: [],
    });

    const before = graph.size;
    for (const part of report.files) {
      const text = value(await store.readText(part));
      expect(Buffer.byteLength(text)).toBeLessThanOrEqual(300_000);
      expectAccepted(text, 'turtle', part.triples);
      graph.load(text, { format: 'text/turtle' });
    }
    expect(graph.size - before).toBe(triples);

    const [manifest] = value(await store.listRuns({ model: 'airports', entity }));
    expect(manifest.totals).toEqual({ rows, triples });
    for (const description of [manifest.descriptor, manifest.ontology]) {
      const text = value(await store.readText(description));
      expectAccepted(text, 'trig', byN3(text, 'trig').length);
    }
  },
);

test('SPARQL joins the files, and NA is still Namibia', () => {
  const navaids = rowsOf('navaids.csv').filter((row) => row.iso_country === 'NA');
  const [answer] = select(`SELECT (COUNT(*) AS ?count) (MIN(?latitude) AS ?south) WHERE {
    ?navaid <navaids#iso_country> [ <countries#name> "Namibia" ]; <navaids#latitude_deg> ?latitude }`);
  expect(navaids.length).toBeGreaterThan(0);
  expect([Number(answer.count), Number(answer.south)]).toEqual([
    navaids.length,
    Math.min(...navaids.map((row) => Number(row.latitude_deg))),
  ]);
  expect(
    select('SELECT ?local WHERE { [] <regions#code> "AD-02"; <regions#local_code> ?local }'),
  ).toEqual([{ local: '02' }]);
});

test('every longitude and every name arrives exactly', () => {
  const pairs = (rows, key, convert) =>
    new Map(rows.filter((row) => row[key]).map((row) => [row.id, convert(row[key])]));
  const longitudes = select(
    'SELECT * WHERE { [] <navaids#id> ?id; <navaids#longitude_deg> ?longitude }',
  );
  expect(pairs(longitudes, 'longitude', Number)).toEqual(
    pairs(rowsOf('navaids.csv'), 'longitude_deg', Number),
  );
  const keywords = select('SELECT * WHERE { [] <regions#id> ?id; <regions#keywords> ?keywords }');
  expect(pairs(keywords, 'keywords', String)).toEqual(
    pairs(rowsOf('regions.csv'), 'keywords', String),
  );
});
