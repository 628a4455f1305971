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
  for (const ats of [[1, NaN], [9], []])
    value(
      await pipeline.run(({ cursor }) => (cursors.push(cursor), ats.map((at, id) => ({ id, at })))),
    );
  expect(cursors).toEqual([undefined, 1, 9]);
});
