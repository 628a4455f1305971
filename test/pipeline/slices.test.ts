import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readFiles } from '../../src/adapters/node/index.js';
import { graphOf } from '../support/graphs.js';
import { BASE, bytesOf, errorOf, runs, tempFile, value } from '../support/helpers.js';
import { collect } from '../support/key-model.js';
import {
  csvOf,
  DEDUPE,
  DEFINITION,
  idsIn,
  items,
  memoryStore,
  pipelineOn,
  SLICED,
} from '../support/pipelines.js';

const KEYLESS = { ...SLICED, rdf: { base: BASE } };

test('each run replaces its slice, and its change leads to the new graph', async () => {
  const history = fc.array(
    fc.tuple(fc.constantFrom('a', 'b/c', '2024-03-05'), fc.array(fc.nat(3))),
    { minLength: 1 },
  );
  await fc.assert(
    fc.property(history, fc.constantFrom(20, 1e6), async (loads, splitBytes) => {
      const store = await memoryStore({ splitBytes, compress: false });
      const pipeline = pipelineOn(store, KEYLESS);
      const slices = new Map();
      let graph = [];
      for (const [slice, ids] of loads) {
        const old = slices.get(slice) ?? [];
        const file = tempFile('a.csv', `id\n${ids.join('\n')}`);
        const report = value(await pipeline.run(readFiles(file), { slice }));
        slices.set(slice, ids);
        expect(report.counts).toMatchObject({ inserted: ids.length, deleted: old.length });
        const removed = await graphOf(store, { files: report.removed });
        graph = [
          ...graph.filter((triple) => !removed.includes(triple)),
          ...(await graphOf(store, report)),
        ].sort();
        const expected = [...slices].flatMap(([name, all]) =>
          all.flatMap((id, index) => {
            const subject = `<items/${encodeURIComponent(name)}/${index + 1}>`;
            return [`${subject} <rdf:type> <items>`, `${subject} <items#id> "${id}"^^xsd:integer`];
          }),
        );
        expect(graph).toEqual(expected.sort());
        if (!report.committed || report.sequence === 1) continue;
        const changes = await collect(pipeline.changes({ since: report.sequence - 1 }));
        expect(changes.map(({ kind, record }) => [kind, record.id])).toEqual([
          ...old.map((id) => ['deleted', id]),
          ...ids.map((id) => ['inserted', id]),
        ]);
      }
      expect(await graphOf(store, value(await pipeline.snapshot()))).toEqual(graph);
      expect(await idsIn(pipeline)).toEqual([...slices.values()].flat().sort());
    }),
    runs(30),
  );
});

test('a slice has to be named, and only under its strategy', async () => {
  const store = await memoryStore();
  expect(errorOf(await pipelineOn(store, SLICED).run(items(1))).message).toContain(
    'Name the slice',
  );
  expect(errorOf(await pipelineOn(store).run(items(1), { slice: 'a' })).message).toContain(
    'only for',
  );
  expect(errorOf(await pipelineOn(store, SLICED).run(items(1), { slice: '..' })).code).toBe(
    'invalid-options',
  );
});

test('the bad rows of a slice go with it', async () => {
  const pipeline = pipelineOn(await memoryStore(), { ...SLICED, onBadRow: 'quarantine' });
  for (const slice of ['a', 'b'])
    value(await pipeline.run(bytesOf(`id,name\n1,x\n${slice},x\n`), { slice }));
  value(await pipeline.run(bytesOf(csvOf(items(2))), { slice: 'a' }));
  expect(value(await pipeline.badRows())).toMatchObject([{ text: 'b,x' }]);
  expect(errorOf(await pipeline.replay()).message).toContain('run it again');
});

describe('a backfill', () => {
  test('passes over empty steps at the start, knows a day by either name, and starts over after a rebuild', async () => {
    const pipeline = pipelineOn(await memoryStore(), { ...KEYLESS, schema: undefined });
    const source = (day) => (day.startsWith('2024-03-01') ? [] : items(1, Number(day[9])));
    value(await pipeline.backfill({ from: '2024-03-01', to: '2024-03-03' }, source));
    const inHours = { from: '2024-03-02T00:00:00Z', to: '2024-03-03', step: { hours: 24 } };
    value(await pipeline.backfill(inHours, source, { id: 'again' }));
    expect(await idsIn(pipeline)).toEqual([2, 3]);
    value(await pipeline.run(items(1), { slice: 'other', rebuild: true }));
    value(await pipeline.backfill(inHours, source));
    expect(await idsIn(pipeline)).toEqual([0, 2, 3]);
  });

  test.each([
    [
      { from: '2024-02-28', to: '2024-03-01' },
      ['2024-02-28', '2024-02-29', '2024-03-01', '2024-03-02'],
    ],
    [
      { from: '2024-01-31', to: '2024-03-31', step: { months: 1 } },
      ['2024-01-31', '2024-02-29', '2024-03-31', '2024-04-30'],
    ],
    [
      { from: '2024-03-05', to: '2024-03-05', step: { hours: 12 } },
      ['2024-03-05T00:00:00Z', '2024-03-05T12:00:00Z', '2024-03-06T00:00:00Z'],
    ],
    [{ from: 10, to: 35, step: 10 }, [10, 20, 30, 40]],
  ])('of %j makes one run for each step', async (range, points) => {
    const store = await memoryStore();
    const asked = [];
    const reports = value(
      await pipelineOn(store, KEYLESS).backfill(
        range,
        (at, { next }) => (asked.push([at, next]), items(1)),
      ),
    );
    expect(asked).toEqual(points.slice(0, -1).map((at, index) => [at, points[index + 1]]));
    expect(value(await store.listDataSets())).toMatchObject([
      { rows: reports.length, sequence: asked.length },
    ]);
  });

  test.each([SLICED, DEDUPE])(
    'under %j resumes after a failure, and starts over under a new id',
    async (strategy) => {
      const pipeline = pipelineOn(await memoryStore(), strategy);
      const asked = [];
      const source = (failsAt) => (day) => {
        asked.push(day);
        if (day === failsAt) throw new Error('503');
        return items(1, day);
      };
      expect(errorOf(await pipeline.backfill({ from: 1, to: 3 }, source(2))).code).toBe(
        'source-failed',
      );
      const resumed = value(await pipeline.backfill({ from: 1, to: 4 }, source()));
      value(await pipeline.backfill({ from: 1, to: 1 }, source(), { id: 'corrected' }));
      expect(resumed.map(({ committed }) => committed)).toEqual([false, true, true, true]);
      expect([asked, await idsIn(pipeline)]).toEqual([
        [1, 2, 2, 3, 4, 1],
        [1, 2, 3, 4],
      ]);
    },
  );

  test.each([
    [SLICED, { from: 2, to: 1 }, 'ends before'],
    [SLICED, { from: '2024-03-05', to: '2024-03-05', step: { months: 1e7 } }, 'year 9999'],
    [SLICED, { from: '01/02/2024', to: '2024-03-05' }, 'not a date'],
    [SLICED, { from: 1, to: '2024-03-05' }, 'Give numbers'],
    [SLICED, { from: 0, to: 1e9 }, 'more than 100000 steps'],
    [{}, { from: 1, to: 2 }, 'replace the one before'],
  ])('under %j of %j is refused', async (strategy, range, words) => {
    const store = await memoryStore();
    expect(
      errorOf(await pipelineOn(store, strategy).backfill(range, () => items(1))).message,
    ).toContain(words);
    expect(value(await store.listRuns(DEFINITION))).toEqual([]);
  });
});
