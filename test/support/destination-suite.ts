import * as fc from 'fast-check';
import { Parser } from 'n3';
import { describe, expect, test } from 'vitest';
import { destinationContract } from '../../src/testing/index.js';
import { BASE, runs, schemaOf, value } from './helpers.js';
import { collect } from './key-model.js';
import { memoryStore, pipelineOn } from './pipelines.js';
import { sqlSuite } from './sql-suite.js';
import { isSql, quoted } from './targets.js';
import { EXTREMES, EXTREME_SCHEMA } from './extremes.js';

const LINE = schemaOf({ sku: 'string' }, {}, 'line');
const SCHEMA = schemaOf({
  id: 'int',
  part: ['null', 'string'],
  version: 'int',
  gone: 'boolean',
  lines: { type: 'array', items: LINE },
});
const KEYS = {
  uniqueKeys: ['$.id', '$.part'],
  sortKeys: ['$.version'],
  deleted: { path: '$.gone', equals: true },
};
const TEMPLATE = { rdf: { base: BASE, subject: 'item/{id}' } };
const DEFINITIONS = [
  {},
  KEYS,
  { strategy: 'full-refresh-append' },
  { strategy: 'incremental-dedupe', ...KEYS },
  { strategy: 'incremental-dedupe', ...KEYS, uniqueKeys: ['$.id'], deleteMissing: true },
  { strategy: 'incremental-drop-and-load' },
  { strategy: 'incremental-drop-and-load', ...TEMPLATE },
];

const record = fc.record({
  id: fc.nat(3),
  part: fc.constantFrom(null, '', 'a'),
  version: fc.nat(3),
  gone: fc.nat(4).map((number) => number === 0),
  lines: fc.array(fc.record({ sku: fc.constantFrom('x', 'y') }), { maxLength: 2 }),
});
const step = fc.record({
  records: fc.array(record, { maxLength: 5 }),
  slice: fc.constantFrom('mon', 'tue'),
  then: fc.constantFrom('sync', 'sync', 'sync', 'sync', 'wait', 'prune', 'rollback'),
  failAt: fc.noBias(fc.nat(1000)),
  isReplyLost: fc.boolean(),
});

/** Fails one call: before it is made or, if it is answered later, after. */
function failing(failAt, isReplyLost) {
  const around = (call, onlyBefore) => {
    if (around.calls++ !== failAt) return call();
    if (!isReplyLost || onlyBefore) throw new Error('Injected.');
    const outcome = call();
    if (typeof outcome?.then !== 'function') throw new Error('Injected.');
    return outcome.then(() => Promise.reject(new Error('Injected.')));
  };
  around.calls = 0;
  return around;
}

/** Blank nodes lose their labels, and so are counted. */
function describeGraph(triples) {
  const node = (term) => (term.startsWith('http') ? term : '_');
  const lines = triples.map(({ s, p, o }) => {
    const object = p.endsWith('#lines') ? node(o) : p.endsWith('#gone') ? /true|1/.test(o) : o;
    return `${node(s)} ${p} ${object}`;
  });
  return { lines: lines.sort(), subjects: new Set(triples.map(({ s }) => s)).size };
}

async function graphAsOf(store, pipeline, asOf) {
  const triples = new Map();
  for (const file of value(await pipeline.snapshot({ asOf })).files)
    for (const { subject, predicate, object } of new Parser().parse(
      value(await store.readText(file)),
    ))
      triples.set([subject.id, predicate.id, object.id].join(), {
        s: subject.value,
        p: predicate.value,
        o: object.value,
      });
  return describeGraph([...triples.values()]);
}

const showRow = ({ id, part, version }, skus) => JSON.stringify([id, part, version, skus]);

async function rowsAsOf(_, pipeline, asOf) {
  const records = await collect(pipeline.rows({ asOf }));
  return records
    .map((one) =>
      showRow(
        one,
        one.lines.map(({ sku }) => sku),
      ),
    )
    .sort();
}

async function rowsIn({ query, table }) {
  const lines = await query(`SELECT * FROM ${quoted(`${table}_lines`)} ORDER BY lines_position`);
  const rows = await query(`SELECT * FROM ${quoted(table)}`);
  const isOf = (row, line) =>
    Object.keys(line).every(
      (name) => !name.startsWith(table) || line[name] === row[name.slice(table.length + 1)],
    );
  const orphans = lines.filter((line) => !rows.some((row) => isOf(row, line)));
  return [
    ...rows.map((row) =>
      showRow(
        row,
        lines.filter((line) => isOf(row, line)).map(({ sku }) => sku),
      ),
    ),
    ...orphans,
  ].sort();
}

/** What holds for every database. `open` gives a function that makes targets. */
export function destinationSuite(name, open) {
  const [expected, found] = isSql(name)
    ? [rowsAsOf, rowsIn]
    : [graphAsOf, async (target) => describeGraph(await target.triples())];

  describe(name, () => {
    for (const { name: rule, check } of destinationContract)
      test(rule, async () => check((await open())()));

    test('after any runs and a failure at any call, it holds the run of its token, and a retry gives the newest', async () => {
      const newTarget = await open();
      let failures = 0;
      const steps = fc.array(step, { minLength: 2, maxLength: 5 });
      const property = fc.property(
        fc.noBias(fc.constantFrom(...DEFINITIONS)),
        steps,
        async (given, all) => {
          const store = await memoryStore();
          const pipeline = pipelineOn(store, {
            schema: SCHEMA,
            rdf: { base: BASE },
            keepRows: true,
            ...given,
          });
          const target = newTarget();
          const states = new Map();
          const note = async ({ commitToken, sequence }) =>
            states.set(commitToken, await expected(store, pipeline, sequence));
          for (const { records, slice, then, failAt, isReplyLost } of all) {
            const isSliced = given.strategy === 'incremental-drop-and-load';
            await note(
              value(await pipeline.run(records, { allowShrink: true, ...(isSliced && { slice }) })),
            );
            if (then === 'prune') value(await pipeline.prune({ keepRuns: 1 }));
            if (then === 'rollback')
              await note(
                value(
                  await pipeline.rollback(
                    value(await store.listRuns({ model: 'shop', entity: 'items' }))[0].run,
                  ),
                ),
              );
            if (then !== 'sync') continue;
            const around = failing(failAt % (isSql(name) ? 36 : 16), isReplyLost);
            failures += Number((await pipeline.sync(target.connect(around))).isErr());
            const held = states.get(value(await target.connect().inspect()).commit?.commitToken);
            if (held) expect(await found(target)).toEqual(held);
          }
          const { commitToken } = value(await pipeline.sync(target.connect()));
          expect(await found(target)).toEqual(states.get(commitToken));
          expect(states.get(commitToken)).toEqual(await expected(store, pipeline));
        },
      );
      await fc.assert(property, runs(25));
      expect(failures).toBeGreaterThan(10);
    });

    test('callers that sync at once apply each run once', async () => {
      const target = (await open())();
      const pipeline = pipelineOn(await memoryStore(), {
        schema: SCHEMA,
        rdf: { base: BASE },
        keepRows: true,
        strategy: 'full-refresh-append',
      });
      for (const sku of ['a', 'b', 'c']) {
        value(await pipeline.run([{ id: 1, version: 1, gone: false, lines: [{ sku }] }]));
        const outcomes = await Promise.all([1, 2, 3].map(() => pipeline.sync(target.connect())));
        for (const outcome of outcomes)
          if (outcome.isErr()) expect(outcome.error).toMatchObject({ retryable: true });
        value(await pipeline.sync(target.connect()));
      }
      expect((await target.values('sku')).sort()).toEqual(['a', 'b', 'c']);
    });

    if (isSql(name)) return sqlSuite(name, open);

    test('extreme longs, decimals and microseconds arrive exact, and go again', async () => {
      const target = (await open())();
      const definition = {
        schema: EXTREME_SCHEMA,
        strategy: 'incremental-dedupe',
        uniqueKeys: ['$.id'],
        deleteMissing: true,
      };
      // Virtuoso refuses a decimal of over 40 digits.
      const rdf = { base: BASE, fields: { huge: { omit: name.startsWith('virtuoso') } } };
      const pipeline = pipelineOn(await memoryStore(), { ...definition, rdf });
      value(await pipeline.run(EXTREMES));
      value(await pipeline.sync(target.connect()));
      for (const field of ['id', 'money', 'at', 'clock']) {
        const texts = await target.select(
          `SELECT (STR(?o) AS ?text) { GRAPH <${target.graph}> { ?s <${BASE}items#${field}> ?o } }`,
        );
        expect(texts.map(({ text }) => text).sort()).toEqual(
          EXTREMES.map((one) => String(one[field])).sort(),
        );
      }
      value(await pipeline.run([], { allowShrink: true }));
      expect(value(await pipeline.sync(target.connect())).applied).toMatchObject([
        { kind: 'change' },
      ]);
      expect(await target.triples()).toEqual([]);
    });

    test('a literal that the server rewrites has one value after a change, and no staging graph stays', async () => {
      const target = (await open())();
      const rdf = { base: BASE, fields: { count: { datatype: 'xsd:int' } } };
      const definition = {
        schema: schemaOf({ id: 'int', count: 'string' }),
        strategy: 'incremental-dedupe',
        uniqueKeys: ['$.id'],
        rdf,
      };
      const pipeline = pipelineOn(await memoryStore(), definition);
      const stagings = () =>
        target.select(
          "SELECT DISTINCT ?g { GRAPH ?g { ?s ?p ?o } FILTER STRSTARTS(STR(?g), 'urn:turtlelake:staging') } ORDER BY ?g",
        );
      const before = await stagings();
      for (const count of ['08', '9']) {
        value(await pipeline.run([{ id: 1, count }]));
        value(await pipeline.sync(target.connect()));
      }
      expect(await target.values('count')).toEqual(['9']);
      expect(await stagings()).toEqual(before);
    });
  });
}
