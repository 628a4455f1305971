import { describe, expect, test } from 'vitest';
import { BASE, errorOf, value } from '../support/helpers.js';
import { DEDUPE, memoryStore, pipelineOn } from '../support/pipelines.js';
import { SERVED } from '../support/targets.js';

describe.each(Object.keys(SERVED).filter((name) => name.startsWith('virtuoso')))('%s', (name) => {
  test('a NaN is not sent, but text like one is', async () => {
    const target = (await SERVED[name]())();
    const pipeline = pipelineOn(await memoryStore(), {
      ...DEDUPE,
      schema: undefined,
      rdf: { base: BASE },
    });
    const note = '"NaN"^^xsd:double "08:00:00"^^xsd:time';
    const run = (size) =>
      pipeline
        .run([{ id: 7, size, clock: '08:00:00', note, word: 'NaN' }])
        .andThen(() => pipeline.sync(target.connect()));
    value(await run(1.5));
    expect(errorOf(await run(NaN)).message).toMatch(/s:7 has a NaN/);
    value(await run(2.5));
    expect(await Promise.all(['size', 'clock', 'note'].map(target.values))).toEqual([
      ['2.5'],
      ['08:00:00'],
      [note],
    ]);
  });

  test('a time of day on a blank node arrives, or the error says how it can', async () => {
    const target = (await SERVED[name]())();
    const pipeline = pipelineOn(await memoryStore(), { schema: undefined, rdf: { base: BASE } });
    const synced = await pipeline
      .run([{ clock: '08:00:00' }])
      .andThen(() => pipeline.sync(target.connect()));
    if (name.includes('updates')) expect(errorOf(synced).message).toContain('graphStoreEndpoint');
    else expect(await target.values('clock')).toEqual(['08:00:00']);
  });
});
