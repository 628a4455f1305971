import { describe, expect, test } from 'vitest';
import { readFiles } from '../../src/adapters/node/index.js';
import { contained } from '../../src/base/results.js';
import { DataStore, MemoryFileStore } from '../../src/index.js';
import { graphOf } from '../support/graphs.js';
import { bytesOf, errorOf, tempFile, value } from '../support/helpers.js';
import { collect, firstError } from '../support/key-model.js';
import {
  APPEND,
  csvOf,
  DEDUPE,
  DEFINITION,
  idsIn,
  intercepted,
  items,
  memoryStore,
  pathsIn,
  pipelineOn,
  SLICED,
  triplesOf,
} from '../support/pipelines.js';

const allPaths = async (files) =>
  (
    await Promise.all(['Catalog', 'Curated', 'Enriched'].map((zone) => pathsIn(files, zone)))
  ).flat();
const graphNow = async (store, options) =>
  graphOf(store, value(await store.snapshot(DEFINITION, options)));
const brief = (changes) =>
  changes.map(({ sequence, kind, record }) => `${sequence} ${kind} ${record.id}`).sort();

describe('changes and lookups', () => {
  async function threeRuns() {
    const store = await memoryStore();
    const pipeline = pipelineOn(store, { ...DEDUPE, deleted: { path: '$.name', equals: 'gone' } });
    const reports = [];
    for (const input of [
      items(3),
      [{ id: 1, name: 'new' }, ...items(1)],
      [{ id: 2, name: 'gone' }, ...items(1, 3)],
    ])
      reports.push(value(await pipeline.run(input)));
    return { pipeline, ids: reports.map(({ run }) => run) };
  }

  test('changes go on from any run, by its id or its number', async () => {
    const { pipeline, ids } = await threeRuns();
    const later = ['2 updated 1', '3 deleted 2', '3 inserted 3'];
    expect(brief(await collect(pipeline.changes({ since: ids[0] })))).toEqual(later);
    expect(brief(await collect(pipeline.changes()))).toEqual(
      [0, 1, 2].map((id) => `1 inserted ${id}`).concat(later),
    );
    expect(await collect(pipeline.changes({ since: 3 }))).toEqual([]);
    for (const since of [4, 'other'])
      expect((await firstError(pipeline.changes({ since }))).code).toBe('not-found');
  });

  test('a lookup names the run that last changed the record', async () => {
    const { pipeline, ids } = await threeRuns();
    const found = async (...given) => value(await pipeline.lookup(...given));
    expect(await found(0)).toEqual({ record: items(1)[0], run: ids[0], sequence: 1 });
    for (const key of [1, '1', [1], { id: 1 }])
      expect(await found(key)).toMatchObject({ run: ids[1], record: { name: 'new' } });
    expect([await found(2), await found(9), (await found(2, { asOf: 2 })).sequence]).toEqual([
      undefined,
      undefined,
      1,
    ]);
    for (const key of [[1, 2], { idd: 1 }, undefined])
      expect(errorOf(await pipeline.lookup(key)).message).toContain('"id"');
  });

  test('a rollback is a change like any other', async () => {
    const { pipeline } = await threeRuns();
    value(await pipeline.rollback(1));
    expect(brief(await collect(pipeline.changes({ since: 3 })))).toEqual([
      '4 deleted 3',
      '4 inserted 2',
      '4 updated 1',
    ]);
  });
});

describe.each([
  ['full-refresh', {}],
  ['full-refresh-append', APPEND],
  ['an append with rows', { ...APPEND, keepRows: true }],
  ['incremental-dedupe', DEDUPE],
  ['incremental-drop-and-load', SLICED],
])('under %s', (name, strategy) => {
  const optionsOf = (step) => ({
    runId: `step ${step}`,
    ...(strategy === SLICED && { slice: `day ${step}` }),
  });
  const inputOf = (step) => (name === 'full-refresh' ? items(step + 1) : items(1, step));

  /** After step n the data set has the first n + 1 items. */
  async function withSteps(count) {
    const files = new MemoryFileStore();
    const store = await memoryStore({}, files);
    const pipeline = pipelineOn(store, strategy);
    for (let step = 0; step < count; step++) {
      value(await pipeline.run(inputOf(step), optionsOf(step)));
      if (step % 7 === 1) value(await pipeline.snapshot());
    }
    return { files, store, pipeline };
  }

  test('a rollback is a new commit that outlives a prune, and later runs can be made again', async () => {
    const { store, pipeline } = await withSteps(30);
    const back = value(await pipeline.rollback(25));
    expect([back.sequence, back.kind, await graphOf(store, back)]).toEqual([
      31,
      'whole',
      triplesOf(items(25)),
    ]);
    expect(await graphNow(store, { asOf: 30 })).toEqual(triplesOf(items(30)));
    expect(value(await pipeline.prune({ keepRuns: 1 })).runs).toHaveLength(30);
    const again = [];
    for (const step of [24, 25])
      again.push(value(await pipeline.run(inputOf(step), optionsOf(step))).committed);
    expect([again, await graphNow(store)]).toEqual([[false, true], triplesOf(items(26))]);
  });

  test('a prune keeps all that the kept runs need, and its dry run only tells', async () => {
    const { files, store, pipeline } = await withSteps(30);
    const before = await allPaths(files);
    const planned = value(await pipeline.prune({ keepRuns: 3, dryRun: true }));
    expect(await allPaths(files)).toEqual(before);
    expect(value(await pipeline.prune({ keepRuns: 3 }))).toEqual(planned);
    const isRemoved = (path) => planned.paths.some((gone) => `${path}/`.startsWith(`${gone}/`));
    expect(await allPaths(files)).toEqual(before.filter((path) => !isRemoved(path)));
    // Appends without rows have their graph nowhere else.
    expect(planned.runs).toHaveLength(strategy === APPEND ? 0 : 27);
    expect(value(await pipeline.prune({ keepRuns: 3 })).paths).toEqual([]);
    for (const asOf of [28, 29, 30])
      expect(await graphNow(store, { asOf })).toEqual(triplesOf(items(asOf)));
    if (strategy !== APPEND && name !== 'full-refresh')
      expect(brief(await collect(pipeline.changes({ since: 28 })))).toEqual([
        '29 inserted 28',
        '30 inserted 29',
      ]);
  });
});

test('after a vacuum and a prune, nothing is left of a deleted record but its key', async () => {
  const files = new MemoryFileStore();
  const deleted = { path: '$.name', equals: 'gone' };
  const pipeline = pipelineOn(await memoryStore({ compress: false }, files), {
    ...DEDUPE,
    deleted,
  });
  const holders = async () => {
    const contents = await Promise.all((await allPaths(files)).map((path) => files.read(path)));
    return contents.filter((bytes) => Buffer.from(value(bytes)).includes('a secret'));
  };
  for (const name of ['a secret', 'gone'])
    value(await pipeline.run([...items(1), { id: 1, name }]));
  value(await pipeline.prune({ keepRuns: 1 }));
  expect(await holders()).not.toEqual([]);
  expect(value(await pipeline.vacuum())).toMatchObject({ committed: true, files: [] });
  value(await pipeline.prune({ keepRuns: 1 }));
  expect([await holders(), await idsIn(pipeline)]).toEqual([[], [0]]);
});

test('after a vacuum and a prune, nothing is left of a slice that was replaced', async () => {
  const files = new MemoryFileStore();
  const pipeline = pipelineOn(await memoryStore({ compress: false }, files), SLICED);
  for (const name of ['a secret', 'other'])
    value(await pipeline.run([{ id: 1, name }], { slice: 'a' }));
  value(await pipeline.vacuum().andThen(() => pipeline.prune({ keepRuns: 1 })));
  for (const path of await allPaths(files))
    expect(Buffer.from(value(await files.read(path))).includes('a secret')).toBe(false);
  expect(await idsIn(pipeline)).toEqual([1]);
});

test('a rollback rebuilds a lost index', async () => {
  const store = await memoryStore();
  const pipeline = pipelineOn(store, DEDUPE);
  value(await pipeline.run(items(2)));
  const [{ kept }] = value(await store.listRuns(DEFINITION));
  value(await store.ports.files.remove(kept.segments[0].files[0].index.path));
  value(await pipeline.rollback('1'));
  expect(await idsIn(pipeline)).toEqual([0, 1]);
});

test('a rollback forgets the files that were loaded after its run', async () => {
  const pipeline = pipelineOn(await memoryStore(), DEDUPE);
  const paths = [0, 1].map((from) => tempFile('a.csv', csvOf(items(1, from))));
  for (const path of paths) value(await pipeline.run(readFiles(path)));
  value(await pipeline.rollback(1));
  expect(value(await pipeline.run(readFiles(paths)))).toMatchObject({
    skippedFiles: [paths[0]],
    counts: { inserted: 1 },
  });
});

describe('a prune and other writers', () => {
  const HOUR = 3_600_000;

  test('it removes the folder of a killed run only once that is old and cannot commit', async () => {
    let now = Date.UTC(2027, 0, 1);
    const clock = { now: () => now, pause: async () => {} };
    const store = value(await DataStore.open(new MemoryFileStore(), {}, { clock }));
    const pipeline = pipelineOn(store, DEDUPE);
    value(await pipeline.run(items(1)));
    now += HOUR;
    const open = value(await store.beginRun(DEFINITION));
    value(await store.ports.files.create(`${open.directory}/part`, bytesOf('x')));
    now += 1000 * HOUR;
    expect(value(await pipeline.prune()).paths).toEqual([]);
    value(await pipeline.run(items(2)));
    expect(value(await pipeline.prune({ abandonedAfterHours: 1001 })).paths).toEqual([]);
    expect(value(await pipeline.prune()).paths).toEqual([open.directory]);
  });

  /** Makes a run, and lets `meanwhile` happen before its call number `at`. */
  async function race(at, meanwhile) {
    const files = new MemoryFileStore();
    const other = pipelineOn(await memoryStore({}, files), DEDUPE);
    for (const from of [0, 1]) value(await other.run(items(1, from)));
    let count = -Infinity;
    const slow = await memoryStore(
      {},
      intercepted(files, (_, call) =>
        count++ === at ? contained(() => meanwhile(other)).andThen(call) : call(),
      ),
    );
    count = 0;
    const outcome = await pipelineOn(slow, DEDUPE).run([{ id: 0, name: 'raced' }]);
    return { other, outcome, isReached: count > at };
  }

  test('at any moment of a run, it does not harm that', async () => {
    for (let at = 0, isReached = true; isReached; at++) {
      const raced = await race(at, (other) => other.prune({ keepRuns: 1, abandonedAfterHours: 0 }));
      expect(value(raced.outcome).counts.updated).toBe(1);
      expect(await collect(raced.other.rows())).toContainEqual({ id: 0, name: 'raced' });
      ({ isReached } = raced);
    }
  });

  test('a run that others overtake and prune behind reports exactly whether it counts', async () => {
    const codes = new Set();
    for (let at = 0, isReached = true; isReached; at++) {
      const raced = await race(at, async (other) => {
        for (const from of [2, 3]) value(await other.run(items(1, from)));
        return other.prune({ keepRuns: 1 });
      });
      ({ isReached } = raced);
      const code = raced.outcome.error?.code ?? 'ok';
      codes.add(code);
      expect(value(await raced.other.lookup(0)).record.name).toBe(
        code === 'ok' ? 'raced' : 'item 0',
      );
      expect(await idsIn(raced.other)).toEqual(isReached ? [0, 1, 2, 3] : [0, 1]);
    }
    expect(codes).toEqual(new Set(['ok', 'conflict']));
  });
});

test('a snapshot can be cancelled', async () => {
  const pipeline = pipelineOn(await memoryStore(), DEDUPE);
  for (const from of [0, 2]) value(await pipeline.run(items(2, from)));
  const controller = new AbortController();
  const building = pipeline.snapshot({ signal: controller.signal });
  controller.abort();
  expect(errorOf(await building).code).toBe('cancelled');
});
