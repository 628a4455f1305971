import { keyOf } from '../shapes.js';
import { connect, rowsIn, writeTurtle } from './duckdb-queries.js';
import { job, report, shape } from './job.js';

const connection = await connect(':memory:');
let rows = rowsIn(job.input);
if (shape.dedupes) {
  // DISTINCT ON, arg_max and a join on rowid are slower. Unlike turtlelake, it saves no state.
  if (job.usesTable) await connection.run(`CREATE TEMP TABLE versions AS FROM ${rows}`);
  rows = `(FROM ${job.usesTable ? 'versions' : rows} QUALIFY row_number() OVER (PARTITION BY ${keyOf(shape)} ORDER BY ts DESC) = 1)`;
}
await writeTurtle(connection, rows);
report();
