import { describe, expect, test } from 'vitest';
import { BASE, bytesOf, decimal, errorOf, schemaOf, value } from '../support/helpers.js';
import { collect } from '../support/key-model.js';
import { DEDUPE, idsIn, items, memoryStore, pipelineOn, SLICED } from '../support/pipelines.js';

const RAW = { raw: { sourceSystem: 'erp' } };
const INFERRED = { ...RAW, schema: undefined };
const byId = async (pipeline) => (await collect(pipeline.rows())).sort((a, b) => a.id - b.id);

describe('without a schema, a rebuild', () => {
  test.each([
    ['full-refresh', { keepRows: true }],
    ['deleteMissing', { ...DEDUPE, deleteMissing: true }],
    ['slices', SLICED],
  ])('keeps the types that replaced landings gave, under %s', async (_, strategy) => {
    const pipeline = pipelineOn(await memoryStore(), { ...INFERRED, ...strategy });
    const options = strategy === SLICED ? { slice: 'all' } : {};
    value(await pipeline.run(bytesOf('id,version\n1,beta\n'), options));
    value(await pipeline.run(bytesOf('id,version\n1,1.10\n'), options));
    value(await pipeline.rebuildFromRaw());
    expect(await byId(pipeline)).toEqual([{ id: 1, version: '1.10' }]);
  });

  test('infers anew, from all landings at once, if they are now read otherwise', async () => {
    const store = await memoryStore();
    const first = pipelineOn(store, { ...INFERRED, ...SLICED });
    value(await first.run(bytesOf('id,size,version\n1,none,x\n'), { slice: 'b' }));
    value(await first.run(bytesOf('id,size,version\n2,5,1.10\n'), { slice: 'a' }));
    value(await first.run(bytesOf('id,size,version,city\n1,none,rc,Kiel\n'), { slice: 'b' }));
    const second = pipelineOn(store, {
      ...INFERRED,
      ...SLICED,
      csv: { nullValues: ['none'] },
      rdf: { base: BASE, fields: { city: { predicate: 'town' } } },
    });
    value(await second.rebuildFromRaw());
    expect(await byId(second)).toEqual([
      { id: 1, size: null, version: 'rc', city: 'Kiel' },
      { id: 2, size: 5, version: '1.10', city: null },
    ]);
  });
});

test('a column that was allowed to go stays so after a rebuild', async () => {
  const pipeline = pipelineOn(await memoryStore(), { ...RAW, ...DEDUPE });
  value(await pipeline.run(bytesOf('id,name\n1,a\n')));
  value(await pipeline.run(bytesOf('id\n2\n'), { allowMissingColumns: true }));
  value(await pipeline.rebuildFromRaw());
  value(await pipeline.run(bytesOf('id\n3\n')));
  expect(await idsIn(pipeline)).toEqual([1, 2, 3]);
});

test('a range undoes the correction of a slice only if it is told to', async () => {
  const pipeline = pipelineOn(await memoryStore(), { ...RAW, ...SLICED });
  const range = { from: '2024-01-01', to: '2024-01-01' };
  value(await pipeline.backfill(range, () => items(1)));
  value(await pipeline.run(items(1, 7), { slice: '2024-01-01' }));
  expect(errorOf(await pipeline.rebuildFromRaw(range)).message).toMatch(/2024-01-01.*replaced/);
  value(await pipeline.rebuildFromRaw({ from: range.from }));
  expect(await idsIn(pipeline)).toEqual([7]);
  value(await pipeline.rebuildFromRaw({ ...range, withReplaced: true }));
  expect(await idsIn(pipeline)).toEqual([0]);
});

test('the record that a full refresh kept for a quarantined row outlasts a rebuild', async () => {
  const pipeline = pipelineOn(await memoryStore(), {
    ...RAW,
    schema: schemaOf({ id: 'int', size: 'int' }),
    uniqueKeys: ['$.id'],
    keepRows: true,
    onBadRow: 'quarantine',
  });
  value(await pipeline.run(bytesOf('id,size\n1,1\n2,2\n')));
  const { counts } = value(await pipeline.run(bytesOf('id,size\n1,1\n2,x\n')));
  expect(counts).toMatchObject({ deleted: 0, rejected: 1 });
  for (const range of [{}, { from: '2024-01-01' }]) {
    value(await pipeline.rebuildFromRaw(range));
    expect(await idsIn(pipeline)).toEqual([1, 2]);
  }
  value(await pipeline.run(bytesOf('id,size\n1,1\n2,3\n9,x\n')));
  expect(value(await pipeline.rebuildFromRaw())).toHaveLength(1);
});

test('a rebuild of several runs is undone if it would halve the data set', async () => {
  const store = await memoryStore();
  const definition = { ...RAW, ...DEDUPE, deleteMissing: true, sortKeys: ['$.name'] };
  const pipeline = pipelineOn(store, definition);
  for (const count of [4, 5]) value(await pipeline.run(items(count)));
  const narrow = pipelineOn(store, { ...definition, filter: ({ id }) => id === 0 });
  expect(errorOf(await narrow.rebuildFromRaw()).code).toBe('shrink-refused');
  expect(await idsIn(pipeline)).toHaveLength(5);
  expect(value(await narrow.rebuildFromRaw({ allowShrink: true }))).toHaveLength(2);
});

test('a column that a rebuild has filled is guarded', async () => {
  const store = await memoryStore();
  value(await pipelineOn(store, { ...RAW, ...DEDUPE }).run(bytesOf('id,title\n1,a\n')));
  const schema = schemaOf(
    { id: 'int', name: ['null', 'string'] },
    { name: { aliases: ['title'] } },
  );
  const pipeline = pipelineOn(store, { ...RAW, ...DEDUPE, schema });
  value(await pipeline.rebuildFromRaw());
  expect(errorOf(await pipeline.run(bytesOf('id\n1\n'))).code).toBe('missing-columns');
});

test('a replay that only drops a row does not bar a rebuild, and one that throws names the row', async () => {
  const pipeline = pipelineOn(await memoryStore(), { ...RAW, ...DEDUPE, onBadRow: 'quarantine' });
  value(await pipeline.run(bytesOf('id,name\n1,a\nTotal,b\n')));
  const thrown = await pipeline.replay({ fix: () => Promise.reject(new Error('no')) });
  expect(errorOf(thrown).message).toMatch(/line 3: The fix threw: no/);
  value(await pipeline.replay({ fix: () => null }));
  value(await pipeline.rebuildFromRaw());
  expect(await idsIn(pipeline)).toEqual([1]);
});

test("a decimal given as Avro's bytes is the same after a replay and a rebuild", async () => {
  const store = await memoryStore();
  const withName = (name) =>
    pipelineOn(store, {
      ...RAW,
      ...DEDUPE,
      onBadRow: 'quarantine',
      schema: schemaOf({ id: 'int', name, sums: { type: 'array', items: decimal(9, 0) } }),
    });
  // In base64 these bytes are "1234".
  const sums = [Uint8Array.of(0xd7, 0x6d, 0xf8)];
  const expected = [{ id: 1, name: 'a', sums: ['-2658824'] }];
  value(await withName(['null', 'int']).run([{ id: 1, name: 'a', sums }]));
  const pipeline = withName(['null', 'string']);
  value(await pipeline.replay());
  expect(await byId(pipeline)).toEqual(expected);
  value(await pipeline.rebuildFromRaw());
  expect(await byId(pipeline)).toEqual(expected);
});
