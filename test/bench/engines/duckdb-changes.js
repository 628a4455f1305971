import { mkdirSync } from 'node:fs';
import { keyOf } from '../shapes.js';
import { connect, rowsIn, writeTurtle } from './duckdb-queries.js';
import { job, report, shape, timeChanges } from './job.js';

// It only updates its table. Unlike turtlelake, it writes no Turtle of what it added and removed.

const key = keyOf(shape);
const merge = (source, actions) =>
  `MERGE INTO readings USING ${source} changes USING (${key}) ${actions};`;
const ifNewer = 'WHEN MATCHED AND changes.ts >= readings.ts THEN';
const ifNew = 'WHEN NOT MATCHED THEN INSERT';
const STATEMENTS = {
  merge: (rows) => merge(rows, `${ifNewer} UPDATE ${ifNew}`),
  replace: (rows) => `
    BEGIN; CREATE OR REPLACE TEMP TABLE arrived AS FROM ${rows};
    ${merge('arrived', `${ifNewer} DELETE`)} ${merge('arrived', ifNew)} COMMIT`,
};

mkdirSync(job.output, { recursive: true });
const connection = await connect(`${job.output}/state.duckdb`);
await connection.run(`CREATE TABLE readings AS FROM ${rowsIn(job.input)}`);
// A key more than halves the time of an UPDATE, and does not help the other way.
if (job.way === 'merge') await connection.run(`ALTER TABLE readings ADD PRIMARY KEY (${key})`);

const seconds = await timeChanges((file) => connection.run(STATEMENTS[job.way](rowsIn(file))));
if (job.isSample) await writeTurtle(connection, 'readings');
report({ seconds });
