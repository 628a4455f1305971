import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { crc32, gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { zipSync } from 'fflate';
import { parquetWriteBuffer } from 'hyparquet-writer';
import { describe, expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import { DataStore, MemoryFileStore, parseRawPath } from '../../src/index.js';
import { graphOf } from '../support/graphs.js';
import {
  bytesOf,
  errorOf,
  logical,
  runs,
  schemaOf,
  tempDir,
  tempFile,
  value,
} from '../support/helpers.js';
import { collect } from '../support/key-model.js';
import {
  APPEND,
  csvOf,
  DEDUPE,
  DEFINITION,
  idsIn,
  intercepted,
  ioFailure,
  items,
  memoryStore,
  pathsIn,
  pipelineOn,
  SLICED,
  triplesOf,
} from '../support/pipelines.js';

const RAW = { raw: { sourceSystem: 'erp' } };
const SOURCE = { sourceSystem: 'erp', entity: 'items' };
const csv = (...range) => bytesOf(csvOf(items(...range)));
const landedIn = (store) => pathsIn(store.ports.files, 'Raw/external');
const wholeGraph = async (store) => graphOf(store, value(await store.snapshot(DEFINITION)));

test('a new store has its four zones', async () => {
  const directory = tempDir();
  value(await openStore(directory));
  expect(readdirSync(directory).sort()).toEqual(['Catalog', 'Curated', 'Enriched', 'Raw']);
});

describe('landing', () => {
  test('keeps files of every kind byte for byte, and a rebuild reads them again', async () => {
    const [drop, lake] = [tempDir(), tempDir()];
    const columnData = [
      { name: 'id', data: [4], type: 'INT32' },
      { name: 'name', data: ['item 4'], type: 'STRING' },
    ];
    const contents = {
      'a/same.csv': Buffer.from(`\ufeff${csvOf(items(1)).replaceAll('\n', '\r\n')}`),
      'b/SAME.csv': csv(1, 1),
      'b/both.zip': zipSync({ 'x.csv': csv(1, 2), 'y.csv': csv(1, 5), 'notes.md': bytesOf('?') }),
      'b/c: 1.csv.gz': gzipSync(csv(1, 3)),
      'b/d.parquet': new Uint8Array(parquetWriteBuffer({ columnData })),
    };
    for (const folder of 'ab') mkdirSync(join(drop, folder));
    for (const [name, content] of Object.entries(contents)) tempFile(name, content, drop);
    const store = value(await openStore(lake));
    const pipeline = pipelineOn(store, { ...APPEND, ...RAW });
    const source = readFiles(`${drop}/*/*`, { entries: '*.csv' });
    const { run } = value(await pipeline.run(source, { rawDate: '2024-03-05' }));

    const [{ directory, files }] = value(await store.listRaw(SOURCE));
    expect(directory).toBe(`Raw/external/erp/items/2024/03/05/${run}`);
    expect(files.map(({ path }) => value(parseRawPath(path)).file)).toEqual([
      'same.csv',
      '2-SAME.csv',
      'both.zip',
      'c_ 1.csv.gz',
      'd.parquet',
    ]);
    for (const file of files) {
      const landed = readFileSync(join(lake, file.path));
      expect(landed.equals(readFileSync(file.name))).toBe(true);
      expect(parseInt(file.crc32, 16)).toBe(crc32(landed));
    }
    value(await store.deleteDataSet(DEFINITION));
    value(await pipeline.rebuildFromRaw());
    expect(await wholeGraph(store)).toEqual(triplesOf(items(6)));
    expect(value(await pipeline.run(source)).committed).toBe(false);
  });

  test('shares a large file among threads, and names it in errors as the source does', async () => {
    const store = value(await openStore(tempDir(), { threads: 2 }));
    const pipeline = pipelineOn(store, RAW);
    const phases = new Set();
    const good = tempFile('large.csv', csv(600_000));
    const report = value(
      await pipeline.run(readFiles(good), { onProgress: ({ phase }) => phases.add(phase) }),
    );
    expect(report).toMatchObject({ workers: 2, counts: { inserted: 600_000 } });
    expect([...phases]).toEqual(['landing', 'reading']);
    const before = await landedIn(store);
    const file = tempFile('bad.csv', `${csvOf(items(600_000))}x,y\n`);
    expect(errorOf(await pipeline.run(readFiles(file))).location).toMatchObject({
      file,
      line: 600_002,
    });
    expect(await landedIn(store)).toEqual(before);
  });

  test.each([
    ['bytes', () => csv(2), 'stream.csv', csvOf(items(2))],
    ['ArrayBuffers', () => [csv(2).buffer].values(), 'stream.csv', csvOf(items(2))],
    ['a stream of gzip', () => Readable.from([gzipSync(csv(2))]), 'stream.gz', gzipSync(csv(2))],
    [
      'texts',
      () => JSON.stringify(items(2)).split(/(?=,)/),
      'stream.json',
      JSON.stringify(items(2)),
    ],
    [
      'objects',
      () => items(2).values(),
      'records.json',
      '[\n{"id":0,"name":"item 0"},\n{"id":1,"name":"item 1"}\n]\n',
    ],
  ])('stores %s as one file', async (_, sourceOf, name, content) => {
    const store = await memoryStore();
    const raw = { sourceType: 'api', sourceSystem: 'erp', hourly: true, folders: 'named' };
    const report = value(
      await pipelineOn(store, { raw }).run(sourceOf(), { rawDate: new Date('2024-03-05T09:30Z') }),
    );
    expect(await graphOf(store, report)).toEqual(triplesOf(items(2)));
    const path = `Raw/api/erp/items/year=2024/month=03/day=05/hour=09/${report.run}/${name}`;
    expect(Buffer.from(value(await store.ports.files.read(path)))).toEqual(Buffer.from(content));
  });

  test('changes no typed value of an object, and reads pages', async () => {
    const schema = schemaOf({
      id: 'long',
      at: logical('long', 'timestamp-millis'),
      blob: 'bytes',
      size: 'double',
      nested: schemaOf({ zero: 'double' }, {}, 'nested'),
      tags: { type: 'map', values: 'int' },
    });
    const page = {
      data: [
        {
          id: 2n ** 62n + 1n,
          at: new Date(5),
          blob: Uint8Array.of(0, 255),
          size: NaN,
          nested: new (class {
            get zero() {
              return -0;
            }
          })(),
          tags: new Map([['a', 1]]),
        },
      ],
    };
    const rows = [];
    for (const more of [{}, RAW]) {
      const pipeline = pipelineOn(await memoryStore(), {
        schema,
        records: '$.data[*]',
        keepRows: true,
        ...more,
      });
      value(await pipeline.run([page]));
      rows.push(await collect(pipeline.rows()));
      if (more === RAW)
        rows.push(
          await pipeline
            .rebuildFromRaw()
            .map(() => collect(pipeline.rows()))
            .then(value),
        );
    }
    expect(rows[0]).toHaveLength(1);
    expect(rows.slice(1)).toEqual([rows[0], rows[0]]);
  });

  test('refuses the objects that a run without it refuses, and lands each once however often it is read', async () => {
    const store = await memoryStore();
    for (const wrong of [{ id: 2 ** 60 }, { id: 1, name: new Date() }])
      expect(
        errorOf(
          await pipelineOn(store, {
            ...RAW,
            schema: schemaOf({ id: 'long', name: ['null', 'string'] }),
          }).run([wrong]),
        ).code,
      ).toBe('bad-row');
    const widening = [...items(30_000), { id: 0.5 }];
    for (const source of [widening, items(30_001).values()]) {
      const pipeline = pipelineOn(store, { ...RAW, schema: undefined });
      value(await pipeline.run(source));
      expect(value(await pipeline.rebuildFromRaw())[0].counts.read).toBe(30_001);
    }
  });

  test('keeps nothing of a run that has no records, fails or is cancelled', async () => {
    const store = await memoryStore();
    const pipeline = pipelineOn(store, { ...DEDUPE, ...RAW });
    value(await pipeline.run(items(1)));
    const before = await landedIn(store);
    expect(value(await pipeline.run(csv(0))).committed).toBe(false);
    const controller = new AbortController();
    async function* stalling() {
      yield* items(20_000);
      await new Promise(() => controller.abort());
    }
    expect(errorOf(await pipeline.run(stalling(), controller)).code).toBe('cancelled');
    expect(errorOf(await pipeline.run([{ id: 'x' }])).code).toBe('bad-row');
    value(await pipeline.dryRun(items(1)));
    expect(await landedIn(store)).toEqual(before);
  });

  test('refuses an option that would misread what it writes', async () => {
    const pipeline = pipelineOn(await memoryStore(), { ...RAW, encoding: 'latin1' });
    expect(errorOf(await pipeline.run(['id,name\n1,é\n'])).message).toMatch(/"encoding"/);
  });

  test('lists exactly the committed runs, whichever call is the last before a crash', async () => {
    for (let at = 1, hasCrashed = true; hasCrashed; at++) {
      const files = new MemoryFileStore();
      const store = await memoryStore({}, files);
      const pipeline = pipelineOn(store, { ...DEDUPE, ...RAW });
      let calls = -Infinity;
      const crashing = intercepted(files, (_, call) => (++calls > at ? ioFailure() : call()));
      const doomed = pipelineOn(await memoryStore({}, crashing), { ...DEDUPE, ...RAW });
      calls = 0;
      await doomed.run(items(2));
      hasCrashed = calls > at;
      const runsIn = (listed) => value(listed).map(({ run }) => run);
      const committed = runsIn(await store.listRuns(DEFINITION));
      expect(runsIn(await store.listRaw(SOURCE))).toEqual(committed);
      const { run } = value(await pipeline.run(items(1, 2)));
      value(await store.deleteDataSet(DEFINITION));
      expect(runsIn(await store.listRaw(SOURCE))).toEqual([...committed, run]);
    }
  });
});

describe('a range of dates', () => {
  async function yearOfLandings(raw) {
    const files = new MemoryFileStore();
    const pipeline = pipelineOn(await memoryStore({}, files), {
      ...APPEND,
      raw: { ...RAW.raw, ...raw },
    });
    let day = 0;
    value(await pipeline.backfill({ from: '2023-10-01', to: '2024-04-30' }, () => items(1, day++)));
    const calls = [];
    const counting = intercepted(
      files,
      (name, call, path) => (path.startsWith('Raw/') && calls.push([name, path]), call()),
    );
    return { store: await memoryStore({}, counting), calls };
  }

  test.each([{}, { folders: 'named', hourly: true }])(
    'lists and opens only its own folders, with %o',
    async (raw) => {
      const { store, calls } = await yearOfLandings(raw);
      const reader = pipelineOn(store, { model: 'other', keepRows: true });
      value(await reader.run(store.readRaw({ ...SOURCE, from: '2023-12-31', to: '2024-01-01' })));
      expect(await idsIn(reader)).toEqual([91, 92]);
      const datesOf = (name) =>
        calls
          .filter(([called]) => called === name)
          .map(([, path]) => path.replace(/^Raw\/external\/erp\/items|[a-z]+=|\/\d{8}T.*/g, ''));
      const days = ['/2023/12/31', '/2024/01/01'];
      const deepest = raw.hourly ? days.map((day) => `${day}/00`) : days;
      expect(datesOf('list').sort()).toEqual(
        [...new Set(['', '/2023', '/2023/12', '/2024', '/2024/01', ...days, ...deepest])].sort(),
      );
      expect([...new Set(datesOf('read'))]).toEqual(deepest);
    },
  );

  test('is pruned by date, as is what a killed run left a week ago', async () => {
    const { store } = await yearOfLandings();
    const [old, recent] = [
      '20200101',
      new Date().toISOString().slice(0, 10).replaceAll('-', ''),
    ].map((day) => `Raw/external/erp/items/2024/05/01/${day}T000000000Z-0123456789`);
    for (const folder of [old, recent])
      value(await store.ports.files.create(`${folder}/a.csv`, csv(1)));
    expect(value(await store.pruneRaw({ ...SOURCE, dryRun: true }))).toEqual([old]);
    expect(value(await store.pruneRaw({ ...SOURCE, before: '2024-04-30' }))).toHaveLength(213);
    expect(await landedIn(store)).toHaveLength(3);
    const pipeline = pipelineOn(store, { ...APPEND, ...RAW });
    expect(errorOf(await pipeline.rebuildFromRaw()).code).toBe('not-found');
    expect(errorOf(await pipeline.rebuildFromRaw({ from: '2020-01-01' })).code).toBe(
      'shrink-refused',
    );
    value(await pipeline.rebuildFromRaw({ from: '2020-01-01', allowShrink: true }));
    expect(await wholeGraph(store)).toEqual(triplesOf(items(1, 212)));
  });

  test('names a wrong end', async () => {
    const store = await memoryStore();
    for (const range of [
      { from: 'March' },
      { to: new Date(NaN) },
      { from: '2024-02-02', to: '2024-02-01' },
    ])
      expect(errorOf(await store.listRaw({ ...SOURCE, ...range })).code).toBe('invalid-options');
  });
});

describe('a rebuild', () => {
  const named = (name, ...range) => items(...range).map(({ id }) => ({ id, name }));

  test.each([
    ['full-refresh', {}],
    ['append', APPEND],
    ['dedupe', DEDUPE],
    ['deleteMissing', { ...DEDUPE, deleteMissing: true }],
    ['slices', SLICED],
  ])(
    'gives the graph that the runs gave, under %s, less those rolled back',
    async (_, strategy) => {
      const store = await memoryStore();
      const pipeline = pipelineOn(store, { ...strategy, ...RAW });
      const run = async (records, slice) =>
        value(await pipeline.run(records, strategy === SLICED ? { slice } : {}));
      await run(named('first', 4), 'a');
      await run(named('second', 4, 2), 'b');
      await run(named('third', 4, 10), 'a');
      const check = async () => {
        const expected = await wholeGraph(store);
        for (let times = 0; times < 2; times++) {
          value(await pipeline.rebuildFromRaw());
          expect(await wholeGraph(store)).toEqual(expected);
        }
      };
      const asRun = await wholeGraph(store);
      value(await store.deleteDataSet(DEFINITION));
      const last = value(await pipeline.rebuildFromRaw()).at(-1);
      expect(await wholeGraph(store)).toEqual(asRun);

      await run(named('mistake', 4, 1), 'b');
      value(await pipeline.rollback(last.run));
      await check();
      await run(named('fourth', 4, 3), 'c');
      await check();
      const landings = value(await store.listRaw(SOURCE));
      expect(landings.map(({ isRolledBack }) => isRolledBack ?? false)).toEqual([
        false,
        false,
        false,
        true,
        false,
      ]);

      const expected = await wholeGraph(store);
      value(await store.deleteDataSet(DEFINITION));
      value(await pipeline.rebuildFromRaw());
      expect(await wholeGraph(store)).toEqual(expected);
    },
  );

  test('takes other keys and a field that was left out, and keeps the cursor and run ids', async () => {
    const store = await memoryStore();
    const before = pipelineOn(store, { ...DEDUPE, ...RAW });
    const page = ({ setCursor }) => (
      setCursor('page 2'),
      [
        { id: 1, shop: 'a' },
        { id: 1, shop: 'b' },
      ]
    );
    value(await before.run(page, { runId: 'night 1' }));
    const after = pipelineOn(store, {
      ...DEDUPE,
      ...RAW,
      schema: undefined,
      uniqueKeys: ['$.shop'],
      rdf: undefined,
    });
    value(await after.rebuildFromRaw());
    expect(await collect(after.rows())).toHaveLength(2);
    expect(value(await after.run(page, { runId: 'night 1' })).committed).toBe(false);
    let resumed;
    value(await after.run(({ cursor }) => ((resumed = cursor), [])));
    expect(resumed).toBe('page 2');
  });

  test('under deleteMissing keeps the records that outlasted a stale or a bad version', async () => {
    const schema = schemaOf({ id: 'int', version: 'int' });
    const pipeline = pipelineOn(await memoryStore(), {
      ...DEDUPE,
      ...RAW,
      schema,
      sortKeys: ['$.version'],
      deleteMissing: true,
      onBadRow: 'quarantine',
      maxBadRows: 1,
    });
    for (const versions of [
      [5, 5, 5, 5],
      [1, 'bad', 6],
      ['bad', 3, 7],
    ])
      value(await pipeline.run(versions.map((version, id) => ({ id, version }))));
    const expected = await collect(pipeline.rows());
    for (const range of [{}, { from: '2020-01-01' }, {}]) {
      expect(value(await pipeline.rebuildFromRaw(range))).toHaveLength(3);
      expect(await collect(pipeline.rows())).toEqual(expected);
    }
  });

  test('leaves the rows, and what later runs do, as they were, whatever mix of runs there has been', () => {
    const record = fc.record({ id: fc.nat(4), version: fc.constantFrom(1, 2, 3, 'bad') });
    const step = fc.record({
      records: fc.array(record, { maxLength: 5 }),
      deleteMissing: fc.boolean(),
      isRows: fc.boolean(),
      rebuild: fc.constantFrom(undefined, {}, { from: '2020-01-01' }),
    });
    const schema = schemaOf({ id: 'int', version: 'int' });
    return fc.assert(
      fc.property(
        fc.array(step, { minLength: 3, maxLength: 7 }),
        fc.constantFrom([], ['$.version']),
        async (steps, sortKeys) => {
          const stores = [await memoryStore(), await memoryStore()];
          for (const { records, deleteMissing, isRows, rebuild } of steps) {
            const [plain, rebuilt] = stores.map((store) =>
              pipelineOn(store, {
                ...DEDUPE,
                ...RAW,
                schema,
                sortKeys,
                deleteMissing,
                onBadRow: 'quarantine',
              }),
            );
            const input = [{ id: 9, version: 1 }, ...records].map((one) =>
              isRows ? [one.id, one.version] : one,
            );
            for (const pipeline of [plain, rebuilt])
              value(await pipeline.run(input, { allowShrink: true }));
            if (rebuild) value(await rebuilt.rebuildFromRaw(rebuild));
            expect(await collect(rebuilt.rows())).toEqual(await collect(plain.rows()));
          }
        },
      ),
      runs(60),
    );
  });

  test.each([
    ['from another strategy', {}, {}],
    ['of a range', APPEND, { from: '2024-03-02' }],
  ])('%s leaves no file to be loaded again', async (_, first, range) => {
    const [store, drop] = [await memoryStore(), tempDir()];
    const source = readFiles(`${drop}/*.csv`);
    for (const day of [1, 2, 3]) {
      tempFile(`${day}.csv`, csv(1, day), drop);
      value(
        await pipelineOn(store, { ...first, ...RAW }).run(source, { rawDate: `2024-03-0${day}` }),
      );
    }
    const pipeline = pipelineOn(store, { ...APPEND, ...RAW });
    value(await pipeline.rebuildFromRaw(range));
    expect(value(await pipeline.run(source)).committed).toBe(false);
  });

  test('does not undo a mended row unasked, nor bring back what a run with rebuild replaced', async () => {
    const pipeline = pipelineOn(await memoryStore(), { ...DEDUPE, ...RAW, onBadRow: 'quarantine' });
    value(await pipeline.run(items(3)));
    value(await pipeline.run([{ id: 5 }, { id: 6 }, { id: 'seven' }], { rebuild: true }));
    value(await pipeline.replay({ fix: () => ({ id: 7 }) }));
    expect(errorOf(await pipeline.rebuildFromRaw()).message).toMatch(/not landed/);
    value(await pipeline.rebuildFromRaw({ from: '2020-01-01' }));
    expect(await idsIn(pipeline)).toEqual([5, 6]);
  });

  test('allows each landing its bad rows, and reads a file that was loaded twice once', async () => {
    const store = await memoryStore();
    const pipeline = pipelineOn(store, {
      ...APPEND,
      ...RAW,
      keepRows: true,
      onBadRow: 'quarantine',
      maxBadRows: 2,
    });
    const drop = tempDir();
    for (const id of [0, 1]) tempFile(`${id}.csv`, `${csvOf(items(1, id))}bad,row\n`, drop);
    value(await pipeline.run(readFiles(`${drop}/*.csv`)));
    value(await store.deleteDataSet(DEFINITION));
    value(await pipeline.run(readFiles(`${drop}/1.csv`)));
    value(await pipeline.run([{ id: 2 }, { id: 'bad' }]));
    for (const range of [{ from: '2020-01-01' }, {}]) {
      value(await pipeline.rebuildFromRaw(range));
      expect(await idsIn(pipeline)).toEqual([0, 1, 2]);
    }
  });

  test('gives a conflict if another run commits meanwhile, and loses nothing of that', async () => {
    const files = new MemoryFileStore();
    const other = pipelineOn(await memoryStore({}, files), { ...DEDUPE, ...RAW });
    value(await other.run(items(1)));
    let racing;
    const slow = intercepted(files, (_, call, path) =>
      path.endsWith('_landing.json') ? (racing ??= other.run(items(1, 1))).andThen(call) : call(),
    );
    const pipeline = pipelineOn(await memoryStore({}, slow), { ...DEDUPE, ...RAW });
    expect(errorOf(await pipeline.rebuildFromRaw()).code).toBe('conflict');
    value(await pipeline.rebuildFromRaw());
    expect(await idsIn(pipeline)).toEqual([0, 1]);
  });

  test('of slices waits until all are landed, takes an empty one, and is rolled back if one fails', async () => {
    const store = await memoryStore();
    const on = (more) => pipelineOn(store, { ...SLICED, ...RAW, schema: undefined, ...more });
    value(await on({ raw: undefined }).run(items(1, 9), { slice: 'old' }));
    value(await on().run([], { slice: 'empty' }));
    for (const id of [0, 1]) value(await on().run(items(1, id), { slice: `${id}` }));
    expect(errorOf(await on().rebuildFromRaw()).code).toBe('no-input');
    value(await on().run(items(1, 2), { slice: 'old' }));
    value(await on().rebuildFromRaw());
    const transform = (record) => (record.id === 1 ? Promise.reject(new Error('No.')) : record);
    expect(errorOf(await on({ transform }).rebuildFromRaw()).message).toMatch(/No\..*rolled back/);
    expect(await idsIn(on())).toEqual([0, 1, 2]);
  });

  test('of a range of slices leaves the other slices', async () => {
    const store = await memoryStore();
    let day = 0;
    value(
      await pipelineOn(store, { ...SLICED, ...RAW }).backfill(
        { from: '2024-01-01', to: '2024-01-03' },
        () => items(2, 2 * day++),
      ),
    );
    const filtering = pipelineOn(store, { ...SLICED, ...RAW, filter: ({ id }) => id % 2 === 0 });
    value(await filtering.rebuildFromRaw({ from: '2024-01-02', to: '2024-01-02' }));
    expect(await idsIn(filtering)).toEqual([0, 1, 2, 4, 5]);
  });

  test.each([
    ['before', [{}, RAW]],
    ['after', [RAW, {}]],
  ])('is refused if rows came without a landing %s', async (_, definitions) => {
    const store = await memoryStore();
    for (const [id, more] of definitions.entries())
      value(await pipelineOn(store, { ...DEDUPE, ...more }).run(items(1, id)));
    expect(
      errorOf(await pipelineOn(store, { ...DEDUPE, ...RAW }).rebuildFromRaw()).message,
    ).toMatch(/not landed/);
  });

  test('names a raw file that is damaged, and changes nothing', async () => {
    const lake = tempDir();
    const store = value(await openStore(lake));
    const pipeline = pipelineOn(store, RAW);
    value(await pipeline.run(csv(2)));
    const [{ path }] = value(await store.listRaw(SOURCE))[0].files;
    writeFileSync(join(lake, path), csvOf(items(2, 5)));
    expect(errorOf(await pipeline.rebuildFromRaw())).toMatchObject({
      code: 'corrupt',
      location: { file: path },
    });
    expect(await wholeGraph(store)).toEqual(triplesOf(items(2)));
  });
});

test("another model follows a source's landings, in this store or another, without landing them twice", async () => {
  const store = await memoryStore();
  const elsewhere = value(await DataStore.open(new MemoryFileStore()));
  const followers = [store, elsewhere].map((one) =>
    pipelineOn(one, { ...APPEND, ...RAW, model: 'other', keepRows: true }),
  );
  for (const id of [0, 1]) {
    value(await pipelineOn(store, { ...APPEND, ...RAW }).run(items(1, id)));
    for (const follower of followers)
      expect(value(await follower.run(store.readRaw(SOURCE))).counts.inserted).toBe(1);
  }
  for (const one of [store, elsewhere]) expect(value(await one.listRaw(SOURCE))).toHaveLength(2);
  value(await followers[0].rebuildFromRaw());
  expect(value(await followers[0].run(store.readRaw(SOURCE))).committed).toBe(false);
  expect(await idsIn(followers[0])).toEqual([0, 1]);
});

test('a follower reads only the newest of complete landings, and keeps its own run ids', async () => {
  const store = await memoryStore();
  for (const count of [3, 2])
    value(await pipelineOn(store, RAW).run(items(count), { runId: `night ${count}` }));
  const follower = pipelineOn(store, { model: 'other', keepRows: true });
  value(await follower.run(store.readRaw(SOURCE), { runId: 'own' }));
  value(await follower.rebuildFromRaw());
  expect(await idsIn(follower)).toEqual([0, 1]);
  const all = store.readRaw({ ...SOURCE, withReplaced: true });
  expect(value(await follower.run(all, { runId: 'own' })).committed).toBe(false);
  expect(value(await follower.run(all, { runId: 'night 2' })).counts.read).toBe(5);
});

test('files of one relative name in two folders are each loaded once', async () => {
  const pipeline = pipelineOn(await memoryStore(), { ...APPEND, keepRows: true });
  const sources = [0, 1].map((id) => {
    const source = readFiles(tempFile('x.csv', csv(1, id)));
    return { ...source, list: () => source.list().map(([file]) => [{ ...file, name: 'x.csv' }]) };
  });
  for (const source of [...sources, ...sources]) value(await pipeline.run(source));
  expect(await idsIn(pipeline)).toEqual([0, 1]);
});
