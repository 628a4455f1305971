import { mkdirSync } from 'node:fs';
import { keyOf } from '../shapes.js';
import { connect, rowsIn, writeTurtle } from './duckdb-queries.js';
import { job, report, shape, timeChanges } from './job.js';

// It only updates its table. Unlike turtlelake, it writes no Turtle of what it added and removed.

mkdirSync(job.output, { recursive: true });
const connection = await connect(`${job.output}/state.duckdb`);
await connection.run(`CREATE TABLE readings AS FROM ${rowsIn(job.input)}; CHECKPOINT`);

const key = keyOf(shape);
const updates = shape.columns
  .filter(([field]) => !key.includes(field))
  .map(([field]) => `${field} = changes.${field}`);
const seconds = await timeChanges((file) =>
  connection.run(`
    MERGE INTO readings USING ${rowsIn(file)} changes USING (${key})
    WHEN MATCHED AND changes.ts >= readings.ts THEN UPDATE SET ${updates}
    WHEN NOT MATCHED THEN INSERT`),
);
if (job.isSample) await writeTurtle(connection, 'readings');
report({ seconds });
