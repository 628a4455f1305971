import { expect, test } from 'vitest';
import { avroFile } from '../support/avro.js';
import { bytesOf, errorOf, logical, schemaOf, value } from '../support/helpers.js';
import { APPEND, memoryStore, pipelineOn, readAll, recordsIn } from '../support/pipelines.js';

const record = (name, types, attributes) => schemaOf(types, attributes, name);
const around = (x, attributes) => schemaOf({ id: 'int', x }, attributes);
const listOf = (items) => ({ type: 'array', items });

test.each([
  [[record('a', { v: 'int' }), record('b', { v: 'string' })], { v: '007' }],
  [[record('a', { v: 'float' }), record('b', { v: 'double' })], { v: 0.123456789012345 }],
  [[record('a', { v: ['null', 'int'] }), { type: 'map', values: 'int' }], { z: 5 }],
  [
    [
      record('a', { v: record('c', { w: ['null', 'int'] }) }),
      record('b', { v: record('d', { z: 'int' }) }),
    ],
    { v: { z: 5 } },
  ],
  [
    [
      record('a', { p: [record('c', { v: 'int' }), 'string'] }),
      record('b', { p: record('d', { v: 'int', w: 'int' }) }),
    ],
    { p: { v: 1, w: 2 } },
  ],
])('a union of %j takes the branch that keeps %j, by every route', async (branches, x) => {
  const csv = `id,x\n1,"${JSON.stringify(x, undefined, 1).replaceAll('"', '""')}"\n`;
  for (const source of [[{ id: 1, x }], JSON.stringify({ id: 1, x }), csv])
    expect(await recordsIn(source, { schema: around(branches) })).toEqual([{ id: 1, x }]);
});

test('a union takes the record that loses least, and a typed field before text', async () => {
  const read = async (branches, x) =>
    (await recordsIn([{ id: 1, x }], { schema: around(branches) }))[0].x;
  const order = record('order', { total: 'int', buyer: record('buyer', { name: 'string' }) });
  const given = { total: 5, buyer: { name: 'Ann', vip: true } };
  expect(await read([record('ping', { note: ['null', 'string'] }), order], given)).toEqual({
    total: 5,
    buyer: { name: 'Ann' },
  });
  const [card, bank] = [
    record('card', { last: ['null', 'string'] }),
    record('bank', { iban: ['null', 'string'], bic: ['null', 'string'] }),
  ];
  expect(await read([bank, card], { last: 12, iban: null, bic: null })).toEqual({ last: '12' });
  const event = record('event', { at: logical('long', 'timestamp-millis') });
  expect(
    await read([event, { type: 'map', values: 'string' }], { at: '2024-03-05 10:00+01:00' }),
  ).toEqual({ at: '2024-03-05T09:00:00Z' });
});

test('rival records that hold each other are weighed once at each level', async () => {
  const b = record('b', { next: ['null', 'a', 'b'], n: 'int' });
  const schema = around(record('a', { next: ['null', 'a', b] }));
  let next = null;
  for (let n = 0; n < 100; n++) next = { next, n };
  expect(await recordsIn([{ id: 1, x: { next } }], { schema })).toEqual([{ id: 1, x: { next } }]);
});

test('an Avro file keeps the branch of a scalar', async () => {
  const schema = around(['string', logical('long', 'timestamp-millis')]);
  const { sample } = value(await readAll(avroFile(schema, [{ id: 1, x: 0 }]), { schema }));
  expect(sample).toContain('"1970-01-01T00:00:00Z"^^xsd:dateTime');
});

test('a Map is read as a record inside an array too, and may not have a key twice as text', async () => {
  const schema = around(listOf(record('a', { v: 'int', size: ['null', 'int'] })));
  expect(await recordsIn([{ id: 1, x: [new Map([['v', 5]])] }], { schema })).toEqual([
    { id: 1, x: [{ v: 5, size: null }] },
  ]);
  const x = new Map().set(1, 1).set('1', 2);
  const twice = await readAll([{ id: 1, x }], { schema: around({ type: 'map', values: 'int' }) });
  expect(errorOf(twice).message).toMatch(/Two keys/);
});

const price = record('price', { net: 'int', currency: 'string' }, { currency: { default: 'EUR' } });

test.each([
  [around(['null', price]), 'id,x_net\n1,2\n2,\n', [{ id: 1, x: { net: 2 } }, { id: 2 }]],
  [around([price, 'null'], { x: { default: { net: 7 } } }), 'id\n1\n', [{ id: 1 }]],
])('CSV has the defaults that JSON has, in %j', async (schema, csv, records) => {
  const expected = await recordsIn(JSON.stringify(records), { schema });
  expect(expected[0].x.currency).toBe('EUR');
  expect(await recordsIn(csv, { schema })).toEqual(expected);
});

test('a column that only its default has filled may stay away', async () => {
  const schema = around('string', { x: { default: 'EUR' } });
  const pipeline = pipelineOn(await memoryStore(), { ...APPEND, schema });
  value(await pipeline.run(bytesOf('id\n1\n')));
  value(await pipeline.run(bytesOf('id\n2\n')));
  value(await pipeline.run(bytesOf('id,x\n3,USD\n')));
  expect(errorOf(await pipeline.run(bytesOf('id\n4\n'))).code).toBe('missing-columns');
});
