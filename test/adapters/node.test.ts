import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { openStore, readFiles, threadExecutor } from '../../src/adapters/node/index.js';
import { writeSource } from '../../src/index.js';
import { graphOf } from '../support/graphs.js';
import { errorOf, filesUnder, tempDir, tempFile, value } from '../support/helpers.js';
import { csvOf, DEFINITION, items, pipelineOn, triplesOf } from '../support/pipelines.js';

const LARGE = csvOf(items(600_000));

describe('readFiles', () => {
  test('gives each file once, in order of name, and prefers a real name to a pattern', async () => {
    const directory = tempDir();
    const [b, a, odd] = ['b.csv', 'a.csv', 'report (1) [x].txt'].map((name) =>
      tempFile(name, '', directory),
    );
    const listed = value(await readFiles([`${directory}/*.csv`, pathToFileURL(b), odd]).list());
    expect(listed.map(({ name }) => name)).toEqual([a, b, odd]);
  });

  test.each([
    [() => 'nowhere/*.csv', 'no-input'],
    [() => [], 'no-input'],
    [() => undefined, 'invalid-source'],
    [tempDir, 'invalid-source'],
    [() => new URL('s3://bucket/a.csv'), 'invalid-source'],
  ])('refuses %s', async (patterns, code) => {
    expect(errorOf(await readFiles(patterns()).list()).code).toBe(code);
  });

  test('a file that changes during the run fails it', async () => {
    const file = tempFile('a.csv', LARGE);
    const pipeline = pipelineOn(value(await openStore(tempDir(), { threads: 0 })));
    const error = errorOf(
      await pipeline.run(readFiles(file), { onProgress: () => appendFileSync(file, '1,a\n') }),
    );
    expect(error).toMatchObject({ code: 'source-changed', retryable: true, location: { file } });
  });
});

describe('worker threads', () => {
  test.each([
    [{ executor: threadExecutor({ threads: -1 }) }, 'at least 1'],
    [{ executor: threadExecutor({ thread: 2 }) }, '"threads"'],
    [{ executor: threadExecutor(), threads: 2 }, 'both'],
  ])('refuse a mistake in their options (%#)', async (options, words) => {
    expect(errorOf(await openStore(tempDir(), options)).message).toContain(words);
  });

  test('start for a large input, and not for a small one', async () => {
    const pipeline = pipelineOn(value(await openStore(tempDir(), { threads: 2 })));
    expect(
      value(await pipeline.run(readFiles(tempFile('a.csv', csvOf(items(100)))))),
    ).toMatchObject({ tasks: 1, workers: 0 });
    const events = [];
    const report = value(
      await pipeline.run(readFiles(tempFile('a.csv', LARGE)), {
        onProgress: (event) => events.push(event),
      }),
    );
    expect(report).toMatchObject({ tasks: 2, workers: 2, counts: { read: 600_000 } });

    expect(events.at(-1)).toMatchObject({
      bytes: LARGE.length,
      totalBytes: LARGE.length,
      rows: 600_000,
      secondsLeft: 0,
    });
    expect(events.map(({ bytes }) => bytes)).toEqual(
      events.map(({ bytes }) => bytes).sort((a, b) => a - b),
    );
    expect(events[0]).toMatchObject({ bytes: 0, secondsLeft: undefined });
    const midway = events.find(({ rows }) => rows > 0);
    expect(
      Math.min(midway.secondsLeft, midway.bytesPerSecond, midway.rowsPerSecond),
    ).toBeGreaterThan(0);
  });

  test('serve a run that is wired by hand', async () => {
    const store = value(await openStore(tempDir(), { threads: 2, splitBytes: 100 }));
    const run = value(await store.beginRun(DEFINITION));
    const { schema, rdf } = DEFINITION;
    const written = value(
      await writeSource(run, readFiles(tempFile('a.csv', csvOf(items(40)))), { schema, rdf }),
    );
    expect([written.workers, await graphOf(store, written)]).toEqual([2, triplesOf(items(40))]);
  });

  test('stop when cancelled, and leave the last commit alone', async () => {
    const directory = tempDir();
    const pipeline = pipelineOn(value(await openStore(directory, { threads: 2 })));
    value(await pipeline.run(items(3)));
    const before = filesUnder(directory);
    const controller = new AbortController();
    const onProgress = ({ rows }) => rows > 0 && controller.abort();
    expect(
      errorOf(
        await pipeline.run(readFiles(tempFile('a.csv', LARGE)), {
          signal: controller.signal,
          onProgress,
        }),
      ).code,
    ).toBe('cancelled');
    expect(filesUnder(directory)).toEqual(before);
  });
});

test('a killed process leaves a whole commit, and the next run succeeds', async () => {
  const directory = tempDir();
  const script = `
    import { Pipeline } from 'turtlelake';
    import { openStore, readFiles } from 'turtlelake/node';
    const [directory, file, definition] = process.argv.slice(1);
    const pipeline = Pipeline.create((await openStore(directory)).value, JSON.parse(definition)).value;
    for (;;) console.log((await pipeline.run(readFiles(file)))._unsafeUnwrap().sequence);`;
  const store = value(await openStore(directory, { maxFileBytes: 20_000 }));
  const file = tempFile('a.csv', csvOf(items(2000)));

  for (const [round, delay] of [0, 2, 5, 9, 14, 20, 45, 80].entries()) {
    value(await store.update({ splitBytes: round < 5 ? 1e6 : 10_000 }));
    const child = spawn(
      process.execPath,
      ['--input-type=module', '-e', script, directory, file, JSON.stringify(DEFINITION)],
      { stdio: ['ignore', 'pipe', 'inherit'] },
    );
    const exited = once(child, 'exit');
    await Promise.race([once(child.stdout, 'data'), exited]);
    setTimeout(() => child.kill('SIGKILL'), delay);
    expect((await exited)[1]).toBe('SIGKILL');
    expect(await graphOf(store, value(await store.snapshot(DEFINITION)))).toEqual(
      triplesOf(items(2000)),
    );
  }
});
