import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import { quoted } from '../support/arbitraries.js';
import { graphOf } from '../support/graphs.js';
import { errorOf, filesUnder, runs, tempDir, tempFile, value } from '../support/helpers.js';
import { memoryStore, pipelineOn, triplesOf } from '../support/pipelines.js';

// Cells that look like rows, and stray quotes, make a task guess wrongly where its records start.
const cell = fc.oneof(
  fc
    .string({
      unit: fc.constantFrom('\n', '\r\n', '\r', '"', ',', '7,x\n', '\n8,"', 'é'),
      minLength: 1,
      maxLength: 8,
    })
    .map((name) => [name, quoted(name)]),
  fc.constantFrom(['5" pipe', '5" pipe'], ['a"', 'a"'], ['plain', 'plain'], [null, '']),
);
const row = fc.tuple(cell, fc.constantFrom('\n', '\r\n', '\r', '\n\n'));
const file = fc.record({
  top: fc.constantFrom('id,name\n', '\ufeffA title\r\n\r\n"id","name"\r\n'),
  rows: fc.array(row, { maxLength: 12 }),
});
const inputs = fc.record({
  files: fc.array(file, { minLength: 1, maxLength: 3 }),
  splitBytes: fc.integer({ min: 3, max: 90 }),
});

function writeFiles(files, badId) {
  const directory = tempDir();
  const records = [];
  let badPlace;
  files.forEach(({ top, rows }, index) => {
    let text = top;
    for (const [[name, written], end] of rows) {
      const id = records.length;
      if (id === badId)
        badPlace = { file: `${directory}/${index}.csv`, line: text.split(/\r\n|\r|\n/).length };
      text += `${id === badId ? 'bad' : id},${written}${end}`;
      records.push({ id, name });
    }
    tempFile(`${index}.csv`, text, directory);
  });
  return { source: readFiles(`${directory}/*.csv`), records, badPlace };
}

const EXECUTORS = [
  ['the calling thread', 250, (splitBytes) => memoryStore({ splitBytes, compress: false })],
  [
    'worker threads',
    12,
    async (splitBytes) => value(await openStore(tempDir(), { splitBytes, threads: 3 })),
  ],
];

test.each(EXECUTORS)('splitting never changes the graph on %s', async (_, count, open) => {
  await fc.assert(
    fc.property(inputs, async ({ files, splitBytes }) => {
      const { source, records } = writeFiles(files);
      const store = await open(splitBytes);
      const report = value(await pipelineOn(store).run(source));
      expect(await graphOf(store, report)).toEqual(triplesOf(records));
      expect(report.counts.read).toBe(records.length);
      // A loader reads the whole folder, so no part of a rejected guess may be left in it.
      const folder = value(
        await store.ports.files.list(report.loadPath.slice(store.location.length + 1)),
      );
      expect(folder.map(({ name }) => name)).toEqual(
        report.files.map(({ path }) => path.split('/').at(-1)).sort(),
      );
    }),
    runs(count),
  );
});

test.each(EXECUTORS)('a bad row has its true file and line on %s', async (_, count, open) => {
  await fc.assert(
    fc.property(inputs, fc.nat(12), async ({ files, splitBytes }, badId) => {
      const { source, badPlace } = writeFiles(files, badId);
      fc.pre(badPlace !== undefined);
      expect(errorOf(await pipelineOn(await open(splitBytes)).run(source)).location).toEqual({
        ...badPlace,
        column: 'id',
        value: 'bad',
      });
    }),
    runs(count),
  );
});

test('a failure on a worker leaves no file', async () => {
  const directory = tempDir();
  const store = value(await openStore(directory, { splitBytes: 1000, threads: 2 }));
  const source = readFiles(
    tempFile('a.csv', `id,name\n${'1,a\n'.repeat(2000)}x,a\n${'1,a\n'.repeat(20_000)}`),
  );
  expect(errorOf(await pipelineOn(store).run(source)).location.line).toBe(2002);
  expect(filesUnder(directory)).toEqual(['Catalog/store.json']);
});
