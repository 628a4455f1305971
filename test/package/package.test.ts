import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { cpSync, existsSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { byN3 } from '../support/graphs.js';
import { tempDir, tempFile } from '../support/helpers.js';
import { csvOf, DEDUPE, DEFINITION, items, triplesOf } from '../support/pipelines.js';

const run = (cwd, program, ...given) =>
  execFileSync(program, given, { cwd, encoding: 'utf8', stdio: 'pipe' });
const tool = (name) => resolve('node_modules/.bin', name);

const compile = (app, ...given) =>
  run(
    app,
    tool('tsc'),
    '--noEmit',
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2025',
    ...given,
  );

const scratch = mkdtempSync(join(tmpdir(), 'turtlelake-'));
const specifiers = {};

beforeAll(() => {
  run('.', 'npm', 'pack', '--pack-destination', scratch);
  specifiers.tarball = join(scratch, run(scratch, 'ls').trim());

  // A repository of the working tree, so that changes count before they are committed.
  const repository = join(scratch, 'repository');
  for (const file of run('.', 'git', 'ls-files', '--cached', '--others', '--exclude-standard')
    .trim()
    .split('\n')) {
    if (existsSync(file)) cpSync(file, join(repository, file));
  }
  run(repository, 'git', 'init');
  run(repository, 'git', 'add', '.');
  run(
    repository,
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.org',
    'commit',
    '-m',
    'Test',
  );
  specifiers.git = `git+${pathToFileURL(repository)}`;
});
afterAll(() => rmSync(scratch, { recursive: true }));

function install(from) {
  const app = tempDir();
  tempFile('package.json', '{ "private": true }', app);
  run(app, 'npm', 'install', specifiers[from]);
  return app;
}

const ESM_BANNER =
  "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);";
const MAIN_JOB = `
  openStore('lake', { threads: 2 })
    .andThen((store) => Pipeline.create(store, ${JSON.stringify(DEFINITION)}))
    .andThen((pipeline) => pipeline.run(readFiles('*.csv')))
    .match((report) => console.log(JSON.stringify(report)), (error) => { throw error; });
  readFiles('none').list().mapErr((error) => { if (!(error instanceof LakeError)) throw new Error('Two copies of a class.'); });`;
const IMPORTS =
  "import { LakeError, Pipeline } from 'turtlelake'; import { openStore, readFiles } from 'turtlelake/node';";
const REQUIRES =
  "const { LakeError, Pipeline } = require('turtlelake'); const { openStore, readFiles } = require('turtlelake/node');";

const THREADED = { workers: 2, counts: { inserted: 600_000 } };

test.each(['tarball', 'git'])(
  'installed from a %s, it runs on worker threads under import and require',
  (from) => {
    const app = install(from);
    tempFile('items.csv', csvOf(items(600_000)), app);
    for (const script of [
      tempFile('app.mjs', IMPORTS + MAIN_JOB, app),
      tempFile('app.cjs', REQUIRES + MAIN_JOB, app),
    ]) {
      expect(JSON.parse(run(app, process.execPath, script))).toMatchObject(THREADED);
    }
  },
  300_000,
);

const bundle = (app, contents, options) =>
  buildSync({
    stdin: { contents, resolveDir: app },
    bundle: true,
    write: false,
    format: 'esm',
    logLevel: 'error',
    ...options,
  }).outputFiles[0].text;

test.each([
  ['cjs', 'app.cjs', { define: { 'import.meta.url': '__filename' } }],
  ['esm', 'app.mjs', { banner: { js: ESM_BANNER } }],
])(
  'an app that esbuild bundles as %s runs on threads, with the worker copied beside it',
  (format, name, options) => {
    const [app, elsewhere] = [install('tarball'), tempDir()];
    const job = MAIN_JOB.replace(
      '{ threads: 2 }',
      "{ executor: threadExecutor({ threads: 2, worker: './worker.cjs' }) }",
    );
    const imports = `${IMPORTS} import { threadExecutor } from 'turtlelake/node';`;
    const forNode = { platform: 'node', ...options, format };
    tempFile(
      'worker.cjs',
      bundle(app, "import 'turtlelake/worker';", { platform: 'node', format: 'cjs' }),
      elsewhere,
    );
    tempFile('items.csv', csvOf(items(600_000)), elsewhere);
    const start = (code) =>
      run(elsewhere, process.execPath, tempFile(name, bundle(app, code, forNode), elsewhere));
    expect(JSON.parse(start(imports + job))).toMatchObject(THREADED);
    expect(() => start(IMPORTS + MAIN_JOB)).toThrow(/set threads to 0/);
  },
);

test('the root entry turns a CSV into Turtle in Chromium', async () => {
  const script = bundle(
    install('tarball'),
    `import { DataStore, MemoryFileStore, Pipeline } from 'turtlelake';
    const store = (await DataStore.open(new MemoryFileStore()))._unsafeUnwrap();
    const definition = ${JSON.stringify({ ...DEFINITION, ...DEDUPE, raw: { sourceSystem: 'web' } })};
    document.body.textContent = await Pipeline.create(store, definition)
      .asyncAndThen((pipeline) => pipeline.run(async () => (await fetch('/items.csv')).body))
      .andThen(({ files }) => store.readText(files[0]))
      .match(String, String);`,
    { platform: 'browser' },
  );
  const pages = {
    '/': ['text/html', '<body><script type="module" src="/app.js"></script>'],
    '/app.js': ['text/javascript', script],
    '/items.csv': ['text/csv', csvOf(items(50))],
  };
  const server = createServer(({ url }, response) => {
    const [type, body] = pages[url] ?? ['text/plain', ''];
    response.writeHead(200, { 'content-type': `${type}; charset=utf-8` }).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const browser = await chromium.launch({ executablePath: run('.', 'which', 'chromium').trim() });
  onTestFinished(() => browser.close().then(() => void server.close()));
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const turtle = await (await page.waitForFunction('document.body.textContent')).jsonValue();
  expect(byN3(turtle).sort()).toEqual(triplesOf(items(50)));
});

test('a bundle of one module leaves out the others', () => {
  const app = install('tarball');
  const SIGNS = {
    cron: /ErrorPolicy/,
    n3: /SUPPORTED_VERSIONS/,
    store: /commitToken/,
    csv: /titleRows/,
    sql: /CREATE TABLE/,
    turtle: /@prefix \$/,
  };
  const partsOf = (name) => {
    const text = bundle(app, `export { ${name} } from 'turtlelake';`, {
      platform: 'browser',
      minify: true,
    });
    return Object.keys(SIGNS).filter((part) => SIGNS[part].test(text));
  };
  const expected = {
    AvroTableMapper: [],
    IncrementalDeduper: [],
    Partitioner: [],
    TurtleWriter: ['turtle'],
    CronGraphParser: ['cron', 'n3', 'turtle'],
    DataStore: ['store', 'turtle'],
    Pipeline: ['store', 'csv', 'turtle'],
    createTableStatements: ['sql'],
  };
  for (const [name, parts] of Object.entries(expected)) expect(partsOf(name), name).toEqual(parts);
});

test('without its optional peers, Parquet says what to install', () => {
  const app = install('tarball');
  tempFile('items.parquet', 'PAR1', app);
  const script = REQUIRES + MAIN_JOB.replace('*.csv', '*.parquet');
  expect(() => run(app, process.execPath, tempFile('app.cjs', script, app))).toThrow(
    /npm install hyparquet/,
  );
});

test("each driver's own client fits its adapter's type", () => {
  const app = install('tarball');
  for (const name of [
    'pg',
    'oxigraph',
    'better-sqlite3',
    '@duckdb',
    '@electric-sql',
    '@types',
    '@aws-sdk',
    '@azure',
    'bullmq',
    'ioredis',
  ])
    symlinkSync(resolve('node_modules', name), join(app, 'node_modules', name), 'junction');
  const script = `
    import { DuckDBInstance } from '@duckdb/node-api';
    import { PGlite } from '@electric-sql/pglite';
    import { DatabaseSync } from 'node:sqlite';
    import Database from 'better-sqlite3';
    import { Store } from 'oxigraph';
    import pg from 'pg';
    import { S3Client } from '@aws-sdk/client-s3';
    import { ContainerClient } from '@azure/storage-blob';
    import { Redis } from 'ioredis';
    import { cluster, startWorker } from 'turtlelake/bullmq';
    import { openStore, readFiles } from 'turtlelake/node';
    ${['azure', 'duckdb', 'oxigraph', 'postgres', 's3', 'sparql', 'sqlite'].map((name) => `import { ${name} } from 'turtlelake/${name}';`).join('')}
    for (const client of [new pg.Pool(), new pg.Client(), await new pg.Pool().connect(), new PGlite()]) postgres(client, { table: 'a' });
    for (const client of [new Database(), new DatabaseSync(':memory:')]) sqlite(client, { table: 'a' });
    duckdb(await DuckDBInstance.create(), { table: 'a' });
    oxigraph(new Store(), { graph: 'urn:a' });
    sparql({ endpoint: 'http://127.0.0.1/', graph: 'urn:a', fetch });
    const [lake, from] = [s3(new S3Client(), { bucket: 'a' }), azure(new ContainerClient(''))];
    openStore(lake, { executor: cluster({ connection: new Redis() }) });
    startWorker(lake, { connection: { host: '127.0.0.1' }, sources: [from] });
    readFiles('*.csv', { from });
    // @ts-expect-error
    postgres(new Database(), { table: 'a' });`;
  expect(compile(app, '--skipLibCheck', '--types', 'node', tempFile('app.mts', script, app))).toBe(
    '',
  );
});

test('a strict TypeScript consumer compiles, and a misspelt key does not', () => {
  const app = install('tarball');
  const misspelt = `
    // @ts-expect-error
    void openStore('lake', { maxFileByte: 1 });`;
  const scripts = ['app.mts', 'app.cts'].map((name) =>
    tempFile(name, IMPORTS + MAIN_JOB + misspelt, app),
  );
  expect(compile(app, ...scripts)).toBe('');
});

test('publint and attw find nothing', () => {
  expect(run('.', tool('publint'), 'run', specifiers.tarball, '--strict')).toContain('All good');
  const options = ['--profile', 'esm-only', '--exclude-entrypoints', 'worker'];
  expect(() => run('.', tool('attw'), specifiers.tarball, ...options)).not.toThrow();
});
