import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MemoryFileStore } from '../../src/index.js';
import { errorOf, runs, value } from '../support/helpers.js';
import {
  APPEND,
  DEFINITION,
  idsIn,
  intercepted,
  ioFailure,
  items,
  memoryStore,
  pathsIn,
  pipelineOn,
} from '../support/pipelines.js';

const KEPT = { ...APPEND, keepRows: true };
const LANDS = { ...KEPT, raw: { sourceSystem: 'erp' } };
const SOURCE = { sourceSystem: 'erp', entity: 'items' };

async function idsInRaw(store, query) {
  const reader = pipelineOn(await memoryStore(), KEPT);
  value(await reader.run(store.readRaw({ ...SOURCE, ...query })));
  return idsIn(reader);
}

async function withMistake(files) {
  const store = await memoryStore({}, files);
  const pipeline = pipelineOn(store, LANDS);
  for (const id of [0, 1]) value(await pipeline.run(items(1, id)));
  return { store, pipeline };
}

test('Raw gives what the data set holds after any runs and rollbacks, also once that is deleted', async () => {
  const steps = fc.array(fc.option(fc.nat(), { freq: 2 }), { maxLength: 8 });
  await fc.assert(
    fc.property(steps, async (targets) => {
      const store = await memoryStore();
      const pipeline = pipelineOn(store, LANDS);
      for (const [before, target] of [null, ...targets].entries())
        value(
          await (target === null
            ? pipeline.run(items(1, before))
            : pipeline.rollback(1 + (target % before))),
        );
      const held = await idsIn(pipeline);
      expect(await idsInRaw(store)).toEqual(held);
      value(await store.deleteDataSet(DEFINITION));
      expect(await idsInRaw(store)).toEqual(held);
      value(await store.verify());
    }),
    runs(60),
  );
});

test('withReplaced reads a landing that was rolled back', async () => {
  const { store, pipeline } = await withMistake();
  value(await pipeline.rollback(1));
  expect(await idsInRaw(store, { withReplaced: true })).toEqual([0, 1]);
});

test('a rollback counts even if it could not leave its marks', async () => {
  let isBroken = true;
  const files = intercepted(new MemoryFileStore(), (_, call, path) =>
    isBroken && path.endsWith('rolled-back') ? ioFailure() : call(),
  );
  const { store, pipeline } = await withMistake(files);
  value(await pipeline.rollback(1));
  expect(await idsInRaw(store)).toEqual([0]);
  isBroken = false;
  value(await pipeline.run(items(1, 2)));
  expect(await idsInRaw(store)).toEqual([0, 2]);
});

test('marks are pruned with their landing', async () => {
  const { store, pipeline } = await withMistake();
  value(await pipeline.rollback(1));
  value(await store.pruneRaw({ ...SOURCE, before: '9999-01-01' }));
  value(await pipeline.rollback(2));
  expect(await pathsIn(store.ports.files, 'Raw')).toEqual([]);
});

test('a follower that has loaded what was then rolled back is stopped until it is rebuilt', async () => {
  const { store, pipeline } = await withMistake();
  const follower = pipelineOn(store, { ...KEPT, model: 'copy' });
  const source = store.readRaw(SOURCE);
  value(await follower.run(source));
  value(await pipeline.rollback(1));
  expect(errorOf(await follower.run(source)).code).toBe('source-changed');
  value(await follower.run(source, { rebuild: true, allowShrink: true }));
  value(await pipeline.run(items(1, 2)));
  value(await follower.run(source));
  expect(await idsIn(follower)).toEqual([0, 2]);
});
