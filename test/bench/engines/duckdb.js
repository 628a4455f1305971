import { keyOf } from '../shapes.js';
import { connect, rowsIn, writeTurtle } from './duckdb-queries.js';
import { job, report, shape } from './job.js';

// Unlike turtlelake, it saves no state for a later run.
const Q = process.env.Q ?? '0';
const newest = (rows) =>
  [
    `(SELECT * FROM ${rows} QUALIFY row_number() OVER (PARTITION BY ${keyOf(shape)} ORDER BY ts DESC) = 1)`,
    `(SELECT DISTINCT ON (${keyOf(shape)}) * FROM ${rows} ORDER BY ${keyOf(shape)}, ts DESC)`,
    `(SELECT unnest(arg_max(r, ts)) FROM ${rows} r GROUP BY ${keyOf(shape)})`,
    `(WITH r AS MATERIALIZED ${rows} SELECT * FROM r SEMI JOIN (SELECT ${keyOf(shape)}, max(ts) AS ts FROM r GROUP BY ALL) USING (${keyOf(shape)}, ts))`,
  ][Q];

const rows = rowsIn(job.input);
await writeTurtle(await connect(':memory:'), shape.dedupes ? newest(rows) : rows);
report();
