import { SHAPES } from './shapes.js';

const ROWS = 2_000_000;
const ours = { engine: 'turtlelake' };
const duckdb = { engine: 'duckdb' };
const byHand = { engine: 'csv-parse-n3', runs: 1 };
const through = (route) => ({ engine: 'turtlelake-by-route', label: route, job: { route } });

/** The first entry of each workload is the one that the others are compared with. */
export const WORKLOADS = {
  ttl: { rows: ROWS, entries: [ours, duckdb, byHand] },
  gz: { rows: ROWS, compress: true, runs: 3, entries: [ours, duckdb, byHand] },
  'ttl-20m': { rows: ROWS * 10, runs: 3, entries: [ours, duckdb] },
  'gz-20m': { rows: ROWS * 10, compress: true, runs: 1, entries: [ours, duckdb] },
  '100-rows': {
    rows: 100,
    compress: true,
    runs: 15,
    entries: [ours, { engine: 'bare-node', writesNothing: true }, duckdb],
  },
  routes: {
    rows: ROWS,
    runs: 3,
    entries: [
      ours,
      ...['write-source', 'no-threads', 'stream', 'modules', 'root-entry'].map(through),
    ],
  },
  ...Object.fromEntries(
    Object.entries(SHAPES)
      .filter(([shape]) => shape !== 'main')
      .map(([shape, { share = 1 }]) => [
        shape,
        { shape, rows: ROWS * share, runs: 3, entries: [ours, duckdb] },
      ]),
  ),
};
