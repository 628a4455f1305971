import { err, ok, okAsync } from 'neverthrow';
import { describe, expect, test } from 'vitest';
import { errorOf, value } from '../support/helpers.js';
import { idsIn, items, memoryStore, pipelineOn, SLICED } from '../support/pipelines.js';

describe.each([{}, { schema: undefined }, { raw: { sourceSystem: 'erp' } }])('under %j', (more) => {
  test.each([
    ['a Result', () => ok(items(1))],
    ['an error', () => err(new Error('Down.'))],
    ['a function that gives a ResultAsync', () => () => okAsync(items(1))],
    ["a pipeline's batches", (pipeline) => pipeline.rows()],
    ['records that end in an error', () => [...items(1), err(new Error('Down.'))].values()],
    ['promises', () => items(2).map(async (item) => item)],
  ])('%s is refused as a source, and the slice stays', async (_, sourceOf) => {
    const pipeline = pipelineOn(await memoryStore(), { ...SLICED, ...more });
    value(await pipeline.run(items(2), { slice: 'a' }));
    const outcome = await pipeline.run(sourceOf(pipeline), { slice: 'a' });
    expect([errorOf(outcome).code, await idsIn(pipeline)]).toEqual(['invalid-source', [0, 1]]);
  });
});
