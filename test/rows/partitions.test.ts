import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import {
  MemoryFileStore,
  parsePartitionFolder,
  partitionFolder,
  Pipeline,
} from '../../src/index.js';
import { checkPath } from '../../src/ports/file-store.js';
import { errorOf, logical, runs, schemaOf, tempDir, tempFile, value } from '../support/helpers.js';
import { collect, firstError } from '../support/key-model.js';
import {
  APPEND,
  csvOf,
  DEDUPE,
  DEFINITION,
  intercepted,
  items,
  memoryStore,
  pipelineOn,
  SLICED,
} from '../support/pipelines.js';

const BY_NAME = { partitionBy: '$.name' };
const sorted = (records) => records.map((record) => JSON.stringify(record)).sort();

/** Each partition has exactly the rows that a filter of all rows finds. */
async function checkPartitions(pipeline, partitionOf = ({ name }) => name, asOf) {
  const all = await collect(pipeline.rows({ asOf }));
  const listed = value(await pipeline.partitions({ asOf }));
  expect(new Set(listed.map(({ partition }) => partition))).toEqual(new Set(all.map(partitionOf)));
  for (const { partition, rows } of listed) {
    const expected = all.filter((record) => partitionOf(record) === partition);
    expect(sorted(await collect(pipeline.rows({ partition, asOf })))).toEqual(sorted(expected));
    expect(rows).toBe(expected.length);
  }
}

test("a folder's name and its partition are each other's inverse, and the name is one safe name", async () => {
  const text = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 8 }),
    fc.constantFrom('__HIVE_DEFAULT_PARTITION__', '..', 'a/b', '%41', 'a=b', 'a.'),
  );
  await fc.assert(
    fc.property(text, fc.option(text), (field, partition) => {
      const name = value(partitionFolder(field, partition));
      expect(value(checkPath(name))).not.toMatch(/[/*?"<>|]|[. ]$/);
      expect(value(parsePartitionFolder(name))).toEqual({ field, partition });
    }),
    runs(500),
  );
  for (const name of ['a', 'a=b=c', 'a=%', 'a=%41'])
    expect(errorOf(parsePartitionFolder(name)).code).toBe('invalid-name');
});

const record = fc.record({
  id: fc.nat(7),
  name: fc.constantFrom('de', 'DE', '', null),
  version: fc.option(fc.nat(3)),
  gone: fc.constantFrom(false, false, false, true),
});
const step = fc.oneof(
  {
    weight: 8,
    arbitrary: fc.record({
      records: fc.array(record, { maxLength: 6 }),
      slice: fc.constantFrom('a', 'b'),
    }),
  },
  fc.constantFrom({ call: 'vacuum' }, { call: 'rollback' }, { call: 'prune' }),
);
const VERSIONED = { ...DEDUPE, sortKeys: ['$.version'], deleted: { path: '$.gone', equals: true } };

test.each([
  ['full-refresh', {}],
  ['append', APPEND],
  ['append without a graph', { ...APPEND, rdf: undefined }],
  ['slices', SLICED],
  ['dedupe', VERSIONED],
  ['deleteMissing', { ...VERSIONED, deleteMissing: true }],
])('partitions follow moves, deletes, rollbacks and prunes under %s', (_, strategy) =>
  fc.assert(
    fc.property(fc.array(step, { minLength: 6, maxLength: 14 }), async (steps) => {
      const store = await memoryStore();
      const schema = schemaOf({
        id: 'int',
        name: ['null', 'string'],
        version: ['null', 'int'],
        gone: 'boolean',
      });
      const pipeline = pipelineOn(store, { ...strategy, ...BY_NAME, schema });
      for (const { records, slice, call } of [{ records: [], slice: 'a' }, ...steps]) {
        const kept = value(await store.listRuns(DEFINITION));
        const given = { rollback: kept[kept.length >> 1]?.run, prune: { keepRuns: 2 } }[call];
        value(
          await (call
            ? pipeline[call](given)
            : pipeline.run(records, {
                allowShrink: true,
                slice: strategy === SLICED ? slice : undefined,
              })),
        );
        await checkPartitions(pipeline);
      }
      await checkPartitions(pipeline, undefined, value(await store.listRuns(DEFINITION))[0].run);
    }),
    runs(25),
  ),
);

test.each([APPEND, DEDUPE])(
  'reading a partition opens only its files, which stay few, under $strategy',
  async (strategy) => {
    const opened = new Set();
    const files = intercepted(
      new MemoryFileStore(),
      (name, call, path) => (/\.(?:avro|index)$/.test(path) && opened.add(path), call()),
    );
    const pipeline = pipelineOn(await memoryStore({}, files), { ...strategy, ...BY_NAME });
    for (let run = 0; run < 30; run++)
      value(
        await pipeline.run(items(9, run * 9).map(({ id }) => ({ id, name: `shop/${id % 3}` }))),
      );
    const [, listed] = value(await pipeline.partitions());
    opened.clear();
    expect(await collect(pipeline.rows({ partition: 'shop/1' }))).toHaveLength(90);
    expect([...opened].filter((path) => !path.includes('/name=shop%2F1/'))).toEqual([]);
    expect([...opened].filter((path) => path.endsWith('.avro'))).toEqual(listed.files);
    expect(listed.files.length).toBeLessThan(6);
    expect(await collect(pipeline.rows({ partition: 'other' }))).toEqual([]);
  },
);

test('a time goes by its day in UTC or by the unit given, and is found by any value in it', async () => {
  const store = await memoryStore();
  const schema = schemaOf({ id: 'int', at: logical('long', 'timestamp-millis') });
  const on = (partitionBy) => pipelineOn(store, { ...DEDUPE, schema, partitionBy });
  value(
    await on(undefined).run(
      ['2024-03-01T00:30+01:00', '2024-03-01T09:00Z', '2024-03-02T09:00Z'].map((at, id) => ({
        id,
        at,
      })),
    ),
  );
  expect(errorOf(await on(undefined).partitions()).message).toMatch(/partitionBy.*remap/);

  for (const [by, length, same] of [
    [undefined, 10, ['2024-02-29', new Date('2024-02-29T01:00Z'), '2024-03-01T00:00+05:00']],
    ['month', 7, ['2024-02', '2024-02-01']],
    ['hour', 13, ['2024-02-29T23']],
  ]) {
    const pipeline = on({ path: '$.at', by });
    expect(value(await pipeline.remap())).toMatchObject({ committed: true, files: [] });
    expect(value(await pipeline.remap()).committed).toBe(false);
    await checkPartitions(pipeline, ({ at }) => new Date(at).toISOString().slice(0, length));
    for (const partition of same)
      expect(await collect(pipeline.rows({ partition }))).toMatchObject([{ id: 0 }]);
    for (const partition of ['2024', 'soon'])
      expect((await firstError(pipeline.rows({ partition }))).code).toBe('invalid-options');
  }
});

test('partitions follow a schema that grows', async () => {
  const pipeline = pipelineOn(await memoryStore(), { ...DEDUPE, ...BY_NAME, schema: undefined });
  value(await pipeline.run([{ id: 1, name: 1 }]));
  value(await pipeline.run([{ id: 2, name: 1, note: 'new' }]));
  await checkPartitions(pipeline, ({ name }) => String(name));
  expect(await collect(pipeline.rows({ partition: 1 }))).toHaveLength(2);
});

test('a later value that is no date is a bad row, also without a schema', async () => {
  const partitionBy = { path: '$.on', by: 'month' };
  const pipeline = pipelineOn(await memoryStore(), {
    ...DEDUPE,
    partitionBy,
    schema: undefined,
    onBadRow: 'quarantine',
  });
  value(await pipeline.run([{ id: 1, on: '2024-02-29' }]));
  expect(value(await pipeline.run([{ id: 2, on: 'unknown' }])).counts.rejected).toBe(1);
});

test('threads partition a large input', async () => {
  const records = items(500_000).map(({ id }) => ({ id, name: `a long name for shop ${id % 5}` }));
  const pipeline = pipelineOn(value(await openStore(tempDir(), { threads: 2 })), {
    ...DEDUPE,
    ...BY_NAME,
  });
  expect(value(await pipeline.run(readFiles(tempFile('all.csv', csvOf(records))))).workers).toBe(2);
  expect(value(await pipeline.partitions()).map(({ rows }) => rows)).toEqual(
    Array(5).fill(100_000),
  );
  const found = await collect(pipeline.rows({ partition: records[3].name }));
  expect(new Set(found.map(({ id }) => id % 5))).toEqual(new Set([3]));
  expect(new Set(found.map(({ id }) => id)).size).toBe(100_000);
});

test('a field that cannot partition is refused, by name', async () => {
  const store = await memoryStore();
  const mistake = (more) => errorOf(Pipeline.create(store, { ...DEFINITION, ...more })).message;
  expect(mistake({ partitionBy: '$.nam' })).toMatch(/"name"/);
  expect(mistake({ partitionBy: { path: '$.name', by: 'day' } })).toMatch(/no day/);
  expect(mistake({ ...BY_NAME, keepRows: false })).toMatch(/partitionBy/);
  for (const records of [items(10_001), [{ id: 1, name: 'x'.repeat(300) }]])
    expect(errorOf(await pipelineOn(store, BY_NAME).run(records))).toMatchObject({
      code: 'limit-exceeded',
      location: { column: 'name' },
    });
  expect(value(await store.listDataSets())).toEqual([]);
});
