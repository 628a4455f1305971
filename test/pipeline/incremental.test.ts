import { copyFileSync, linkSync, renameSync, statSync, utimesSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import { Pipeline, writeSource } from '../../src/index.js';
import { graphOf } from '../support/graphs.js';
import {
  BASE,
  bytesOf,
  errorOf,
  filesUnder,
  logical,
  schemaOf,
  tempDir,
  tempFile,
  value,
} from '../support/helpers.js';
import { collect } from '../support/key-model.js';
import {
  APPEND,
  csvOf,
  DEDUPE,
  DEFINITION,
  idsIn,
  items,
  memoryStore,
  pipelineOn,
  triplesOf,
} from '../support/pipelines.js';

const TIMED = {
  ...DEDUPE,
  schema: schemaOf({
    id: 'int',
    at: ['null', logical('long', 'timestamp-millis')],
    op: ['null', 'string'],
  }),
  sortKeys: ['$.at'],
  deleted: { path: '$.op', equals: 'D' },
};
const csv = (text) => bytesOf(text.replaceAll(';', '\n'));

describe('definitions', () => {
  test.each([
    [{ uniqueKeys: ['$.idd'] }, 'Did you mean "id"'],
    [{ uniqueKeys: ['id'] }, 'not a JSONPath'],
    [{ uniqueKeys: ['$.id[0]'] }, 'leads into an array'],
    [{ uniqueKeys: ['$.name'] }, 'exactly the unique keys'],
    [{ uniqueKeys: ['$.a[*].id'], records: '$.b' }, 'one record'],
    [{ sortKeys: ['$.name'] }, '"sortKeys" needs "uniqueKeys"'],
    [{ strategy: 'incremental-dedupe' }, 'needs uniqueKeys'],
    [{ ...APPEND, uniqueKeys: ['$.id'] }, 'use "incremental-dedupe"'],
    [{ deleteMissing: true }, 'needs the strategy'],
    [{ ...DEDUPE, keepRows: false }, 'cannot be false'],
    [{ ...DEDUPE, deleted: { path: '$.id', equals: 'D' } }, 'does not fit'],
    [{ ...DEDUPE, cursor: { path: '$.id', lookBack: { hours: 1 } } }, 'a number for an integer'],
    [{ ...APPEND, cursor: { path: '$.id', lookBack: 1 } }, 'append rows twice'],
  ])('%j is refused', async (changes, words) => {
    const made = Pipeline.create(await memoryStore(), { ...DEFINITION, ...changes });
    expect(errorOf(made).message).toContain(words);
  });

  test('dedupe per executor is refused without keys or a template', async () => {
    const store = await memoryStore({ dedupePerExecutor: true });
    for (const schema of [DEFINITION.schema, undefined]) {
      const made = Pipeline.create(store, { ...DEFINITION, schema, rdf: { base: BASE } });
      expect(errorOf(made).message).toContain('dedupePerExecutor');
    }
    const report = value(await pipelineOn(store).run([...items(2), ...items(2)]));
    expect(await graphOf(store, report)).toEqual(triplesOf(items(2)));
  });

  test('a primary key serves as the unique key', async () => {
    const schema = schemaOf({ id: 'int' }, { id: { primaryKey: true } });
    const pipeline = pipelineOn(await memoryStore(), { strategy: 'incremental-dedupe', schema });
    expect(value(await pipeline.run([{ id: 1 }, { id: 1 }])).counts).toMatchObject({
      inserted: 1,
      stale: 1,
    });
  });

  test("the keys' shared prefix selects the records", async () => {
    const uniqueKeys = ['$.page.items[*].id'];
    const pipeline = pipelineOn(await memoryStore(), { ...DEDUPE, uniqueKeys, schema: undefined });
    value(
      await pipeline.run(bytesOf(JSON.stringify({ page: { items: [...items(3), ...items(1)] } }))),
    );
    expect(await idsIn(pipeline)).toEqual([0, 1, 2]);
  });

  test.each([
    [{ uniqueKeys: ['$.name', '$.id'] }, 'The keys were'],
    [{ sortKeys: ['$.name'] }, 'sorted by'],
    [{ schema: schemaOf({ id: 'string', name: ['null', 'string'] }) }, 'The key "id" was INTEGER'],
    [{ strategy: 'full-refresh' }, 'The strategy was'],
  ])('a later run with %j needs a rebuild', async (changes, words) => {
    const store = await memoryStore();
    const keyed = { ...DEDUPE, uniqueKeys: ['$.id', '$.name'], rdf: { base: BASE } };
    value(await pipelineOn(store, keyed).run(items(3)));
    const changed = pipelineOn(store, { ...keyed, ...changes });
    const error = errorOf(await changed.run(items(1)));
    expect([error.code, error.message]).toEqual([
      'definition-changed',
      expect.stringContaining(words),
    ]);
    expect(value(await changed.run(items(1), { rebuild: true }))).toMatchObject({
      kind: 'whole',
      counts: { inserted: 1 },
    });
  });
});

describe('incremental-dedupe', () => {
  test('compares instants, and a tombstone holds off a late version', async () => {
    const pipeline = pipelineOn(await memoryStore(), TIMED);
    const countsOf = async (rows) => value(await pipeline.run(csv(`id,at,op;${rows}`))).counts;
    await countsOf('1,2024-03-05T09:00:00Z,;2,2024-03-05T09:00:00Z,');
    expect(await countsOf('1,2024-03-05T10:00:00+02:00,')).toMatchObject({ stale: 1 });
    expect(await countsOf('1,2024-03-06,D;2,,D')).toMatchObject({ deleted: 2 });
    expect(await countsOf('1,2024-03-05T09:00:00Z,;2,2024-03-05T09:00:00Z,')).toMatchObject({
      stale: 1,
      inserted: 1,
    });
    expect(await idsIn(pipeline)).toEqual([2]);
  });

  test('keeps JSON ids past 2^53 apart, with no schema and no mapping', async () => {
    const pipeline = pipelineOn(await memoryStore(), {
      ...DEDUPE,
      schema: undefined,
      rdf: undefined,
    });
    const report = value(
      await pipeline.run(bytesOf('{"id":9007199254740992}\n{"id":9007199254740993}\n')),
    );
    expect([report.files, await idsIn(pipeline)]).toEqual([
      [],
      [9007199254740992n, 9007199254740993n],
    ]);
    expect(errorOf(await pipeline.snapshot()).code).toBe('no-graph');
  });

  test('writes a change in a folder that is not a whole graph, and leaves no scratch', async () => {
    const directory = tempDir();
    const pipeline = pipelineOn(value(await openStore(directory)), DEDUPE);
    value(await pipeline.run(items(2)));
    const { run, kind } = value(await pipeline.run([{ id: 1, name: 'new' }]));
    const own = filesUnder(directory).filter((path) => path.includes(run));
    expect([kind, ...own.map((path) => path.split(`${run}/`)[1])]).toEqual([
      'change',
      'onts/shop.trig',
      'rdf.ttl.gz/part-00000.ttl.gz',
      'removed.ttl.gz/part-00000.ttl.gz',
      'rows-00000-0.avro',
      'rows-00000-0.index',
    ]);
  });

  test('finds bad rows while they have their place', async () => {
    const schema = schemaOf({ id: ['null', 'int'], name: ['null', 'string'] });
    const rdf = { base: BASE, fields: { name: { iri: true } } };
    const pipeline = pipelineOn(await memoryStore(), {
      ...DEDUPE,
      schema,
      rdf,
      onBadRow: 'quarantine',
    });
    const { counts } = value(
      await pipeline.run(csv('id,name;1,urn:a;,urn:b;1,no iri;,no iri;2,urn:c')),
    );
    expect(counts).toMatchObject({ read: 5, inserted: 2, rejected: 3 });
    expect(
      value(await pipeline.badRows())
        .map(({ line }) => line)
        .sort(),
    ).toEqual([3, 4, 5]);
    const fixed = value(
      await pipeline.replay({ fix: ({ line }) => (line === 4 ? '1,urn:d' : null) }),
    );
    expect(fixed.counts).toMatchObject({ updated: 1, filtered: 2 });
  });

  test('names the key of a record that is too large for a part', async () => {
    const pipeline = pipelineOn(await memoryStore({ maxFileBytes: 400 }), DEDUPE);
    const error = errorOf(await pipeline.run([...items(5), { id: 9, name: 'x'.repeat(400) }]));
    expect([error.code, error.location]).toEqual(['record-too-large', { key: '["9"]' }]);
  });

  test('can be wired by hand', async () => {
    const store = await memoryStore();
    const { model, entity, ...definition } = { ...DEFINITION, ...DEDUPE };
    for (const input of [items(2), items(2, 1)]) {
      const run = value(await store.beginRun({ model, entity }));
      value(await run.commit(value(await writeSource(run, input, definition))));
    }
    expect(await graphOf(store, value(await store.snapshot(DEFINITION)))).toEqual(
      triplesOf(items(3)),
    );
    const run = value(await store.beginRun(DEFINITION));
    const bare = { files: [], kind: 'change', ontology: { iri: BASE, trig: '' } };
    expect(errorOf(await run.commit(bare)).message).toContain('keep its rows');
  });
});

describe.each([
  ['deleteMissing', { ...DEDUPE, deleteMissing: true }],
  ['a full refresh with rows', { uniqueKeys: ['$.id'], keepRows: true }],
])('%s', (_, complete) => {
  const schema = schemaOf({ id: 'int', size: 'int' });
  const start = async () => {
    const pipeline = pipelineOn(await memoryStore(), {
      ...complete,
      schema,
      onBadRow: 'quarantine',
    });
    value(await pipeline.run(csv('id,size;1,1;2,2;3,3;4,4;5,5')));
    return pipeline;
  };

  test('is refused if it would remove more than half', async () => {
    const pipeline = await start();
    expect(errorOf(await pipeline.run(csv('id,size;1,1;2,2'))).code).toBe('shrink-refused');
    expect(await idsIn(pipeline)).toEqual([1, 2, 3, 4, 5]);
    expect(
      value(await pipeline.run(csv('id,size;1,1'), { allowShrink: true })).counts,
    ).toMatchObject({ deleted: 4, missing: 4, unchanged: 1 });
  });

  test.each([
    ['CSV', csv('id,size;1,1;2,2;3,many;4,4')],
    ['JSON', [1, 2, 3, 4].map((id) => ({ id, size: id === 3 ? { many: [] } : id }))],
  ])('keeps the record of a quarantined row of %s', async (_, input) => {
    const pipeline = await start();
    expect(value(await pipeline.run(input))).toMatchObject({
      deletionsBlocked: false,
      counts: { rejected: 1, missing: 1 },
    });
    expect(await idsIn(pipeline)).toEqual([1, 2, 3, 4]);
  });

  test.each(['three,3', '3'])('deletes nothing if the key of %j cannot be read', async (row) => {
    const pipeline = await start();
    expect(value(await pipeline.run(csv(`id,size;1,9;2,2;${row};4,4`)))).toMatchObject({
      deletionsBlocked: true,
      counts: { updated: 1, deleted: 0 },
    });
    expect(await idsIn(pipeline)).toEqual([1, 2, 3, 4, 5]);
  });

  test('never skips a file, nor resumes a cursor', async () => {
    const pipeline = pipelineOn(await memoryStore(), { ...complete, cursor: { path: '$.id' } });
    const path = tempFile('a.csv', csvOf(items(3)));
    const cursors = [];
    const source = ({ cursor }) => (cursors.push(cursor), readFiles(path));
    value(await pipeline.run(source));
    expect([value(await pipeline.run(source)).counts.unchanged, cursors]).toEqual([
      3,
      [undefined, undefined],
    ]);
  });
});

describe.each([
  ['incremental-dedupe', DEDUPE],
  ['full-refresh-append', APPEND],
])('loaded files under %s', (_, strategy) => {
  test('are skipped until their content changes, whatever their times say', async () => {
    const drop = tempDir();
    const store = await memoryStore();
    const pipeline = pipelineOn(store, strategy);
    const run = async (options) =>
      value(await pipeline.run(readFiles(join(drop, '*.csv')), options));
    const a = tempFile('a.csv', csvOf(items(2)), drop);
    utimesSync(a, 1000, 1000);
    const first = await run();
    expect(await run()).toMatchObject({
      committed: false,
      run: first.run,
      files: [],
      skippedFiles: [a],
    });

    tempFile('a.csv', csvOf(items(2)), drop);
    tempFile('b.csv', csvOf(items(1, 2)), drop);
    utimesSync(a, 1000, 1000);
    expect(await run()).toMatchObject({ counts: { read: 1 }, skippedFiles: [a] });

    const { size } = statSync(a);
    tempFile('a.csv', csvOf(items(2, 3)), drop);
    utimesSync(a, 1000, 1000);
    expect([statSync(a).size, (await run()).counts.inserted]).toEqual([size, 2]);
    expect(await graphOf(store, value(await pipeline.snapshot()))).toEqual(triplesOf(items(5)));
    expect((await run({ reload: true })).counts.read).toBe(3);
  });

  test('stay loaded when they are renamed, or their folder is moved', async () => {
    const [drop, moved] = [tempDir(), join(tempDir(), 'moved')];
    const pipeline = pipelineOn(await memoryStore(), strategy);
    const readIn = async (folder) =>
      value(await pipeline.run(readFiles(join(folder, '*')))).counts.read;
    const log = tempFile('log.csv', csvOf(items(2)), drop);
    expect(await readIn(drop)).toBe(2);
    renameSync(log, join(drop, 'log.1.csv'));
    tempFile('log.csv', csvOf(items(3, 2)), drop);
    expect(await readIn(drop)).toBe(3);

    renameSync(drop, moved);
    expect(await readIn(moved)).toBe(0);
    utimesSync(join(moved, 'log.csv'), 1000, 1000);
    expect(await readIn(moved)).toBe(0);
  });

  test.each([copyFileSync, linkSync])('do not include a twin from %o', async (makeTwin) => {
    const drop = tempDir();
    const pipeline = pipelineOn(await memoryStore(), strategy);
    const monday = tempFile('monday.csv', csvOf(items(2)), drop);
    value(await pipeline.run(readFiles(monday)));
    makeTwin(monday, join(drop, 'tuesday.csv'));
    expect(value(await pipeline.run(readFiles(join(drop, '*'))))).toMatchObject({
      counts: { read: 2 },
      skippedFiles: [monday],
    });
  });

  test('do not include those of a run that failed', async () => {
    const drop = tempDir();
    const pipeline = pipelineOn(await memoryStore(), strategy);
    tempFile('a.csv', csvOf(items(2)), drop);
    tempFile('b.csv', 'id,name\nx,y\n', drop);
    expect(errorOf(await pipeline.run(readFiles(join(drop, '*')))).code).toBe('bad-row');
    tempFile('b.csv', 'id,name\n5,y\n', drop);
    expect(value(await pipeline.run(readFiles(join(drop, '*')))).counts.inserted).toBe(3);
  });
});

describe('cursors', () => {
  async function cursorsSeen(pipeline, inputs) {
    const seen = [];
    for (const input of [...inputs, []])
      await pipeline.run(({ cursor }) => (seen.push(cursor), input));
    return seen;
  }

  test("are a field's greatest value, less the look-back, and never move back", async () => {
    const pipeline = pipelineOn(await memoryStore(), {
      ...TIMED,
      cursor: { path: '$.at', lookBack: { hours: 1 } },
    });
    const at = (...hours) =>
      hours.map((hour, id) => ({ id, at: hour && `2024-03-05T${hour}:00:00Z` }));
    expect(
      await cursorsSeen(pipeline, [at(12, 15, null, 11), at(14), [...at(20), { id: 'bad' }]]),
    ).toEqual([undefined, ...Array(3).fill('2024-03-05T14:00:00Z')]);
  });

  test('compare numbers as numbers, across tasks', async () => {
    const store = await memoryStore({ splitBytes: 50 });
    const pipeline = pipelineOn(store, { ...DEDUPE, cursor: { path: '$.id', lookBack: 2 } });
    const file = readFiles(tempFile('a.csv', csvOf(items(101).reverse())));
    expect(await cursorsSeen(pipeline, [file])).toEqual([undefined, 98]);
  });

  test('may be set by the source, and count only once its data is committed', async () => {
    const pipeline = pipelineOn(await memoryStore(), APPEND);
    const pagesRead = [];
    const pages = (failsAt) =>
      async function* ({ cursor, setCursor }) {
        for (let page = cursor?.next ?? 0n, left = 2; left > 0 && page < 5n; page++, left--) {
          if (page === failsAt) throw new Error('503');
          pagesRead.push(Number(page));
          yield* items(1, Number(page));
          setCursor({ next: page + 1n });
        }
      };
    const outcomes = [];
    for (const failsAt of [-1n, 3n, -1n, -1n, -1n])
      outcomes.push(await pipeline.run(pages(failsAt)));
    expect(outcomes.map((outcome) => outcome.error?.code ?? outcome.value.committed)).toEqual([
      true,
      'source-failed',
      true,
      true,
      false,
    ]);
    expect(pagesRead).toEqual([0, 1, 2, 2, 3, 4]);
  });
});

test.each([{}, APPEND, DEDUPE])('a repeated run id does nothing under %j', async (strategy) => {
  const store = await memoryStore();
  const pipeline = pipelineOn(store, strategy);
  const { run, commitToken } = value(await pipeline.run(items(2), { runId: 'a' }));
  value(await pipeline.run(items(2, 2), { runId: 'b' }));
  const repeated = value(
    await pipeline.run(() => expect.fail('The source was opened.'), { runId: 'a' }),
  );
  expect(repeated).toMatchObject({
    committed: false,
    run,
    commitToken,
    files: [],
    counts: { read: 0 },
  });
  expect(value(await store.listRuns(DEFINITION))).toHaveLength(2);
});

test('a series keeps its newest thousand run ids, and leaves all others', async () => {
  const pipeline = pipelineOn(await memoryStore(), { rdf: undefined });
  const commits = async (runId, runSeries) =>
    value(await pipeline.run(items(1), { runId, runSeries })).committed;
  await commits('alone');
  await commits('other', 'weekly');
  for (let minute = 0; minute <= 1000; minute++) await commits(`minute ${minute}`, 'often');
  for (const id of ['alone', 'other', 'minute 1', 'minute 1000'])
    expect(await commits(id, 'often')).toBe(false);
  expect(await commits('minute 0', 'often')).toBe(true);
});

test('progress goes through reading and then merging', async () => {
  const events = [];
  const pipeline = pipelineOn(await memoryStore(), DEDUPE);
  value(await pipeline.run(items(10), { onProgress: (event) => events.push(event) }));
  expect([...new Set(events.map(({ phase }) => phase))]).toEqual(['reading', 'merging']);
  expect(events.at(-1)).toMatchObject({ rows: 10, secondsLeft: 0 });
});

test.each([0, 2])(
  'a run that is cancelled while %d threads merge leaves nothing',
  async (threads) => {
    const directory = tempDir();
    const pipeline = pipelineOn(
      value(await openStore(directory, { threads, splitBytes: 500_000 })),
      DEDUPE,
    );
    value(await pipeline.run(items(3)));
    const before = filesUnder(directory);
    const controller = new AbortController();
    const onProgress = ({ phase }) => phase === 'merging' && controller.abort();
    const source = readFiles(tempFile('a.csv', csvOf(items(100_000))));
    expect(
      errorOf(await pipeline.run(source, { signal: controller.signal, onProgress })).code,
    ).toBe('cancelled');
    expect([filesUnder(directory), await collect(pipeline.rows())]).toEqual([
      before,
      expect.objectContaining({ length: 3 }),
    ]);
  },
);

describe('keys without a schema', () => {
  const INFERRED = { ...DEDUPE, schema: undefined };
  const deleted = { path: '$.gone', equals: true };

  test.each([
    [
      [
        { id: 1, a: 1 },
        { id: 2, a: 2 },
      ],
      [{ id: 1, gone: true }],
    ],
    [csv('id,gone;1,;2,'), csv('id,gone;1,TRUE')],
  ])('the delete marker may come only with the first delete', async (first, second) => {
    const pipeline = pipelineOn(await memoryStore(), { ...INFERRED, deleted });
    for (const input of [first, first, second]) value(await pipeline.run(input));
    expect(await idsIn(pipeline)).toEqual([2]);
  });

  test.each([
    '?,2024-01-02,5,false',
    '2,2024-02-30,5,false',
    '2,2024-01-02,n/a,false',
    '2,2024-01-02,5,maybe',
  ])('the row %s is bad, and widens no key, cursor or marker', async (row) => {
    const keys = { sortKeys: ['$.at'], cursor: { path: '$.n' }, deleted, onBadRow: 'quarantine' };
    const pipeline = pipelineOn(await memoryStore(), { ...INFERRED, ...keys });
    const { schema } = value(await pipeline.run(csv('id,at,n,gone;1,2024-01-01,4,false')));
    const second = csv(`id,at,n,gone;3,2024-01-02,6,false;${row}`);
    expect(value(await pipeline.run(second))).toMatchObject({
      schema,
      counts: { inserted: 1, rejected: 1 },
    });
    value(await pipeline.run(second));
    expect(value(await pipeline.badRows())).toMatchObject([
      { line: 3, reason: expect.stringContaining('first run fixed') },
    ]);
    expect(value(await pipeline.replay()).counts.rejected).toBe(1);
  });

  test('1.1 and 1.10 are two keys in CSV', async () => {
    const pipeline = pipelineOn(await memoryStore(), INFERRED);
    value(await pipeline.run(csv('id;1.1;1.10')));
    expect(await idsIn(pipeline)).toEqual(['1.1', '1.10']);
  });

  test.each([[['9', '10']], [['2024-01-01T10:00:00+02:00', '']]])(
    'the sort values %j are not ordered as text',
    async (values) => {
      const pipeline = pipelineOn(await memoryStore(), { ...INFERRED, sortKeys: ['$.v'] });
      expect(errorOf(await pipeline.run(values.map((v) => ({ id: 1, v })))).message).toMatch(
        /^record 1, .*ordered as text/,
      );
      expect(
        value(await pipeline.run(['01B', '01A'].map((v) => ({ id: 1, v })))).counts.stale,
      ).toBe(1);
    },
  );

  test('a field that records often leave out is not taken for renamed, but one that they never did is', async () => {
    const pipeline = pipelineOn(await memoryStore(), INFERRED);
    value(
      await pipeline.run([
        { id: 1, a: 1, note: 'x' },
        { id: 2, a: 2 },
      ]),
    );
    value(await pipeline.run([{ id: 3, a: 1, coupon: 'c' }]));
    expect(errorOf(await pipeline.run([{ id: 4, b: 1 }])).code).toBe('missing-columns');
  });

  test('a widened column changes no record but those that the run did', async () => {
    const pipeline = pipelineOn(await memoryStore(), INFERRED);
    for (const input of ['id,a;1,1;2,2', 'id,a;2,2.5']) value(await pipeline.run(csv(input)));
    expect(await collect(pipeline.changes({ since: 1 }))).toMatchObject([
      { kind: 'updated', before: { a: 2 } },
    ]);
  });
});

test('a loaded file is known by its relative path and by its full one', async () => {
  const pipeline = pipelineOn(await memoryStore(), APPEND);
  const path = tempFile('a.csv', csvOf(items(2)));
  value(await pipeline.run(readFiles(relative('.', path))));
  expect(value(await pipeline.run(readFiles(path))).skippedFiles).toEqual([path]);
});

test('a cursor that cannot be stored fails the run', async () => {
  const cycle = [];
  cycle.push(cycle);
  const outcome = await pipelineOn(await memoryStore(), APPEND).run(
    ({ setCursor }) => (setCursor(cycle), items(1)),
  );
  expect(errorOf(outcome).message).toContain('setCursor');
});
