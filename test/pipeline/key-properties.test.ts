import * as fc from 'fast-check';
import { okAsync } from 'neverthrow';
import { expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import { RowKeys } from '../../src/dedupe/row-keys.js';
import { Batch } from '../../src/model/batch.js';
import { graphOf } from '../support/graphs.js';
import { bytesOf, runs, tableOf, tempDir, tempFile, value } from '../support/helpers.js';
import {
  byKey,
  collect,
  histories,
  KEYED,
  KeyModel,
  keyOf,
  sorted,
  versions,
} from '../support/key-model.js';
import { memoryStore, pipelineOn } from '../support/pipelines.js';

const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');
const rowsOf = async (pipeline, options) => sorted(await collect(pipeline.rows(options)));
const snapshotOf = async (store, pipeline, options) =>
  graphOf(store, value(await pipeline.snapshot(options)));

/** The graph of records as the path without keys or rows writes it. */
async function rebuilt(records) {
  const store = await memoryStore({ compress: false });
  const rdf = { ...KEYED.rdf, subject: 'items/{shop}/{id}' };
  return graphOf(store, value(await pipelineOn(store, { schema: KEYED.schema, rdf }).run(records)));
}

/** Files in memory, which a small `splitBytes` shares out among many tasks. */
function inMemory(records, version) {
  const bytes = bytesOf(jsonLines(records));
  return {
    kind: 'memory',
    list: () => okAsync([{ name: `${version}.jsonl`, address: '', size: bytes.length, version }]),
    open: () =>
      okAsync({
        read: (start, length) => okAsync(bytes.slice(start, start + length)),
        close: () => okAsync(undefined),
      }),
  };
}

test('every run agrees with the model in its counts, rows, changes and graph', async () => {
  const splits = fc.constantFrom(700, 1e6);
  await fc.assert(
    fc.property(histories, splits, fc.boolean(), async (history, splitBytes, deleteMissing) => {
      const store = await memoryStore({ splitBytes, compress: false });
      const pipeline = pipelineOn(store, { ...KEYED, deleteMissing });
      const model = new KeyModel();
      const past = [];
      let graph = [];
      for (const [index, input] of history.entries()) {
        const report = value(
          await pipeline.run(inMemory(input, `${index}`), { allowShrink: true }),
        );
        const expected = model.run(input, { deleteMissing });
        expect(report.counts).toEqual(expected.counts);
        expect(await rowsOf(pipeline)).toEqual(model.records);
        if (!report.committed) continue;
        const since = report.sequence > 1 ? report.sequence - 1 : undefined;
        expect(byKey(await collect(pipeline.changes({ since })))).toEqual(expected.changes);

        const removed = await graphOf(store, { files: report.removed });
        expect(removed.filter((triple) => !graph.includes(triple))).toEqual([]);
        const staying = graph.filter((triple) => !removed.includes(triple));
        graph = [...staying, ...(await graphOf(store, report))].sort();
        expect(graph).toEqual(await rebuilt(model.records));
        past.push({ asOf: report.run, graph, records: model.records });
      }
      for (const { asOf, records, ...then } of past) {
        expect(await snapshotOf(store, pipeline, { asOf })).toEqual(then.graph);
        expect(await rowsOf(pipeline, { asOf })).toEqual(records);
      }
      expect(value(await store.listDataSets())).toMatchObject([
        { rows: model.records.length, triples: graph.length },
      ]);
    }),
    runs(60),
  );
});

test('any split into runs gives the state of one run, and replaying a run changes nothing', async () => {
  await fc.assert(
    fc.property(histories, versions, async (history, late) => {
      const [split, whole] = [
        pipelineOn(await memoryStore(), KEYED),
        pipelineOn(await memoryStore(), KEYED),
      ];
      for (const input of history) {
        value(await split.run(input));
        const { files, removed, counts } = value(await split.run(input));
        expect([files, removed, counts.unchanged + counts.stale]).toEqual([[], [], input.length]);
      }
      value(await whole.run(history.flat()));
      expect(await rowsOf(split)).toEqual(await rowsOf(whole));
      // A late version shows whether the tombstones agree too.
      const lateOnes = history.flat().map(({ shop, id }) => ({ ...late, shop, id }));
      for (const pipeline of [split, whole]) value(await pipeline.run(lateOnes));
      expect(await rowsOf(split)).toEqual(await rowsOf(whole));
    }),
    runs(60),
  );
});

test('with distinct sort keys, any order gives the same state', async () => {
  const shuffled = fc
    .array(versions, { maxLength: 40, size: 'max' })
    .map((records) => records.map((record, version) => ({ ...record, version })))
    .chain((records) =>
      fc.tuple(fc.constant(records), fc.shuffledSubarray(records, { minLength: records.length })),
    );
  await fc.assert(
    fc.property(shuffled, fc.nat(40), async ([inOrder, mixed], cut) => {
      const model = new KeyModel();
      model.run(inOrder);
      const pipeline = pipelineOn(await memoryStore(), KEYED);
      for (const input of [mixed.slice(0, cut), mixed.slice(cut)]) value(await pipeline.run(input));
      expect(await rowsOf(pipeline)).toEqual(model.records);
    }),
    runs(60),
  );
});

test('any number of threads gives the same state', async () => {
  await fc.assert(
    fc.property(histories, fc.integer({ min: 1, max: 3 }), async (history, threads) => {
      const store = value(await openStore(tempDir(), { threads, splitBytes: 600 }));
      const pipeline = pipelineOn(store, KEYED);
      const model = new KeyModel();
      for (const input of history.slice(0, 3)) {
        const report = value(await pipeline.run(readFiles(tempFile('a.jsonl', jsonLines(input)))));
        expect(report.counts).toEqual(model.run(input).counts);
      }
      expect(await snapshotOf(store, pipeline)).toEqual(await rebuilt(model.records));
    }),
    runs(4),
  );
});

test('a full refresh is exact, and is counted against the rows that it replaces', async () => {
  await fc.assert(
    fc.property(histories, fc.boolean(), async (history, keepRows) => {
      const store = await memoryStore({ splitBytes: 700, compress: false });
      const pipeline = pipelineOn(store, { ...KEYED, strategy: 'full-refresh', keepRows });
      let before = [];
      for (const input of history) {
        const model = new KeyModel();
        model.run(input);
        const report = value(await pipeline.run(inMemory(input, 'same'), { allowShrink: true }));
        expect(await graphOf(store, report)).toEqual(await rebuilt(model.records));
        const { inserted, updated, unchanged, deleted, stale, missing } = report.counts;
        expect(inserted + updated + unchanged + deleted - missing + stale).toBe(input.length);
        const [had, has] = [before, model.records].map((records) => records.map(keyOf));
        expect([inserted, deleted]).toEqual([
          has.filter((key) => !had.includes(key)).length,
          had.filter((key) => !has.includes(key)).length,
        ]);
        if (keepRows) before = model.records;
      }
    }),
    runs(40),
  );
});

test('dedupe per executor leaves at most one copy for each, and a vacuum just one', async () => {
  const inputs = fc.array(versions, { minLength: 30, maxLength: 80 });
  const definition = { ...KEYED, strategy: 'full-refresh', deleted: undefined };
  await fc.assert(
    fc.property(inputs, fc.integer({ min: 2, max: 3 }), async (given, threads) => {
      // The first record comes again at the end, and so reaches two executors.
      const input = [...given, given[0]].map((record) => ({ ...record, op: 'put' }));
      const options = { threads, splitBytes: 400, dedupePerExecutor: true };
      const store = value(await openStore(tempDir(), options));
      const pipeline = pipelineOn(store, definition);
      const model = new KeyModel();
      model.run(input);
      const report = value(await pipeline.run(readFiles(tempFile('a.jsonl', jsonLines(input)))));
      const copies = new Map();
      for (const triple of await graphOf(store, report))
        if (triple.endsWith('<items>')) copies.set(triple, (copies.get(triple) ?? 0) + 1);
      expect(report.tasks).toBeGreaterThan(threads);
      expect(copies.size).toBe(model.records.length);
      expect(Math.max(...copies.values())).toBeGreaterThan(1);
      expect(Math.max(...copies.values())).toBeLessThanOrEqual(threads);

      expect(await graphOf(store, value(await pipeline.vacuum()))).toEqual(
        await rebuilt(model.records),
      );
      expect(value(await pipeline.vacuum()).committed).toBe(false);
    }),
    runs(4),
  );
});

/** Ids whose keys share a hash, in pairs. */
function collidingIds(pairs) {
  const table = tableOf({ shop: ['null', 'string'], id: 'int' });
  const keys = new RowKeys({ unique: ['shop', 'id'], sort: [] }, table);
  const batch = new Batch(table);
  const seen = new Map();
  const ids = [];
  for (let id = 0; ids.length < pairs * 2; id++) {
    batch.clear();
    batch.setNull(batch.openRow(0));
    batch.setText(1, table.columns[1].type, String(id));
    const hash = keys.hash(batch, 0);
    if (seen.has(hash)) ids.push(seen.get(hash), id);
    seen.set(hash, id);
  }
  return ids;
}

test('keys whose hashes collide are never merged', async () => {
  const ids = collidingIds(2);
  const colliding = fc
    .tuple(versions, fc.constantFrom(...ids))
    .map(([record, id]) => ({ ...record, shop: null, id }));
  await fc.assert(
    fc.property(
      fc.array(fc.array(colliding, { maxLength: 20, size: 'max' }), { minLength: 1 }),
      async (history) => {
        const pipeline = pipelineOn(await memoryStore(), KEYED);
        const model = new KeyModel();
        for (const input of history)
          expect(value(await pipeline.run(input)).counts).toEqual(model.run(input).counts);
        expect(await rowsOf(pipeline)).toEqual(model.records);
        for (const id of ids) {
          const found = value(await pipeline.lookup([null, id]));
          expect(found?.record).toEqual(model.records.find((record) => record.id === id));
        }
      },
    ),
    runs(40),
  );
});
