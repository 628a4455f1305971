import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { openStore } from '../../src/adapters/node/index.js';
import { AvroTableMapper, Pipeline, TurtleWriter } from '../../src/index.js';
import { byOxigraph, graphOf } from '../support/graphs.js';
import { errorOf, filesUnder, tempDir, tempFile, value } from '../support/helpers.js';
import {
  APPEND,
  DEFINITION,
  items,
  memoryStore,
  pathsIn,
  pipelineOn,
  triplesOf,
} from '../support/pipelines.js';

describe('settings', () => {
  test('are kept, can be edited, and belong to one store', async () => {
    const [first, second] = [tempDir(), tempDir()];
    const store = value(
      await openStore(first, { title: 'Lake', description: 'Ours', maxFileBytes: 5000 }),
    );
    await Promise.all([
      store.update({ compress: false }),
      store.update({ alternateLocation: '/mnt/lake' }),
    ]);
    const expected = {
      title: 'Lake',
      description: 'Ours',
      maxFileBytes: 5000,
      compress: false,
      alternateLocation: '/mnt/lake',
    };
    expect(store.settings).toMatchObject(expected);
    expect(value(await openStore(first))).toMatchObject({ location: first, settings: expected });
    expect(value(await openStore(second)).settings).toMatchObject({
      title: '',
      maxFileBytes: 100e6,
      compress: true,
    });
  });

  test('load paths lie under the alternate location until it is cleared', async () => {
    const directory = tempDir();
    const store = value(await openStore(directory, { alternateLocation: '/mnt/lake/' }));
    const report = value(await pipelineOn(store).run(items(1)));
    expect(report.loadPath).toBe(`/mnt/lake/Curated/shop/items/${report.run}/rdf.ttl.gz`);
    value(await store.update({ alternateLocation: null }));
    expect(value(await store.snapshot(DEFINITION)).loadPath).toBe(
      join(directory, report.directory, 'rdf.ttl.gz'),
    );
  });

  test('several callers can create one store at once', async () => {
    const directory = join(tempDir(), 'new', 'lake');
    const opened = await Promise.all([1, 2, 3, 4].map(() => openStore(directory)));
    expect(opened.map((result) => value(result).settings.compress)).toEqual([
      true,
      true,
      true,
      true,
    ]);
  });

  test('a bad option, a file in the way and a newer format are refused by name', async () => {
    expect(errorOf(await openStore(tempDir(), { maxFileByte: 5 })).message).toContain(
      'Did you mean "maxFileBytes"?',
    );
    expect(errorOf(await openStore('s3://bucket')).code).toBe('invalid-options');
    expect(errorOf(await openStore(tempFile('file', ''))).code).toBe('io');
    const directory = tempDir();
    value(await openStore(directory));
    writeFileSync(join(directory, 'Catalog/store.json'), '{"formatVersion":2}');
    expect(errorOf(await openStore(directory))).toMatchObject({
      code: 'newer-format',
      message: expect.stringContaining('version 2'),
    });
  });
});

describe('a run', () => {
  test('is a linked data set whose manifest describes its files', async () => {
    const directory = tempDir();
    const store = value(await openStore(directory, { maxFileBytes: 400 }));
    const { run, files } = value(await pipelineOn(store).run(items(8)));
    const folder = `Curated/shop/items/${run}`;
    expect(filesUnder(directory)).toEqual([
      'Catalog/shop/items/0000000001.json',
      'Catalog/store.json',

      `${folder}/flds.trig`,
      `${folder}/onts/shop.trig`,
      `${folder}/rdf.ttl.gz/part-00000.ttl.gz`,
      `${folder}/rdf.ttl.gz/part-00001.ttl.gz`,
    ]);
    for (const file of files) {
      const bytes = readFileSync(join(directory, file.path));
      expect([file.bytes, file.uncompressedBytes, parseInt(file.crc32, 16)]).toEqual([
        bytes.length,
        gunzipSync(bytes).length,
        crc32(bytes),
      ]);
    }
    const [manifest] = value(await store.listRuns(DEFINITION));
    expect(manifest).toMatchObject({
      run,
      files,
      totals: { rows: 8, triples: 24 },
      state: { pipeline: { definition: DEFINITION } },
    });

    const statements = byOxigraph(value(await store.readText(manifest.descriptor)), 'trig').map(
      (line) => line.replace(/^\S+ |http:\S*#/g, ''),
    );
    expect(statements).toEqual(
      expect.arrayContaining([
        '<rdf:type> <FileBasedLinkedDataSet>',
        '<dataFormat> "ttl.gz"',
        '<ontology> <items#>',
        '<pathFromDatasetRoot> "rdf.ttl.gz"',
        '<statementCount> "24"^^xsd:long',
        `<sizeInBytes> "${files[0].bytes + files[1].bytes}"^^xsd:long`,
      ]),
    );
  });

  test('can be written by hand, and is unseen until its commit', async () => {
    const store = await memoryStore();
    const writer = value(
      TurtleWriter.create(value(AvroTableMapper.map(DEFINITION.schema)), {
        ...DEFINITION.rdf,
        entity: 'items',
      }),
    );
    const run = value(await store.beginRun(DEFINITION));
    const parts = run.openParts();
    value(await parts.write(value(writer.encode(items(2)))));
    const content = {
      files: value(await parts.finish()),
      ontology: writer.ontology(),
    };
    expect(value(await store.listDataSets())).toEqual([]);
    const [committed] = await Promise.all([run.commit(content), run.abort()]);
    expect(value(committed).totals).toEqual({ rows: 2, triples: 6 });
    expect(errorOf(await run.commit(content)).message).toMatch(/already committed/);
    await run.abort();
    expect(await graphOf(store, value(await store.snapshot(DEFINITION)))).toEqual(
      triplesOf(items(2)),
    );
  });

  test.each([
    ['a manifest', (report) => `Catalog/shop/items/000000000${report.sequence}.json`],
    ['a part', (report) => report.files[0].path],
  ])('a flipped bit in %s names the file', async (_, pathOf) => {
    const directory = tempDir();
    const store = value(await openStore(directory));
    const path = pathOf(value(await pipelineOn(store).run(items(50))));
    const bytes = readFileSync(join(directory, path));
    bytes[70] ^= 1;
    writeFileSync(join(directory, path), bytes);
    const outcome = await store
      .snapshot(DEFINITION)
      .andThen(({ files }) => store.readText(files[0]));
    expect(errorOf(outcome)).toMatchObject({ code: 'corrupt', location: { file: path } });
  });
});

describe('data sets', () => {
  test('are listed with their runs, and deleting one leaves the others', async () => {
    const directory = tempDir();
    const store = value(await openStore(directory));
    const sales = pipelineOn(store, { ...APPEND, entity: 'sales' });
    value(await pipelineOn(store, { entity: 'sales_eu' }).run(items(1)));
    const others = filesUnder(directory);
    const reports = [value(await sales.run(items(2))), value(await sales.run(items(3, 2)))];
    value(await sales.snapshot());

    const dataSets = value(await store.listDataSets());
    expect(dataSets).toMatchObject([
      { model: 'shop', entity: 'sales', sequence: 2, rows: 5, triples: 15 },
      { entity: 'sales_eu', rows: 1 },
    ]);
    expect(value(await store.listRuns(dataSets[0])).map(({ run }) => run)).toEqual(
      reports.map(({ run }) => run),
    );

    value(await store.deleteDataSet(dataSets[0]));
    expect(filesUnder(directory)).toEqual(others);
    expect(errorOf(await sales.snapshot()).code).toBe('not-found');
    expect(errorOf(await store.deleteDataSet(dataSets[0])).code).toBe('not-found');
    const again = value(await sales.run(items(1)));
    expect(again).toMatchObject({ sequence: 1, kind: 'whole' });
    expect(again.commitToken).not.toBe(reports[0].commitToken);
  });

  test.each([0, 1])(
    'a run after %d others that a deletion overtakes commits nothing',
    async (others) => {
      const store = await memoryStore({ maxFileBytes: 50_000 });
      const pipeline = pipelineOn(store, APPEND);
      if (others > 0) value(await pipeline.run(items(2)));
      async function* slowly() {
        yield* items(20_000);
        value(await store.deleteDataSet(DEFINITION));
      }
      expect(errorOf(await pipeline.run(slowly())).code).toBe('conflict');
      expect([
        ...(await pathsIn(store.ports.files, 'Curated')),
        ...(await pathsIn(store.ports.files, 'Catalog')),
      ]).toEqual(['Catalog/store.json']);
    },
  );

  test.each([
    '../x',
    '..',
    'a/b',
    'a\\b',
    '/etc',
    '',
    'a.',
    'store.json',
    'x'.repeat(300),
    undefined,
  ])('%j is not a name', async (name) => {
    const store = await memoryStore();
    for (const key of ['model', 'entity']) {
      const named = { ...DEFINITION, [key]: name };
      expect(errorOf(Pipeline.create(store, named)).message).toContain(`"${key}"`);
      for (const call of ['beginRun', 'listRuns', 'snapshot', 'deleteDataSet'])
        expect(errorOf(await store[call](named)).code).toBe('invalid-name');
    }
  });
});
