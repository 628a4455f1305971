import { expect, test } from 'vitest';
import { bytesOf, logical, schemaOf, value } from '../support/helpers.js';
import { collect } from '../support/key-model.js';
import { APPEND, DEDUPE, idsIn, memoryStore, pipelineOn } from '../support/pipelines.js';

const INFERRED = { ...DEDUPE, schema: undefined };

test.each([
  ['0', '1'],
  ['N', 'Y'],
  ['no', 'TRUE'],
])('an inferred flag of %s and %s marks deletes', async (no, yes) => {
  const pipeline = pipelineOn(await memoryStore(), {
    ...INFERRED,
    deleted: { path: '$.gone', equals: true },
  });
  value(await pipeline.run(bytesOf(`id,gone\n1,${no}\n2,${no}\n3,\n`)));
  value(await pipeline.run(bytesOf(`id,gone\n1,${yes}\n`)));
  expect(await idsIn(pipeline)).toEqual([2, 3]);
});

test('keys that an output schema has as text stay apart', async () => {
  const pipeline = pipelineOn(await memoryStore(), {
    ...INFERRED,
    transform: (record) => record,
    outputSchema: schemaOf({ id: 'string', n: 'int' }),
  });
  value(await pipeline.run(bytesOf('id,n\n1.1,1\n1.10,2\n')));
  value(await pipeline.run(bytesOf('id,n\n1.10,3\n')));
  expect(await idsIn(pipeline)).toEqual(['1.1', '1.10']);
});

test("a key and a partition are looked up in the pipeline's zone", async () => {
  const pipeline = pipelineOn(await memoryStore(), {
    ...DEDUPE,
    schema: schemaOf({ id: logical('long', 'timestamp-millis') }),
    timeZone: 'Asia/Tokyo',
    partitionBy: '$.id',
  });
  const [given, stored] = [{ id: '2024-01-02T03:00:00' }, { id: '2024-01-01T18:00:00Z' }];
  value(await pipeline.run([given]));
  for (const key of [given, stored]) {
    expect(value(await pipeline.lookup(key)).record).toEqual(stored);
    expect(await collect(pipeline.rows({ partition: key.id }))).toEqual([stored]);
  }
});

test('a bad row that the cursor has not passed is replayed once', async () => {
  const pipeline = pipelineOn(await memoryStore(), {
    ...APPEND,
    schema: schemaOf({ id: 'int', n: 'int' }),
    cursor: { path: '$.id' },
    keepRows: true,
    onBadRow: 'quarantine',
  });
  const all = [
    { id: 1, n: 1 },
    { id: 2, n: 'x' },
    { id: 2, n: 'x' },
  ];
  for (let poll = 0; poll < 3; poll++)
    value(await pipeline.run(({ cursor = 0 }) => all.filter(({ id }) => id > cursor)));
  value(await pipeline.replay({ fix: ({ text }) => text.replace('"x"', '2') }));
  expect(await idsIn(pipeline)).toEqual([1, 2, 2]);
});

test('NaN does not hold a cursor', async () => {
  const pipeline = pipelineOn(await memoryStore(), {
    ...DEDUPE,
    schema: schemaOf({ id: 'int', at: 'double' }),
    cursor: { path: '$.at' },
  });
  const cursors = [];
  for (const ats of [[NaN], [1, NaN], [9], []])
    value(
      await pipeline.run(({ cursor }) => (cursors.push(cursor), ats.map((at, id) => ({ id, at })))),
    );
  expect(cursors).toEqual([undefined, undefined, 1, 9]);
});

test('a date that widens, and one that names a partition, keep their meaning in a zone', async () => {
  const store = await memoryStore();
  const definition = { ...INFERRED, timeZone: 'Asia/Tokyo' };
  const pipeline = pipelineOn(store, definition);
  value(await pipeline.run(bytesOf('id,at\n1,2024-03-02\n')));
  value(await pipeline.run(bytesOf('id,at\n2,2024-03-02 10:00\n')));
  expect(value(await pipeline.lookup(1)).record.at).toBe('2024-03-01T15:00:00Z');

  const monthly = pipelineOn(store, { ...definition, partitionBy: { path: '$.at', by: 'month' } });
  value(await monthly.remap());
  expect(await collect(monthly.rows({ partition: '2024-03-01' }))).toHaveLength(2);
});

test('stored text becomes a number in the spelling of its source', async () => {
  const store = await memoryStore();
  const withType = (n) =>
    pipelineOn(store, { ...DEDUPE, schema: schemaOf({ id: 'int', n }), decimalSeparator: ',' });
  value(await withType('string').run(bytesOf('id;n\n1;1.500\n')));
  value(await withType('double').remap());
  expect(await collect(withType('double').rows())).toEqual([{ id: 1, n: 1500 }]);
});

test.each([
  [logical('long', 'timestamp-millis'), '1900-01-01 00:00:00', { timeZone: 'Europe/Berlin' }],
  [logical('int', 'date'), '01/02/1900', { dateOrder: 'day-first' }],
  ['double', '-1,5', { decimalSeparator: ',' }],
])('a delete marker of the type %j is read as its cells are', async (gone, equals, options) => {
  const schema = schemaOf({ id: 'int', gone: ['null', gone] });
  const pipeline = pipelineOn(await memoryStore(), {
    ...DEDUPE,
    ...options,
    schema,
    deleted: { path: '$.gone', equals },
  });
  value(await pipeline.run(bytesOf(`id;gone\n1;${equals}\n2;\n`)));
  expect(await idsIn(pipeline)).toEqual([2]);
});

test('a row without a header is replayed with the separator of its file', async () => {
  const store = await memoryStore();
  const withType = (n) =>
    pipelineOn(store, {
      ...DEDUPE,
      schema: schemaOf({ id: 'string', n }),
      csv: { header: false },
      decimalSeparator: ',',
      onBadRow: 'quarantine',
    });
  value(await withType('int').run(bytesOf('\ufeffA;1\nB;2,5\n')));
  value(await withType('double').replay());
  expect(value(await withType('double').lookup('B')).record).toEqual({ id: 'B', n: 2.5 });
});
