import { createReadStream } from 'node:fs';
import { PassThrough, Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { readFiles } from '../../src/adapters/node/index.js';
import { Pipeline } from '../../src/index.js';
import { byN3, graphOf } from '../support/graphs.js';
import { BASE, bytesOf, errorOf, schemaOf, tempFile, value } from '../support/helpers.js';
import {
  APPEND,
  csvOf,
  DEFINITION,
  items,
  memoryStore,
  pathsIn,
  pipelineOn,
  recordsIn,
  triplesOf,
} from '../support/pipelines.js';

const currentGraph = async (store) => graphOf(store, value(await store.snapshot(DEFINITION)));

describe('definitions', () => {
  test('a default may be a bigint', async () => {
    const schema = schemaOf({ id: 'long' }, { id: { default: 2n ** 60n + 1n } });
    expect(await recordsIn([{}], { schema })).toEqual([{ id: 2n ** 60n + 1n }]);
  });

  test('every mistake comes back at once', async () => {
    const definition = {
      ...DEFINITION,
      model: '../x',
      strategi: 'x',
      timeZone: 'Mars/Base',
      csv: { header: 'no' },
      rdf: { base: BASE, subject: 'a/{nam}' },
    };
    const error = errorOf(Pipeline.create(await memoryStore(), definition));
    expect(error.code).toBe('invalid-definition');
    expect(error.mistakes.map(({ message }) => message)).toEqual(
      [
        /"model"/,
        /"timeZone"/,
        /"csv.header" must be boolean/,
        /Did you mean "strategy"/,
        /Did you mean "name"/,
      ].map((text) => expect.stringMatching(text)),
    );
  });

  test.each([undefined, null, {}, { ...DEFINITION, rdf: {} }, { ...DEFINITION, schema: 5 }])(
    '%j is refused',
    async (definition) => {
      expect(errorOf(Pipeline.create(await memoryStore(), definition)).code).toMatch(/^invalid-/);
    },
  );
});

describe('sources', () => {
  const records = items(3);
  const text = csvOf(records);

  test.each([
    ['a file', () => readFiles(tempFile('a.csv', text))],
    ['bytes', () => bytesOf(text)],
    ['an ArrayBuffer', () => bytesOf(text).buffer],
    ['a Node stream', () => createReadStream(tempFile('a.csv', text), { highWaterMark: 5 })],
    ['a Node stream of text', () => createReadStream(tempFile('a.csv', text), 'utf8')],
    ['a web stream', () => new Blob([text]).stream()],
    ['a Blob', () => new Blob([text])],
    ['an array', () => records],
    ['a stream of objects', () => Readable.from(records)],
  ])('%s', async (_, source) => {
    const store = await memoryStore();
    const report = value(await pipelineOn(store).run(source()));
    expect(report).toMatchObject({
      kind: 'whole',
      counts: { read: 3, inserted: 3, rejected: 0 },
      files: [{ triples: 9 }],
    });
    expect(await graphOf(store, report)).toEqual(triplesOf(records));
  });

  test.each([
    ['a path', () => 'a.csv', 'invalid-source', /readFiles/],
    ['a promise', () => Promise.resolve([]), 'invalid-source', /Await/],
    [
      'a stream of a missing file',
      () => createReadStream('missing.csv'),
      'source-failed',
      /ENOENT/,
    ],
    [
      'a generator that throws',
      function* () {
        yield* records;
        throw new Error('page 2 failed');
      },
      'source-failed',
      /page 2 failed/,
    ],
    [
      'lines without their breaks',
      () => text.trim().split('\n'),
      'invalid-source',
      /end each with one/,
    ],
    [
      'a bad record',
      () => [...records, { id: 'x' }],
      'bad-row',
      /record 4, column "id", value "x"/,
    ],
    ['a record that is no object', () => [5], 'bad-row', /Expected an object/],
  ])('%s fails, and nothing is stored', async (_, source, code, message) => {
    const store = await memoryStore();
    expect(errorOf(await pipelineOn(store).run(source()))).toMatchObject({
      code,
      message: expect.stringMatching(message),
    });
    expect(await pathsIn(store.ports.files, 'Curated')).toEqual([]);
  });

  test('a character that is cut between two texts is joined', async () => {
    expect(await recordsIn(['id,name\n1,\ud83d', '\ude00\n'])).toEqual([{ id: 1, name: '😀' }]);
  });

  test('a stream is released when the options are wrong, and its error ends nothing', async () => {
    const stream = createReadStream('missing.csv');
    expect(
      errorOf(await pipelineOn(await memoryStore()).run(stream, { allowshrink: true })).code,
    ).toBe('invalid-options');
    await expect.poll(() => stream.closed).toBe(true);
  });

  test('a stream is released when the run fails', async () => {
    const stream = new PassThrough();
    stream.write('id,name\nx,y\n');
    expect(errorOf(await pipelineOn(await memoryStore()).run(stream)).code).toBe('bad-row');
    await expect.poll(() => stream.destroyed).toBe(true);
  });
});

describe('full-refresh', () => {
  test('replaces the graph, and three parts by one', async () => {
    const store = await memoryStore({ maxFileBytes: 300 });
    const first = value(await pipelineOn(store).run(items(9)));
    expect(first.files).toHaveLength(3);
    value(await store.update({ maxFileBytes: 9000 }));
    const second = value(await pipelineOn(store).run(items(5, 10)));
    expect(value(await pipelineOn(store).snapshot())).toMatchObject({
      directory: second.directory,
      files: [{ triples: 15 }],
    });
    expect(await graphOf(store, first)).toEqual(triplesOf(items(9)));
  });

  test('refuses to shrink by more than half, unless allowed', async () => {
    const store = await memoryStore();
    const pipeline = pipelineOn(store);
    value(await pipeline.run(items(10)));
    expect(errorOf(await pipeline.run(items(4)))).toMatchObject({
      code: 'shrink-refused',
      message: expect.stringMatching(/10 rows to 4.*allowShrink/),
    });
    expect(errorOf(await pipeline.run(bytesOf(''))).code).toBe('shrink-refused');
    expect(await currentGraph(store)).toEqual(triplesOf(items(10)));
    value(await pipeline.run(items(5)));
    value(await pipeline.run([], { allowShrink: true }));
    expect(await currentGraph(store)).toEqual([]);
  });

  test('refuses a header that lost a filled column, unless allowed', async () => {
    const pipeline = pipelineOn(await memoryStore());
    const renamed = bytesOf('id,title\n1,a\n');
    expect(value(await pipeline.run(renamed)).skippedColumns).toEqual(['title']);
    value(await pipeline.run(bytesOf('id,name\n1,a\n')));
    value(await pipeline.run(bytesOf('id,name\n1,\n')));
    expect(errorOf(await pipeline.run(renamed))).toMatchObject({
      code: 'missing-columns',
      message: expect.stringMatching(/lacks "name".*"title"/),
    });
    value(await pipeline.run(renamed, { allowMissingColumns: true }));
    value(await pipeline.run(renamed));
  });

  test('can write N-Triples, whose blank nodes differ between runs', async () => {
    const store = await memoryStore({ compress: false });
    const pipeline = pipelineOn(store, { ...APPEND, rdf: { base: BASE, format: 'ntriples' } });
    for (const from of [0, 1]) value(await pipeline.run(items(1, from)));
    const { files } = value(await pipeline.snapshot());
    expect(files[1].path).toMatch(/\/rdf\.nt\/part-00001\.nt$/);
    const joined = (await Promise.all(files.map((file) => store.readText(file))))
      .map(value)
      .join('');
    expect(new Set(byN3(joined, 'ntriples').map((line) => line.split(' ')[0])).size).toBe(2);
  });
});

describe('full-refresh-append', () => {
  test('writes only what it adds, and the snapshot has it all, across a change of compression', async () => {
    const store = await memoryStore();
    const pipeline = pipelineOn(store, APPEND);
    expect(value(await pipeline.run(items(10))).kind).toBe('whole');
    for (const [compress, from] of [
      [false, 10],
      [true, 11],
    ]) {
      value(await store.update({ compress }));
      const report = value(await pipeline.run(items(1, from)));
      expect([report.kind, await graphOf(store, report)]).toEqual([
        'change',
        triplesOf(items(1, from)),
      ]);
      expect(await pathsIn(store.ports.files, report.directory)).not.toContainEqual(
        expect.stringContaining('flds.trig'),
      );

      const snapshot = value(await pipeline.snapshot());
      const extension = compress ? 'ttl.gz' : 'ttl';
      expect(await graphOf(store, snapshot)).toEqual(triplesOf(items(from + 1)));
      expect(await pathsIn(store.ports.files, snapshot.directory)).toEqual(
        [
          'flds.trig',
          'onts/shop.trig',
          ...snapshot.files.map((_, part) => `rdf.${extension}/part-0000${part}.${extension}`),
        ].map((path) => `${snapshot.directory}/${path}`),
      );
      expect(value(await pipeline.snapshot())).toEqual(snapshot);
    }
  });

  test.each([
    [{ strategy: 'full-refresh' }, /strategy was "full-refresh-append"/],
    [
      { schema: schemaOf({ id: 'int', name: 'string' }, { id: { primaryKey: true } }) },
      /keys were \[\]/,
    ],
    [{ schema: schemaOf({ id: 'string', name: 'string' }) }, /field "id".*#integer.*#string/],
    [{ rdf: { base: BASE, subject: 'other/{id}' } }, /subject was <.*item\/\{id\}>/],
  ])('refuses %j without a rebuild', async (change, message) => {
    const store = await memoryStore();
    value(await pipelineOn(store, APPEND).run(items(10)));
    const changed = pipelineOn(store, { ...APPEND, ...change });
    expect(errorOf(await changed.run(items(1)))).toMatchObject({
      code: 'definition-changed',
      message: expect.stringMatching(message),
    });
    expect(value(await changed.run(items(1), { rebuild: true })).kind).toBe('whole');
    expect(await currentGraph(store)).toHaveLength(3);
  });

  test('takes a new field and a wider integer', async () => {
    const store = await memoryStore();
    value(await pipelineOn(store, APPEND).run(items(1)));
    value(
      await pipelineOn(store, {
        ...APPEND,
        schema: schemaOf({ id: 'long', name: 'string', more: ['null', 'int'] }),
      }).run(items(1, 1)),
    );
    expect(await currentGraph(store)).toEqual(triplesOf(items(2)));
  });
});

describe('a stream of single lines', () => {
  const lines = csvOf(items(3000)).split(/(?<=\n)/);

  test('is read whole, although it reuses one buffer', async () => {
    async function* inOneBuffer() {
      const buffer = Buffer.alloc(100);
      for (const line of lines) yield buffer.subarray(0, buffer.write(line));
    }
    expect(await recordsIn(inOneBuffer(), DEFINITION)).toEqual(items(3000));
  });

  test('shows an early mistake without waiting for more', async () => {
    async function* stalling() {
      yield* [...lines.slice(0, 3), 'three,x\n'];
      await new Promise(() => {});
    }
    const pipeline = pipelineOn(await memoryStore(), { csv: { delimiter: ',' } });
    expect(errorOf(await pipeline.run(stalling())).location.line).toBe(4);
  });
});

describe('control', () => {
  test('a signal ends a run that waits for a stalled stream', async () => {
    const store = await memoryStore();
    const stream = new PassThrough();
    stream.write(csvOf(items(3)));
    const controller = new AbortController();
    const running = pipelineOn(store).run(stream, {
      signal: controller.signal,
      onProgress: () => setTimeout(() => controller.abort('enough')),
    });
    expect(errorOf(await running)).toMatchObject({ code: 'cancelled', cause: 'enough' });
    expect(stream.destroyed).toBe(true);
    expect(await pathsIn(store.ports.files, 'Curated')).toEqual([]);
  });

  test('a signal ends an endless source, which lets timers run', async () => {
    function* endless() {
      for (let id = 0; ; id++) yield { id };
    }
    const pipeline = pipelineOn(await memoryStore());
    expect(errorOf(await pipeline.run(endless(), { signal: AbortSignal.timeout(30) })).code).toBe(
      'cancelled',
    );
    expect(errorOf(await pipeline.run(items(1), { signal: AbortSignal.abort() })).code).toBe(
      'cancelled',
    );
  });

  const thrower = () => {
    throw new Error('no terminal');
  };

  test.each([thrower, async () => thrower()])(
    'a listener that throws fails the run',
    async (onProgress) => {
      const store = await memoryStore();
      expect(errorOf(await pipelineOn(store).run(items(1), { onProgress }))).toMatchObject({
        code: 'unexpected',
        cause: { message: 'no terminal' },
      });
      expect(value(await store.listDataSets())).toEqual([]);
    },
  );

  test('a dry run shows the table and first triples, and writes nothing', async () => {
    const store = await memoryStore();
    const file = tempFile('a.csv', `${csvOf(items(2))}x,not reached\n`);
    const { table, records, sample } = value(
      await pipelineOn(store).dryRun(readFiles(file), { rows: 2 }),
    );
    expect(table.columns.map(({ sqlType }) => sqlType)).toEqual(['INTEGER', 'VARCHAR(*)']);
    expect([records, byN3(sample).sort()]).toEqual([items(2), triplesOf(items(2))]);
    expect([
      ...(await pathsIn(store.ports.files, 'Curated')),
      ...(await pathsIn(store.ports.files, 'Catalog')),
    ]).toEqual(['Catalog/store.json']);
  });
});

test('a mistake in a definition keeps its cause', async () => {
  const created = Pipeline.create(await memoryStore(), { ...DEFINITION, schema: '{oops' });
  expect(errorOf(created).cause).toBeInstanceOf(SyntaxError);
});
