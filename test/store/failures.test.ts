import { expect, test } from 'vitest';
import { openStore } from '../../src/adapters/node/index.js';
import { MemoryFileStore } from '../../src/index.js';
import { graphOf } from '../support/graphs.js';
import { errorOf, tempDir, value } from '../support/helpers.js';
import {
  APPEND,
  DEDUPE,
  DEFINITION,
  intercepted,
  ioFailure,
  items,
  memoryStore,
  pathsIn,
  pipelineOn,
  SLICED,
  triplesOf,
} from '../support/pipelines.js';

const SETTINGS = { maxFileBytes: 300 };
const [OLD, NEW] = [items(4), items(4, 4)];

/** How call number `at` goes wrong. In a crash, all later calls fail too. */
const FAULTS = {
  fails: (call, count, at) => (count === at ? ioFailure() : call()),
  'loses its reply': (call, count, at) => (count === at ? call().andThen(ioFailure) : call()),
  'is the last before a crash': (call, count, at) =>
    count > at ? ioFailure() : count === at ? call().andThen(ioFailure) : call(),
};

const RENAMED = [{ id: 0, name: 'renamed' }, ...NEW];
const sliceOf = (strategy, slice) => (strategy === SLICED ? { slice } : {});
const running = (strategy, records) => (store) =>
  pipelineOn(store, strategy).run(records, sliceOf(strategy, 'day 0'));

/** The strategy, the call, and the records afterwards. */
const ACTIONS = {
  refresh: [{}, running({}, NEW), NEW],
  append: [APPEND, running(APPEND, NEW), [...OLD, ...NEW]],
  'dedupe, which compacts,': [DEDUPE, running(DEDUPE, RENAMED), [...OLD.slice(1), ...RENAMED]],
  slice: [SLICED, running(SLICED, NEW), [...OLD.slice(2), ...NEW]],
  snapshot: [APPEND, (store) => store.snapshot(DEFINITION), OLD],
  'snapshot of rows': [DEDUPE, (store) => store.snapshot(DEFINITION), OLD],
  rollback: [DEDUPE, (store) => store.rollback(DEFINITION, 2), OLD.slice(0, 3)],
  prune: [DEDUPE, (store) => store.prune(DEFINITION, { keepRuns: 1 }), OLD],
  deletion: [APPEND, (store) => store.deleteDataSet(DEFINITION), []],
};

async function currentGraph(store) {
  const snapshot = await store.snapshot(DEFINITION);
  return snapshot.isErr() && snapshot.error.code === 'not-found'
    ? []
    : graphOf(store, value(snapshot));
}

const cases = Object.keys(ACTIONS).flatMap((action) =>
  Object.keys(FAULTS).map((fault) => [action, fault]),
);

test.each(cases)(
  'a %s in which any one call %s leaves the old graph or the new',
  async (action, fault) => {
    const [strategy, act, after] = ACTIONS[action];
    let at = 0;
    // It ends with the first round in which the faulty call is never reached.
    for (let count = 0; at <= count; at++) {
      const files = new MemoryFileStore();
      const store = await memoryStore(SETTINGS, files);
      const adds = strategy.strategy !== undefined;
      const earlier = adds ? [OLD.slice(0, 2), [OLD[2]], [OLD[3]]] : [OLD.slice(0, 2), OLD];
      for (const [day, records] of earlier.entries())
        value(await pipelineOn(store, strategy).run(records, sliceOf(strategy, `day ${day}`)));

      count = -Infinity;
      const faulty = await memoryStore(
        {},
        intercepted(files, (_, call) => FAULTS[fault](call, count++, at)),
      );
      count = 0;
      const outcome = await act(faulty);
      const graph = await currentGraph(store);
      if (outcome.isOk()) expect(graph).toEqual(triplesOf(after));
      else expect([triplesOf(OLD), triplesOf(after)]).toContainEqual(graph);
      // The store takes a new run, whatever was left behind.
      value(await pipelineOn(store, strategy).run(items(4, 100), sliceOf(strategy, 'later')));
      expect(await currentGraph(store)).toEqual(
        adds ? [...graph, ...triplesOf(items(4, 100))].sort() : triplesOf(items(4, 100)),
      );
    }
    expect(at).toBeGreaterThan(8);
  },
);

test('a failed run leaves no file behind', async () => {
  const files = new MemoryFileStore();
  const store = await memoryStore(
    SETTINGS,
    intercepted(files, (name, call, path) =>
      name === 'create' && /\d\.json$/.test(path) ? ioFailure() : call(),
    ),
  );
  expect(errorOf(await pipelineOn(store).run(NEW)).code).toBe('io');
  expect(await pathsIn(files, 'Curated')).toEqual([]);
});

test('a commit whose reply is lost, and whose retry finds it there, is one success', async () => {
  const twice = (name, call, path) =>
    name === 'create' && /\d\.json$/.test(path) ? call().andThen(call) : call();
  const store = await memoryStore({}, intercepted(new MemoryFileStore(), twice));
  const { run } = value(await pipelineOn(store).run(NEW));
  expect(value(await store.listRuns(DEFINITION))).toMatchObject([{ run }]);
});

test('of racing runs one commits, and the others get a conflict that a retry mends', async () => {
  const store = value(await openStore(tempDir()));
  const pipeline = pipelineOn(store, APPEND);
  const inputs = [0, 10, 20, 30].map((from) => items(3, from));
  const outcomes = await Promise.all(inputs.map((input) => pipeline.run(input)));
  expect(outcomes.filter((outcome) => outcome.isOk())).toHaveLength(1);
  for (const [index, outcome] of outcomes.entries()) {
    if (outcome.isOk()) continue;
    expect(outcome.error).toMatchObject({ code: 'conflict', retryable: true });
    value(await pipeline.run(inputs[index]));
  }
  expect(value(await store.ports.files.list('Curated/shop/items'))).toHaveLength(4);
  const snapshots = (await Promise.all([pipeline.snapshot(), pipeline.snapshot()])).map(value);
  expect(snapshots[0]).toEqual(snapshots[1]);
  expect(await graphOf(store, snapshots[0])).toEqual(triplesOf(inputs.flat()));
});
