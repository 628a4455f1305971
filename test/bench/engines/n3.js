import { createReadStream, createWriteStream, mkdirSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import avro from 'avsc';
import { parse } from 'csv-parse';
import { Writer } from 'n3';
import { job, makeObjects, report } from './job.js';
import { prefixes, toQuads } from './to-quads.js';

// What users wire by hand today.

async function* toTurtle(rows) {
  let text = '';
  const writer = new Writer({ write: (chunk) => (text += chunk), end() {} }, { prefixes });
  const add = (row) => (writer.addQuads(toQuads(row)), text.length > 65_536);
  const taken = () => [text, (text = '')][0];
  // Awaiting each element of an array would slow it for no reason.
  if (Array.isArray(rows)) {
    for (const row of rows) if (add(row)) yield taken();
  } else {
    for await (const row of rows) if (add(row)) yield taken();
  }
  writer.end();
  yield text;
}

const decoder = () =>
  job.input.endsWith('.avro') ? new avro.streams.BlockDecoder() : parse({ columns: true });
const rows = job.input ? createReadStream(job.input).pipe(decoder()) : await makeObjects();

mkdirSync(job.output, { recursive: true });
await pipeline(
  toTurtle(rows),
  ...(job.compress ? [createGzip({ level: 1 })] : []),
  createWriteStream(`${job.output}/all.ttl${job.compress ? '.gz' : ''}`),
);
report();
