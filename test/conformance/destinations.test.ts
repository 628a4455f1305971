import { parse } from 'csv-parse/sync';
import { Parser } from 'n3';
import { expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import { Pipeline } from '../../src/index.js';
import { BASE, tempDir, value } from '../support/helpers.js';
import { EMBEDDED, isSql, parquetTarget, SERVED } from '../support/targets.js';
import { AIRPORT_FILES, dataPath, dataText } from './data.js';

const { schema } = AIRPORT_FILES.find(({ entity }) => entity === 'frequencies');
const fileOf = (year) => `ourairports/frequencies-${year}-08-22.csv`;
const isNumber = (name) => /id$|ref$|mhz$/.test(name);
const showRow = (row) =>
  JSON.stringify(
    Object.entries(row).map(([name, cell]) => [
      name,
      isNumber(name) && (cell ?? '') !== '' ? Number(cell) : (cell ?? ''),
    ]),
  );
const showTriple = (s, p, o) => `${s} ${p} ${isNumber(p) ? Number(o) : o}`;

const TARGETS = { ...EMBEDDED, ...SERVED, parquet: async () => parquetTarget };
// The one by updates differs from the other only in its server.
delete TARGETS['sparql, by updates'];

test.each(Object.keys(TARGETS))('both days of the frequencies reach %s', async (name) => {
  const target = await (await TARGETS[name]())();
  const store = value(await openStore(tempDir()));
  const pipeline = value(
    Pipeline.create(store, {
      model: 'airports',
      entity: 'frequencies',
      schema,
      strategy: 'incremental-dedupe',
      uniqueKeys: ['$.id'],
      deleteMissing: true,
      rdf: { base: BASE, subject: 'frequency/{id}' },
    }),
  );
  for (const [year, kind] of [
    [2025, 'whole'],
    [2026, name === 'parquet' ? 'whole' : 'change'],
  ]) {
    value(await pipeline.run(readFiles(dataPath(fileOf(year)))));
    expect(value(await pipeline.sync(target.connect())).applied).toMatchObject([{ kind }]);
    let found, expected;
    if (isSql(name)) {
      found = (await target.query(`SELECT * FROM ${target.table ?? `'${target.path}'`}`)).map(
        showRow,
      );
      expected = parse(dataText(fileOf(year)), { columns: true }).map(showRow);
    } else {
      const texts = await Promise.all(
        value(await pipeline.snapshot()).files.map((file) => store.readText(file)),
      );
      found = (await target.triples()).map(({ s, p, o }) => showTriple(s, p, o));
      expected = texts
        .flatMap((text) => new Parser().parse(value(text)))
        .map(({ subject, predicate, object }) =>
          showTriple(subject.value, predicate.value, object.value),
        );
    }
    const wanted = new Set(expected);
    expect(found.filter((line) => !wanted.delete(line)).slice(0, 5)).toEqual([]);
    expect([wanted.size, found.length > 30_000]).toEqual([0, true]);
  }
});
