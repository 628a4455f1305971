import { DatabaseSync } from 'node:sqlite';
import { expect, test } from 'vitest';
import { sqlite } from '../../src/adapters/sqlite/index.js';
import { destinationSuite } from '../support/destination-suite.js';
import { value } from '../support/helpers.js';
import { DEDUPE, items, memoryStore, pipelineOn } from '../support/pipelines.js';
import { EMBEDDED, isSql } from '../support/targets.js';

for (const [name, open] of Object.entries(EMBEDDED)) if (isSql(name)) destinationSuite(name, open);

test("the host's settings of node:sqlite do not get in the way", async () => {
  using database = new DatabaseSync(':memory:', {
    returnArrays: true,
    allowBareNamedParameters: false,
  });
  const pipeline = pipelineOn(await memoryStore(), DEDUPE);
  for (const from of [0, 1]) {
    value(await pipeline.run(items(1, from)));
    value(await pipeline.sync(sqlite(database, { table: 'items' })));
  }
  expect(database.prepare('SELECT id FROM items ORDER BY id').all()).toEqual([[0], [1]]);
});
