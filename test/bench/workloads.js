import { KEY_KINDS, SHAPES } from './shapes.js';

const ROWS = 2_000_000;
const ours = { engine: 'turtlelake' };
const duckdb = { engine: 'duckdb' };
const byHand = { engine: 'n3', label: 'csv-parse, N3.Writer', runs: 1 };
const inferring = { ...ours, label: 'turtlelake, no schema', job: { infers: true } };
const merging = { engine: 'turtlelake-changes', label: 'turtlelake' };
const duckdbMerging = [
  { engine: 'duckdb-changes', label: 'duckdb, MERGE', job: { way: 'merge' }, runs: 1 },
  { engine: 'duckdb-changes', label: 'duckdb, delete and insert', job: { way: 'replace' } },
];
const duckdbDeduping = [
  { ...duckdb, label: 'duckdb, one query' },
  { ...duckdb, label: 'duckdb, through a table', job: { usesTable: true } },
];
const changes = (kind, rows, entries) => ({
  shape: `distinct-${kind}`,
  rows,
  compress: true,
  hasChanges: true,
  runs: rows > ROWS ? 1 : 3,
  entries,
});
const syncing = (database, kind, rows, peers = []) => ({
  ...changes(
    kind,
    rows,
    [
      { label: 'first sync' },
      ...peers.map(({ label, ...job }) => ({ label, job: { way: 'own', ...job } })),
      ...(database === 'parquet'
        ? []
        : [{ label: 'sync of a 1% change', job: { way: 'changes' } }]),
    ].map(({ label, job }) => ({
      engine: 'database',
      label,
      writesNothing: true,
      job: { database, ...job },
    })),
  ),
});
const psql = [{ label: 'psql \\copy' }, { label: 'psql \\copy, then the key', addsKeyLater: true }];
const remote = (label, job) => ({
  engine: 'remote',
  label,
  writesNothing: Boolean(job.store),
  job,
});
const onS3 = [
  remote('S3, in one process', { store: 's3' }),
  remote('S3, two worker processes', { store: 's3', workers: 2 }),
];
const twoThreads = { ...ours, label: 'two threads', job: { threads: 2 } };
const twoWorkers = remote('two worker processes', { workers: 2 });
const through = (route) => ({ engine: 'turtlelake-by-route', label: route, job: { route } });

/** The first entry of each workload is the one that the others are compared with. */
export const WORKLOADS = {
  ttl: { rows: ROWS, entries: [ours, inferring, duckdb, byHand] },
  gz: { rows: ROWS, compress: true, runs: 3, entries: [ours, duckdb, byHand] },
  'ttl-20m': { rows: ROWS * 10, runs: 3, entries: [ours, duckdb] },
  'gz-20m': { rows: ROWS * 10, compress: true, runs: 1, entries: [ours, duckdb] },
  '100-rows': {
    rows: 100,
    compress: true,
    runs: 15,
    entries: [ours, { engine: 'bare-node', writesNothing: true }, duckdb],
  },
  jsonl: { rows: ROWS, extension: 'jsonl', runs: 5, entries: [ours, inferring, duckdb] },
  json: { rows: ROWS, extension: 'json', runs: 3, entries: [ours, duckdb] },
  avro: {
    rows: ROWS,
    extension: 'avro',
    runs: 3,
    entries: [ours, inferring, { ...byHand, label: 'avsc, N3.Writer' }],
  },
  parquet: { rows: ROWS, extension: 'parquet', runs: 3, entries: [ours, duckdb] },
  'gzipped-csv': { rows: ROWS, extension: 'csv.gz', runs: 3, entries: [ours, duckdb] },
  objects: {
    rows: ROWS / 2,
    extension: 'none',
    runs: 3,
    entries: [ours, inferring, { ...byHand, label: 'N3.Writer' }],
  },
  quads: {
    rows: ROWS / 10,
    extension: 'none',
    runs: 3,
    entries: ['turtlelake', 'N3.Writer'].map((label) => ({
      engine: 'quads',
      label,
      peer: label === 'turtlelake' ? undefined : label,
      job: { label },
    })),
  },
  ...Object.fromEntries(
    KEY_KINDS.flatMap((kind) => [
      [
        `dedupe-${kind}`,
        { shape: `repeats-${kind}`, rows: ROWS, runs: 5, entries: [ours, ...duckdbDeduping] },
      ],
      [`changes-${kind}`, changes(kind, ROWS, [merging, ...duckdbMerging])],
    ]),
  ),
  'dedupe-20m': {
    shape: 'repeats-integer',
    rows: ROWS * 10,
    runs: 1,
    entries: [ours, ...duckdbDeduping],
  },
  'changes-20m': changes('integer', ROWS * 10, [
    { ...merging, label: 'turtlelake, 2 million stored', rows: ROWS },
    merging,
    duckdbMerging[1],
  ]),
  'dedupe-50m': {
    shape: 'distinct-integer',
    rows: ROWS * 25,
    compress: true,
    runs: 1,
    entries: [ours],
  },
  postgres: syncing('postgres', 'integer', ROWS, psql),
  'postgres-string': syncing('postgres', 'string', ROWS, psql),
  oxigraph: syncing('oxigraph', 'integer', ROWS / 20, [{ label: 'its own load' }]),
  sqlite: syncing('sqlite', 'integer', ROWS),
  duckdb: syncing('duckdb', 'integer', ROWS),
  'to-parquet': syncing('parquet', 'integer', ROWS),
  cluster: { rows: ROWS, compress: true, runs: 5, entries: [twoThreads, twoWorkers, ...onS3] },
  'cluster-ttl': { rows: ROWS, runs: 5, entries: [twoThreads, twoWorkers] },
  'cluster-dedupe': {
    shape: 'repeats-integer',
    rows: ROWS,
    compress: true,
    runs: 3,
    entries: [twoThreads, twoWorkers, ...onS3],
  },
  'cluster-20m': {
    shape: 'repeats-integer',
    rows: ROWS * 10,
    compress: true,
    runs: 1,
    entries: [twoThreads, twoWorkers, ...onS3],
  },
  ...Object.fromEntries(
    ['long-text', '50-columns', 'repeats-string'].map((shape) => [
      `cluster-${shape}`,
      {
        shape,
        rows: ROWS * (SHAPES[shape].share ?? 1),
        runs: 5,
        entries: [twoThreads, twoWorkers, ...onS3],
      },
    ]),
  ),
  'per-task': {
    rows: ROWS / 20,
    compress: true,
    runs: 3,
    entries: [
      ['threads', {}],
      ['workers', { workers: 2 }],
      ['workers, S3', { workers: 2, store: 's3' }],
      ['workers, Azure', { workers: 2, store: 'azure' }],
    ].map(([label, job]) => ({
      ...remote(label, { ...job, measures: 'task' }),
      writesNothing: true,
    })),
  },
  'per-commit': {
    shape: 'distinct-integer',
    rows: ROWS / 20,
    compress: true,
    runs: 3,
    entries: [undefined, 's3', 'azure'].map((store) => ({
      ...remote(store ?? 'directory', { store, measures: 'commit' }),
      writesNothing: true,
    })),
  },
  '10000-jobs': {
    rows: 10_000,
    extension: 'none',
    entries: ['first start', 'restart'].map((label, restarts) => ({
      engine: 'scheduler',
      label,
      writesNothing: true,
      job: { restarts },
    })),
  },
  'dedupe-routes': {
    shape: 'repeats-integer',
    rows: ROWS,
    runs: 3,
    entries: [
      ours,
      inferring,
      ...['full-refresh', 'raw', 'partitioned', 'no-threads', 'stream', 'root-entry'].map(through),
    ],
  },
  routes: {
    rows: ROWS,
    runs: 3,
    entries: [
      ours,
      ...[
        'write-source',
        'keep-rows',
        'raw',
        'partitioned',
        'slice',
        'transform',
        'no-threads',
        'stream',
        'modules',
        'root-entry',
      ].map(through),
    ],
  },
  ...Object.fromEntries(
    Object.entries(SHAPES)
      .filter(([shape, { dedupes }]) => shape !== 'main' && !dedupes)
      .map(([shape, { share = 1, isNested, toJson }]) => [
        shape,
        {
          shape,
          extension: isNested || toJson ? 'jsonl' : 'csv',
          rows: ROWS * share,
          runs: 3,
          entries: [ours, duckdb],
        },
      ]),
  ),
};

/** A workload at another size, or through the other interfaces too, where those can take its one file. */
export function varied(workload, { rows, runs, routes }) {
  const { shape = 'main', extension = 'csv', entries } = workload;
  const { share = 1, files, dedupes } = SHAPES[shape];
  const hasRoutes =
    routes && entries[0] === ours && !['none', 'parquet'].includes(extension) && !files;
  const others = extension === 'csv' && !dedupes ? ['modules', 'root-entry'] : ['root-entry'];
  return {
    ...workload,
    ...(rows && { rows: Math.ceil(rows * share) }),
    ...(runs && { runs: Number(runs) }),
    // N3.Writer takes minutes, and the default run has its figure.
    entries: hasRoutes
      ? [...entries.filter((entry) => entry !== byHand), ...others.map(through)]
      : entries,
  };
}
