import { fork } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';

import { text } from 'node:stream/consumers';
import { Redis } from 'ioredis';
import { errAsync } from 'neverthrow';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { cluster, startWorker } from '../../src/adapters/bullmq/index.js';
import { LocalFileStore, openStore, readFiles } from '../../src/adapters/node/index.js';
import { LakeError } from '../../src/index.js';
import { BUCKETS } from '../support/buckets.js';
import { bytesOf, errorOf, filesUnder, tempDir, tempFile, value } from '../support/helpers.js';
import {
  csvOf,
  DEDUPE,
  DEFINITION,
  intercepted,
  items,
  pathsIn,
  pipelineOn,
} from '../support/pipelines.js';

import { startRedis } from './servers.js';

const connection = inject('redis');
const SPLIT = { splitBytes: 2_000_000, maxFileBytes: 2_000_000 };

/** About 12 MB, in which one key in four repeats. Quoted line breaks make some tasks guess their start wrong. */
function dayOf(day) {
  const records = Array.from({ length: 300_000 }, (_, row) => ({
    id: (row % 240_000) + day * 50_000,
    name: `"item ${row % 3 === 0 ? day : 0}\n${row},of many alike"`,
  }));
  return bytesOf(csvOf(records));
}

/** Each record is one line of a part. */
async function digestOf(store, files) {
  const texts = await Promise.all(files.map(async (file) => value(await store.readText(file))));
  const lines = texts.flatMap((text) => text.split('\n').filter((line) => /^[^@]/.test(line)));
  return `${lines.length} ${createHash('sha256').update(lines.sort().join('\n')).digest('hex')}`;
}

async function resultOf(store, pipeline, source) {
  const { counts, files, removed } = value(await pipeline.run(source));
  const whole = value(await pipeline.snapshot()).files;
  const graphs = await Promise.all([files, removed, whole].map((parts) => digestOf(store, parts)));
  return { counts, graphs };
}

async function withRedis(look, options = connection) {
  const redis = new Redis(options);
  return look(redis).finally(() => redis.disconnect());
}

async function workerOn(store, options) {
  const worker = value(await startWorker(store, { connection, ...options }));
  onTestFinished(() => worker.stop());
}

describe('processes on S3', () => {
  function start({ bucket }, more) {
    const given = { client: inject('s3'), bucket, connection, ...more };
    const child = fork('test/services/cluster-process.js', [JSON.stringify(given)], {
      execArgv: [],
    });
    const exited = once(child, 'exit');
    const kill = () => (child.kill('SIGKILL'), exited);
    onTestFinished(kill);
    return {
      child,
      kill,
      said: async (word) => expect((await once(child, 'message'))[0]).toBe(word),
    };
  }

  async function startWorkers(bucket, count) {
    const workers = Array.from({ length: count }, () => start(bucket));
    await Promise.all(workers.map(({ said }) => said('started')));
    return workers;
  }

  async function setUp() {
    const bucket = await BUCKETS.s3();
    const [lake, from] = [bucket.open('lake'), bucket.open('inbox')];
    const executor = cluster({ connection, workers: 3 });
    const stores = [
      value(await openStore(tempDir(), { threads: 0 })),
      value(await openStore(lake, { ...SPLIT, executor })),
    ];
    async function sourcesOf(day) {
      value(await from.create(`${day}.csv`, dayOf(day)));
      return [readFiles(tempFile(`${day}.csv`, dayOf(day))), readFiles(`${day}.csv`, { from })];
    }
    return { bucket, lake, stores, sourcesOf };
  }

  test.each([
    ['a full refresh', {}, ['part-']],
    ['an incremental run', DEDUPE, ['/scratch/', 'removed']],
  ])(
    'give the graph and counts of a local run in %s, with one of three killed in a task',
    async (_, definition, deaths) => {
      const { bucket, lake, stores, sourcesOf } = await setUp();
      await startWorkers(bucket, 2);
      const [local, remote] = stores.map(
        (store) => (source) => resultOf(store, pipelineOn(store, definition), source),
      );
      for (const [day, file] of deaths.entries()) {
        const sources = await sourcesOf(day);
        const expected = await local(sources[0]);
        const [doomed] = await startWorkers(bucket, 1);
        doomed.child.send(file);
        await doomed.said('armed');
        const [found] = await Promise.all([
          remote(sources[1]),
          doomed.said('stalled').then(doomed.kill),
        ]);
        expect(found).toEqual(expected);
      }
      // Nothing of the dead workers is left, and so nothing that a loader of whole folders would meet.
      const { paths } = value(
        await stores[1].prune(DEFINITION, { abandonedAfterHours: 0, dryRun: true }),
      );
      expect(paths).toEqual([]);
      const runs = value(await stores[1].listRuns(DEFINITION)).map(({ run }) => run);
      const folders = value(await lake.list('Enriched/shop/items')).map(({ name }) => name);
      expect(folders.filter((name) => !runs.includes(name))).toEqual([]);
    },
    240_000,
  );

  test('leave the store whole when the coordinator is killed before its commit', async () => {
    const { bucket, lake, stores, sourcesOf } = await setUp();
    const pipelines = stores.map((store) => pipelineOn(store, DEDUPE));
    const both = async (sources) => {
      const [expected, found] = await Promise.all(
        stores.map((store, at) => resultOf(store, pipelines[at], sources[at])),
      );
      expect(found).toEqual(expected);
      return found;
    };
    await startWorkers(bucket, 2);
    const { graphs } = await both(await sourcesOf(0));
    const before = await pathsIn(lake, 'Curated');

    const next = await sourcesOf(1);
    const coordinator = start(bucket, { definition: { ...DEFINITION, ...DEDUPE }, glob: '1.csv' });
    await coordinator.said('stalled').then(coordinator.kill);
    const left = (await pathsIn(lake, 'Curated')).filter((path) => !before.includes(path));
    expect(left).not.toEqual([]);
    expect(value(await stores[1].listRuns(DEFINITION))).toHaveLength(1);
    expect(await digestOf(stores[1], value(await pipelines[1].snapshot()).files)).toBe(graphs[2]);

    await both(next);
    value(await pipelines[1].prune({ abandonedAfterHours: 0 }));
    expect((await pathsIn(lake, 'Curated')).filter((path) => left.includes(path))).toEqual([]);
  }, 240_000);
});

describe('workers on a shared directory', () => {
  async function setUp(definition, options) {
    const directory = tempDir();
    const executor = cluster({ connection, workers: 2, ...options });
    const store = value(await openStore(directory, { ...SPLIT, executor }));
    const file = tempFile('day.csv', dayOf(0));
    return { directory, store, pipeline: pipelineOn(store, definition), source: readFiles(file) };
  }
  const eventsOf = (directory) =>
    withRedis(async (redis) =>
      JSON.stringify(
        await redis.xrange(`bull:turtlelake-${encodeURIComponent(directory)}:events`, '-', '+'),
      ),
    );
  const jobKeys = (directory) =>
    withRedis(async (redis) =>
      (await redis.keys(`*${encodeURIComponent(directory)}:*`)).filter((key) =>
        /:[\da-f-]{36}$/.test(key),
      ),
    );

  test('infer a schema, report progress, and leave no data in Redis', async () => {
    const { directory, store, pipeline } = await setUp({
      ...DEDUPE,
      schema: undefined,
      onBadRow: 'quarantine',
    });
    await workerOn(directory);
    const content = Buffer.concat([dayOf(0), bytesOf('1,secret,row\n1.5,late\n')]);
    const events = [];
    const report = value(
      await pipeline.run(readFiles(tempFile('secret.csv', content)), {
        onProgress: (event) => events.push(event),
      }),
    );
    expect(report).toMatchObject({ workers: 2, counts: { inserted: 240_001, rejected: 1 } });
    expect(value(await pipeline.badRows())).toMatchObject([{ line: 600_002 }]);
    const last = (phase) => events.findLast((event) => event.phase === phase);
    expect(last('reading')).toMatchObject({ bytes: content.length, totalBytes: content.length });
    expect(last('merging').rows).toBe(240_001);
    expect(value(await store.prune(DEFINITION, { abandonedAfterHours: 0 })).paths).toEqual([]);

    expect(await jobKeys(directory)).toEqual([]);
    expect(await eventsOf(directory)).toMatch(/completed/);
    expect(await eventsOf(directory)).not.toMatch(/secret/);
  });

  test('name a bad row by its line in the file', async () => {
    const { directory, pipeline } = await setUp();
    await workerOn(directory);
    const file = tempFile('day.csv', Buffer.concat([dayOf(0), bytesOf('x,y\n')]));
    expect(errorOf(await pipeline.run(readFiles(file)))).toMatchObject({
      code: 'bad-row',
      location: { file, line: 600_002, column: 'id' },
    });
  });

  test('end their tasks when the run is cancelled, and leave nothing', async () => {
    const { directory, pipeline, source } = await setUp();
    const before = filesUnder(directory);
    const controller = new AbortController();
    let writes = 0;
    const slow = intercepted(new LocalFileStore(directory), (name, call) => {
      if (name !== 'write') return call();
      if (++writes === 2) controller.abort();
      return call().map(() => new Promise((resolve) => setTimeout(resolve, 300)));
    });
    await workerOn(slow);
    expect(errorOf(await pipeline.run(source, controller)).code).toBe('cancelled');
    expect(writes).toBeLessThan(6);
    expect(filesUnder(directory)).toEqual(before);
    expect(await jobKeys(directory)).toEqual([]);
  });

  test('take a task again after a passing fault of the store', async () => {
    const { directory, pipeline, source } = await setUp();
    let faults = 1;
    const flaky = intercepted(new LocalFileStore(directory), (name, call, path) =>
      name === 'finish' && path.includes('part-') && faults-- > 0
        ? errAsync(new LakeError('io', 'Slow down.', { retryable: true }))
        : call(),
    );
    await workerOn(flaky);
    expect(value(await pipeline.run(source)).counts.inserted).toBe(300_000);
    expect(faults).toBeLessThan(0);
  });

  test('finish the task in hand when they are stopped', async () => {
    const { directory, pipeline, source } = await setUp();
    let stopping;
    const watched = intercepted(new LocalFileStore(directory), (name, call) => {
      if (name === 'write') stopping ??= first.stop().then(() => workerOn(directory));
      return call();
    });
    const first = value(await startWorker(watched, { connection }));
    expect(value(await pipeline.run(source)).counts.inserted).toBe(300_000);
    expect(await eventsOf(directory)).not.toMatch(/stalled/);
  });

  test('say so if they have another store, or lack a source', async () => {
    const queue = crypto.randomUUID();
    const wrong = await setUp({}, { queue });
    await workerOn(tempDir(), { queue });
    expect(errorOf(await wrong.pipeline.run(wrong.source)).message).toMatch(/lacks the task/);

    const { directory, pipeline } = await setUp();
    const from = (await BUCKETS.azure()).open();
    value(await from.create('day.csv', dayOf(0)));
    await workerOn(directory);
    expect(errorOf(await pipeline.run(readFiles('day.csv', { from }))).message).toMatch(
      /"sources"/,
    );
  });

  test('are missed, with the reason, if there are none or Redis is gone', async () => {
    const alone = await setUp({}, { waitMillis: 1_000 });
    expect(errorOf(await alone.pipeline.run(alone.source)).message).toMatch(
      /No worker.*startWorker/,
    );
    expect(await jobKeys(alone.directory)).toEqual([]);

    const redis = await startRedis();
    const cut = await setUp({}, { waitMillis: 1_000, connection: redis.connection });
    await redis.stop();
    expect(errorOf(await cut.pipeline.run(cut.source)).message).toMatch(/ECONNREFUSED/);
    expect(value(await cut.pipeline.run(items(3))).workers).toBe(0);
  });

  test("leave the host's own client open, and refuse one that BullMQ cannot use", async () => {
    const client = new Redis({ ...connection, maxRetriesPerRequest: null });
    const { directory, pipeline, source } = await setUp({}, { connection: client });
    const worker = value(await startWorker(directory, { connection: client }));
    for (let times = 0; times < 2; times++)
      expect(value(await pipeline.run(source)).workers).toBe(2);
    await worker.stop();
    expect(await client.ping().finally(() => client.disconnect())).toBe('PONG');
    const usual = new Redis({ ...connection, lazyConnect: true });
    expect(errorOf(await startWorker(directory, { connection: usual })).message).toMatch(
      /maxRetriesPerRequest/,
    );
  });

  test('give the error of a store that keeps failing, and keep its paths out of Redis', async () => {
    const { directory, pipeline, source } = await setUp();
    const failing = intercepted(new LocalFileStore(directory), (name, call, path) =>
      name === 'finish' && path.includes('part-')
        ? errAsync(new LakeError('io', 'Not at name=secret.', { retryable: true }))
        : call(),
    );
    const told = [];
    await workerOn(failing, { onError: (error) => told.push(error.message) });
    expect(errorOf(await pipeline.run(source))).toMatchObject({
      code: 'io',
      message: expect.stringMatching(/secret/),
    });
    expect(told[0]).toMatch(/secret/);
    expect(await eventsOf(directory)).not.toMatch(/secret/);
  });

  test.each(['from the start', 'after a run'])(
    'let their process end though Redis is gone %s',
    async (when) => {
      const redis = await startRedis();
      onTestFinished(redis.stop);
      const given = {
        connection: redis.connection,
        directory: tempDir(),
        file: tempFile('day.csv', dayOf(0)),
      };
      if (when === 'from the start') await redis.stop();
      const child = fork('test/services/cluster-ending.js', [JSON.stringify(given)], {
        execArgv: [],
        silent: true,
      });
      onTestFinished(() => void child.kill('SIGKILL'));
      const printed = text(child.stderr);
      expect((await once(child, 'message'))[0]).toBe(
        when === 'after a run' ? 'ok' : 'worker-failed',
      );
      await redis.stop();
      child.disconnect();
      expect(await once(child, 'exit', { signal: AbortSignal.timeout(30_000) })).toEqual([0, null]);
      expect(await printed).toBe('');
    },
  );

  test('are not asked by a store whose executor has a misspelt option', async () => {
    const opened = await openStore(tempDir(), { executor: cluster({ connection, worker: 2 }) });
    expect(errorOf(opened).message).toMatch(/"worker" is not an option.*"workers"/);
  });
});
