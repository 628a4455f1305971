import { describe, expect, test } from 'vitest';
import { graphOf } from '../support/graphs.js';
import { BASE, bytesOf, errorOf, schemaOf, value } from '../support/helpers.js';
import { collect, firstError } from '../support/key-model.js';
import {
  APPEND,
  DEDUPE,
  DEFINITION,
  items,
  memoryStore,
  pipelineOn,
  SLICED,
} from '../support/pipelines.js';

const NAME = ['null', 'string'];
const byId = async (pipeline) => (await collect(pipeline.rows())).sort((a, b) => a.id - b.id);

async function freshGraph(changes, records) {
  const store = await memoryStore();
  return graphOf(store, value(await pipelineOn(store, changes).run(records)));
}

describe.each([
  ['incremental-dedupe', DEDUPE],
  ['incremental-drop-and-load', SLICED],
  ['an append with rows', { ...APPEND, keepRows: true }],
])('under %s', (_, strategy) => {
  /** Runs each input under its own changes to the definition. */
  async function after(...steps) {
    const store = await memoryStore();
    let pipeline, outcome;
    for (const [index, [changes, input]] of steps.entries()) {
      if (outcome) value(outcome);
      pipeline = pipelineOn(store, { ...strategy, ...changes });
      outcome = await pipeline.run(input, strategy === SLICED ? { slice: `day ${index}` } : {});
    }
    return { store, pipeline, outcome };
  }

  test.each([
    [{ subject: 'other/{id}' }],
    [{ fields: { name: { language: 'en' } } }],
    [{ fields: { name: { omit: true } } }],
    [{ format: 'ntriples', class: 'Thing' }],
  ])('a mapping with %j, and the old one again, each give the whole graph anew', async (more) => {
    const rdf = { ...DEFINITION.rdf, ...more };
    const { store, outcome } = await after(
      [{}, items(2)],
      [{}, items(1, 2)],
      [{ rdf }, items(1, 3)],
    );
    expect(value(outcome)).toMatchObject({ kind: 'whole', counts: { read: 1, inserted: 1 } });
    expect(await graphOf(store, outcome.value)).toEqual(await freshGraph({ rdf }, items(4)));
    const back = pipelineOn(store, strategy);
    expect(await graphOf(store, value(await back.remap()))).toEqual(await freshGraph({}, items(4)));
    expect(value(await back.remap()).committed).toBe(false);
  });

  test('rows that had no mapping get their graph', async () => {
    const { store } = await after(
      [{ rdf: undefined }, items(2)],
      [{ rdf: undefined }, items(1, 2)],
    );
    expect(await graphOf(store, value(await pipelineOn(store, strategy).remap()))).toEqual(
      await freshGraph({}, items(3)),
    );
  });

  test('a new column is null for old rows, and costs no more than a change', async () => {
    const schema = schemaOf({ extra: ['null', 'int'], id: 'long', name: NAME });
    const later = [2, 3, 4, 5].map((id) => [{ schema }, [{ id, name: null, extra: id }]]);
    const { pipeline, outcome } = await after([{}, items(2)], ...later);
    expect(value(outcome).kind).toBe('change');
    expect((await byId(pipeline)).map(({ extra }) => extra)).toEqual([null, null, 2, 3, 4, 5]);
  });

  test('an inferred column widens for old rows too', async () => {
    const inputs = ['1,5', '2,2.5', '3,n/a'].map((row) => [
      { schema: undefined },
      bytesOf(`id,size\n${row}\n`),
    ]);
    const numbers = await after(...inputs.slice(0, 2));
    expect(await graphOf(numbers.store, value(numbers.outcome))).toContain(
      '<item/1> <items#size> "5e0"^^xsd:double',
    );
    const { store, pipeline } = await after(...inputs);
    expect((await byId(pipeline)).map(({ size }) => size)).toEqual(['5', '2.5', 'n/a']);
    expect(await graphOf(store, value(await pipeline.snapshot()))).toContain(
      '<item/1> <items#size> "5"',
    );
  });

  test('a renamed column keeps its values, and a new one gets its default', async () => {
    const schema = schemaOf(
      { id: 'int', title: NAME, stock: 'int' },
      { title: { aliases: ['name'] }, stock: { default: 7 } },
    );
    const { pipeline } = await after([{}, items(1)], [{ schema }, []]);
    expect(await byId(pipeline)).toEqual([{ id: 0, title: 'item 0', stock: 7 }]);
  });

  test('a renamed column keeps its values once the alias is gone', async () => {
    const titled = (attributes) => ({
      rdf: undefined,
      schema: schemaOf({ id: 'int', title: NAME }, attributes),
    });
    const { pipeline } = await after(
      [{ rdf: undefined }, items(1)],
      [titled({ title: { aliases: ['name'] } }), []],
      [titled(), items(1, 1).map(({ id }) => ({ id, title: 't' }))],
    );
    expect((await byId(pipeline)).map(({ title }) => title)).toEqual(['item 0', 't']);
  });

  test('a schema that lacks a field of the records in an array is refused', async () => {
    const withLines = (types) => ({
      schema: schemaOf({ id: 'int', lines: { type: 'array', items: schemaOf(types, {}, 'line') } }),
    });
    const { outcome } = await after(
      [withLines({ sku: NAME }), [{ id: 1, lines: [{ sku: 'a' }] }]],
      [withLines({ code: NAME }), []],
    );
    expect(errorOf(outcome).message).toContain('would lose "lines.sku"');
  });

  test.each([
    [{ id: 'int' }, 'would lose "size"'],
    [{ id: 'int', size: 'long', more: 'int' }, 'have no "more"'],
    [{ id: 'int', size: 'int' }, 'does not fit the new schema'],
    [{ id: 'int', size: 'double' }, 'would round it'],
  ])('the schema %j is refused, and the rows stay', async (types, words) => {
    const first = { schema: schemaOf({ id: 'int', size: 'long' }) };
    const records = [{ id: 1, size: 2n ** 53n + 1n }];
    const { pipeline, outcome } = await after([first, records], [{ schema: schemaOf(types) }, []]);
    expect(errorOf(outcome).message).toContain(words);
    expect(await byId(pipeline)).toEqual(records);
  });
});

test.each([{}, APPEND])('without keepRows under %j, what needs rows says so', async (strategy) => {
  const store = await memoryStore();
  const pipeline = pipelineOn(store, strategy);
  value(await pipeline.run(items(2)));
  const errors = [
    await firstError(pipeline.rows()),
    await firstError(pipeline.changes()),
    errorOf(await pipeline.lookup(1)),
    errorOf(await pipelineOn(store, { ...strategy, rdf: { base: BASE } }).remap()),
  ];
  for (const { message } of errors) expect(message).toContain('keepRows');
  expect(value(await store.ports.files.list('Enriched/shop'))).toEqual([]);
});

test('a full refresh with rows can be mapped anew without its source', async () => {
  const store = await memoryStore();
  value(await pipelineOn(store, { keepRows: true }).run(items(3)));
  const rdf = { base: BASE, subject: 'other/{id}' };
  const report = value(await pipelineOn(store, { keepRows: true, rdf }).remap());
  expect(await graphOf(store, report)).toEqual(await freshGraph({ rdf }, items(3)));
});

describe.each([
  ['a column', (type) => type, (given) => given],
  ['an array', (items) => ({ type: 'array', items }), (given) => [given]],
  [
    'a map of records',
    (v) => ({ type: 'map', values: schemaOf({ v }, {}, 'inner') }),
    (v) => ({ a: { v } }),
  ],
  [
    'a union of records',
    (v) => [schemaOf({ w: 'int' }, {}, 'one'), schemaOf({ v }, {}, 'other')],
    (v) => ({ v }),
  ],
])('a type that changes in %s', (_, typeAround, valueAround) => {
  async function converted(from, to, given) {
    const store = await memoryStore();
    const withType = (type) =>
      pipelineOn(store, { ...DEDUPE, schema: schemaOf({ id: 'int', x: typeAround(type) }) });
    value(await withType(from).run([{ id: 1, x: valueAround(given) }]));
    const remapped = await withType(to).remap();
    return remapped.isErr() ? remapped.error.code : (await byId(withType(to)))[0].x;
  }

  test.each([
    ['long', 'float', 16_777_217],
    ['double', 'float', 0.123456789012],
    ['double', ['float', 'boolean'], 0.123456789012],
  ])('from %j to %j does not round %d', async (from, to, given) => {
    expect(await converted(from, to, given)).toBe('schema-changed');
  });

  test.each([
    ['long', 'float', 5],
    [{ type: 'fixed', name: 'pair', size: 2 }, 'bytes', Uint8Array.of(1, 2)],
    ['int', ['string', 'long'], 7],
  ])('from %j to %j keeps %j', async (from, to, given) => {
    expect(await converted(from, to, given)).toEqual(valueAround(given));
  });
});
