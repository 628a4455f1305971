import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { collectionReader } from '../../src/formats/json/collection-reader.js';
import { Batch } from '../../src/model/batch.js';
import { STANDARD_SPELLING } from '../../src/model/values/spelling.js';
import { decimal, logical, runs, tableOf, value } from '../support/helpers.js';
import { collect } from '../support/key-model.js';
import { memoryStore, pipelineOn } from '../support/pipelines.js';

const one = (...texts) => fc.constantFrom(...texts);
const mostly = (usual, other) => fc.oneof({ arbitrary: usual, weight: 12 }, other);
const padded = (texts) =>
  fc.tuple(mostly(one(''), one(' ', '\n')), texts).map(([space, text]) => space + text + space);
const listOf = (open, items, close) =>
  fc.array(padded(items), { maxLength: 4 }).map((all) => open + all.join(',') + close);
const objectOf = (keys, values) =>
  listOf(
    '{',
    fc.tuple(padded(keys), values).map(([key, value]) => `${key}:${value}`),
    '}',
  );

const odd = one('null', 'nullx', '"null"', '', '[]', '{}', '01', '1e2', '"1"', 'true', '"\\ud83d"');
const keys = mostly(
  one('"a"', '"b"', '"B"', '"ab"', '"a b"', '""', '"10"', '"9"', '"é"', '"￮"', '"__proto__"'),
  one('"😀"', '"\\u0061"', '"a\\"b"', 'a'),
);
const array = ([items, texts]) => [{ type: 'array', items }, listOf('[', mostly(texts, odd), ']')];
const map = ([values, texts]) => [{ type: 'map', values }, objectOf(keys, mostly(texts, odd))];

const int = ['int', one('0', '-7', '12', '3.0')];
const text = [['null', 'string'], one('"x"', '"é, y"', '"a\\n\\"b"', '""', 'null', '5')];
const double = ['double', one('1.50', '-0', '1e300', '"NaN"', '0.1')];
const money = [decimal(6, 2), one('1', '2.5', '"3.25"')];
const moment = [logical('long', 'timestamp-millis'), one('"2024-03-05T09:30:00+01:00"', '17')];
const either = [['int', 'string'], one('1', '"1"', '"x"')];
const line = [
  {
    type: 'record',
    name: 'line',
    fields: [
      { name: 'a', type: 'int', default: 4 },
      { name: 'b', type: ['null', 'string'], aliases: ['B'] },
    ],
  },
  objectOf(keys, one('1', '2', '"3"', 'null')),
];

test.each([
  ...[int, text, double, money, moment, either, line].flatMap((kind) => [array(kind), map(kind)]),
  array(map(int)),
  map(array(text)),
  map(map(line)),
])('the JSON of a %j gives the cell that the complete path gives', async (given, texts) => {
  const batch = new Batch(tableOf({ cell: given }));
  const { type } = batch.table.columns[0];
  const rules = { spelling: STANDARD_SPELLING, isInferred: false, depth: 0, isCanonical: false };
  const read = collectionReader(type, rules);
  const damaged = fc
    .tuple(texts, fc.nat(), one('', ...'",:[]{} '))
    .map(([json, place, added]) => [...json].toSpliced(place % json.length, 1, added).join(''));
  let taken = 0;
  await fc.assert(
    fc.property(mostly(texts, damaged), (json) => {
      batch.clear();
      batch.data.appendText(json);
      if (!read(batch, 0, batch.data.length, batch.openRow(0))) return;
      taken += Number(json.length > 4);
      expect(batch.text(0, 0)).toBe(type.fromText(json, STANDARD_SPELLING));
    }),
    runs(1000),
  );
  expect(taken).toBeGreaterThan(50);
});

test.each([
  ['JSON', (json) => `{"id":1,"kids":${json}}\n{"id":2,"kids":[]}\n`],
  ['CSV', (json) => `id,kids\n1,"${json.replaceAll('"', '""')}"\n`],
])('a recursive value in %s is refused, unless it can be read back', async (_, fileOf) => {
  const kids = { name: 'kids', type: { type: 'array', items: 'node' } };
  const schema = { type: 'record', name: 'node', fields: [{ name: 'id', type: 'int' }, kids] };
  const pipeline = pipelineOn(await memoryStore(), { schema, keepRows: true });
  const run = (generations) => {
    const json = `${'[{"id":0,"kids":'.repeat(generations)}[]${'}]'.repeat(generations)}`;
    return pipeline.run(Readable.from([fileOf(json)]));
  };
  expect((await run(100)).error.code).toBe('limit-exceeded');
  value(await run(99));
  expect(JSON.stringify(await collect(pipeline.rows())).match(/"id":0/g)).toHaveLength(99);
});
