import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import avro from 'avsc';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openStore } from '../../src/adapters/node/index.js';
import { MemoryFileStore } from '../../src/index.js';
import { trickyText } from '../support/arbitraries.js';
import { graphOf } from '../support/graphs.js';
import {
  BASE,
  decimal,
  errorOf,
  logical,
  runs,
  schemaOf,
  tempDir,
  value,
} from '../support/helpers.js';
import { collect, firstError } from '../support/key-model.js';
import {
  DEDUPE,
  DEFINITION,
  intercepted,
  items,
  memoryStore,
  pipelineOn,
} from '../support/pipelines.js';

const bigInt = (bits) => fc.bigInt({ min: -(2n ** BigInt(bits)), max: 2n ** BigInt(bits) - 1n });
const anySize = fc.integer({ min: 1, max: 63 }).chain(bigInt);
const short = fc.tuple(fc.integer(), fc.nat(10)).map(([units, scale]) => units / 10 ** scale);
const date = fc.date({
  min: new Date('0001-01-01'),
  max: new Date('9999-12-31'),
  noInvalidDate: true,
});
const instant = (extra) =>
  fc
    .tuple(date, fc.nat(10 ** extra - 1))
    .map(([at, more]) => at.toISOString().replace('Z', `${more}`));
const units = (text) => BigInt(text.replace('.', ''));
const byValue = (convert) => (a, b) =>
  convert(a) < convert(b) ? -1 : Number(convert(a) > convert(b));
const SYMBOLS = ['low', 'very high', 'extreme'];

/** A type, its values, and, if it can be a sort key, how the records that come back are ordered. */
const TYPES = {
  boolean: ['boolean', fc.boolean(), Number],
  int: ['int', fc.integer(), Number],
  long: ['long', anySize, BigInt],
  double: [
    'double',
    fc.oneof(short, fc.double()),
    (size) => (Number.isNaN(size) ? 10n ** 400n : size),
  ],
  float: ['float', fc.oneof(short, fc.float(), fc.constant(7.038531e-26))],
  decimal: [decimal(25, 4), anySize.map((count) => `${count}e-4`), units],
  whole: [decimal(19, 0), anySize, units],
  string: [
    'string',
    fc.oneof(trickyText, fc.string({ minLength: 250, maxLength: 300 })),
    (text) => Buffer.from(text).toString('hex'),
  ],
  enum: [
    { type: 'enum', name: 'level', symbols: SYMBOLS },
    fc.constantFrom(...SYMBOLS),
    (name) => SYMBOLS.indexOf(name),
  ],
  uuid: [logical('string', 'uuid'), fc.uuid(), String],
  bytes: ['bytes', fc.uint8Array(), (bytes) => Buffer.from(bytes).toString('hex')],
  fixed: [{ type: 'fixed', name: 'pair', size: 2 }, fc.uint8Array({ minLength: 2, maxLength: 2 })],
  date: [logical('int', 'date'), date.map((at) => at.toISOString().slice(0, 10)), String],
  time: [logical('long', 'time-micros'), instant(3).map((text) => text.slice(11)), String],
  millis: [logical('long', 'timestamp-millis'), date, Date.parse],
  micros: [logical('long', 'timestamp-micros'), instant(3)],
  nanos: [logical('long', 'local-timestamp-nanos'), instant(6)],
  union: [['long', 'string', 'double'], fc.oneof(anySize, trickyText, fc.constant(0.5))],
  array: [{ type: 'array', items: 'string' }, fc.array(trickyText, { maxLength: 3 })],
  nothing: ['null', fc.constant(null)],
};

test.each(Object.keys(TYPES))(
  'a %s comes back from the stored rows as it went in',
  async (name) => {
    const [type, arbitrary] = TYPES[name];
    await fc.assert(
      fc.property(
        fc.array(fc.option(arbitrary), { minLength: 100, maxLength: 100 }),
        fc.boolean(),
        async (values, isOptional) => {
          const records = values.flatMap((it, id) =>
            it === null && !isOptional && type !== 'null' ? [] : { id, it, after: 'x' },
          );
          const schema = schemaOf({
            id: 'int',
            it: isOptional ? ['null', type].flat() : type,
            after: 'string',
          });
          const store = await memoryStore({ compress: false });
          const pipeline = pipelineOn(store, {
            ...DEDUPE,
            schema,
            deleted: { path: '$.after', equals: 'gone' },
          });
          const direct = pipelineOn(store, { schema, entity: 'items', model: 'direct' });
          const tombstone = { ...records[0], id: -1, after: 'gone' };
          value(await pipeline.run([...records, tombstone]));
          const again = value(await pipeline.run([...records, tombstone]));
          expect(again.counts.unchanged).toBe(records.length + 1);
          expect(await graphOf(store, value(await pipeline.snapshot()))).toEqual(
            await graphOf(store, value(await direct.run(records))),
          );
        },
      ),
      runs(4),
    );
  },
);

test.each(Object.keys(TYPES).filter((name) => TYPES[name][2]))(
  'a %s sorts by its value',
  async (name) => {
    const [type, arbitrary, rankOf] = TYPES[name];
    await fc.assert(
      fc.property(fc.array(arbitrary, { minLength: 200, maxLength: 200 }), async (values) => {
        const schema = schemaOf({ id: 'int', it: type });
        const pipeline = pipelineOn(await memoryStore(), { ...DEDUPE, schema, sortKeys: ['$.it'] });
        const input = values.map((it, index) => ({ id: index % 100, it }));
        const { records } = value(await pipeline.dryRun(input, { rows: 200 }));
        for (const half of [input.slice(0, 100), input.slice(100)]) value(await pipeline.run(half));
        for (const { id, it } of await collect(pipeline.rows()))
          expect(it).toEqual([records[id].it, records[id + 100].it].sort(byValue(rankOf))[1]);
      }),
      runs(3),
    );
  },
);

async function onDisk(changes, records) {
  const directory = tempDir();
  const store = value(await openStore(directory));
  const pipeline = pipelineOn(store, changes);
  value(await pipeline.run(records));
  const [{ kept }] = value(await store.listRuns(DEFINITION));
  const [file] = kept.segments[0].files;
  return {
    pipeline,
    file,
    rows: join(directory, file.rows.path),
    index: join(directory, file.index.path),
  };
}

test('avsc alone reads the rows, with their types', async () => {
  const schema = schemaOf({
    id: 'long',
    'größe m²': ['null', 'double'],
    at: logical('long', 'timestamp-micros'),
    price: decimal(9, 2),
    place: schemaOf({ x: 'float' }, {}, 'place'),
    mixed: ['int', 'string'],
    tags: { type: 'array', items: 'string' },
  });
  const records = items(3000).map(({ id }) => ({
    id,
    'größe m²': id % 2 ? null : id / 8,
    at: '1970-01-01T00:00:01.000002Z',
    price: '-1.5',
    place: { x: 0.25 },
    mixed: 'a',
    tags: ['b'],
  }));
  const { rows } = await onDisk({ ...DEDUPE, schema }, records);
  const read = await avro.createFileDecoder(rows).toArray();
  expect(read).toHaveLength(3000);
  expect(JSON.parse(JSON.stringify(read.find(({ row }) => row.id === 12)))).toMatchObject({
    sequence: 1,
    deleted: false,
    row: {
      column_2: 1.5,
      at: 1_000_002,
      price: { data: [0xff, 0x6a] },
      place_x: 0.25,
      mixed: { branch: 1, text: 'a' },
      tags: '["b"]',
    },
  });
});

test('a tombstone keeps nothing of its record but the keys', async () => {
  const deleted = { path: '$.name', equals: 'a secret' };
  const { rows } = await onDisk({ ...DEDUPE, deleted }, [{ id: 7, name: 'a secret' }]);
  expect(await avro.createFileDecoder(rows).toArray()).toMatchObject([
    { deleted: true, row: { id: 7, name: null } },
  ]);
});

test('rows of very different sizes are all found again', async () => {
  const records = items(4000).map(({ id }) => ({
    id,
    name: 'x'.repeat(id % 500 === 0 ? 400_000 : id % 7),
  }));
  for (const changes of [DEDUPE, { keepRows: true }]) {
    const pipeline = pipelineOn(await memoryStore({ compress: false }), changes);
    value(await pipeline.run(records));
    expect((await collect(pipeline.rows())).sort((a, b) => a.id - b.id)).toEqual(records);
  }
});

describe('damage', () => {
  const flip = (path, at) => {
    const bytes = readFileSync(path);
    bytes[at % bytes.length] ^= 1 << (at % 8);
    writeFileSync(path, bytes);
  };

  test.each([
    ['is lost', (path) => rmSync(path)],
    ['is zeros', (path) => writeFileSync(path, Buffer.alloc(readFileSync(path).length))],
    ['is cut off', (path) => writeFileSync(path, readFileSync(path).subarray(0, 20))],
    ...[0, 9, 12, 35, 46].map((at) => [
      `has a bit of byte ${at} flipped`,
      (path) => flip(path, at),
    ]),
  ])('an index that %s is rebuilt from the rows', async (_, harm) => {
    const { pipeline, index } = await onDisk(DEDUPE, items(2000));
    const whole = readFileSync(index);
    harm(index);
    expect(value(await pipeline.run(items(2000))).counts.unchanged).toBe(2000);
    expect(readFileSync(index)).toEqual(whole);
  });

  test('a flipped bit in the rows is an error that names the file', async () => {
    const { pipeline, rows, file } = await onDisk(DEDUPE, items(2000));
    flip(rows, 9001);
    const damaged = { code: 'corrupt', location: { file: file.rows.path } };
    expect(errorOf(await pipeline.run(items(2000)))).toMatchObject(damaged);
    expect(await firstError(pipeline.rows())).toMatchObject(damaged);
  });
});

describe('cost', () => {
  /** A store that counts its calls, and the bytes that they move. */
  async function metered() {
    const files = new MemoryFileStore();
    const used = { calls: 0, bytes: 0 };
    const readRanges = files.readRanges.bind(files);
    files.readRanges = (path, ranges, into) => {
      used.bytes += ranges.reduce((total, edge, index) => total + (index % 2 ? edge : -edge), 0);
      return readRanges(path, ranges, into);
    };
    const counting = intercepted(files, (name, call) => {
      used.calls++;
      return call().andTee((bytes) => (used.bytes += name === 'read' ? bytes.length : 0));
    });
    const store = await memoryStore({}, counting);
    const costOf = async (work) => {
      Object.assign(used, { calls: 0, bytes: 0 });
      value(await work());
      return { ...used };
    };
    return { store, costOf };
  }

  test('a small run, and a lookup, read and write little of a large data set', async () => {
    const { store, costOf } = await metered();
    const pipeline = pipelineOn(store, DEDUPE);
    value(await pipeline.run(items(100_000)));
    const run = await costOf(() =>
      pipeline.run([5, 50_000, 200_000].map((id) => ({ id, name: 'new' }))),
    );
    const lookup = await costOf(() => pipeline.lookup(77));
    const [first, second] = value(await store.listRuns(DEFINITION));
    expect(first.kept.segments[0].files[0].rows.bytes).toBeGreaterThan(2_000_000);
    expect(second.kept.written.files).toMatchObject([{ count: 3 }]);
    expect(Math.max(run.bytes, lookup.bytes)).toBeLessThan(40_000);
    expect(run.calls).toBeLessThan(50);
  });

  test('hundreds of small runs leave few segments and a small manifest', async () => {
    const { store, costOf } = await metered();
    const pipeline = pipelineOn(store, DEDUPE);
    const calls = [];
    for (let run = 0; run < 300; run++)
      calls.push(
        (await costOf(() => pipeline.run(items(3, run * 2), { runId: `run ${run}` }))).calls,
      );
    const newest = value(await store.listRuns(DEFINITION)).at(-1);
    expect(newest.kept.segments.length).toBeLessThan(5);
    expect(JSON.stringify(newest).length).toBeLessThan(16_000);
    expect(Math.max(...calls.slice(-50))).toBeLessThanOrEqual(Math.max(...calls.slice(0, 50)) + 5);
    expect(await collect(pipeline.rows())).toHaveLength(601);
    expect(value(await pipeline.run(items(1, -1), { runId: 'run 3' })).committed).toBe(false);
  });

  test('a key that repeats without end takes no room on its way to the merge', async () => {
    const { store, costOf } = await metered();
    const pipeline = pipelineOn(store, { ...DEDUPE, sortKeys: ['$.name'], rdf: { base: BASE } });
    const { bytes } = await costOf(() =>
      pipeline.run(items(100_000).map(({ id, name }) => ({ id: id % 2, name }))),
    );
    expect(bytes).toBeLessThan(50_000);
    expect(value(await pipeline.lookup(1)).record.name).toBe('item 99999');
  });
});
