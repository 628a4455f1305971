import { createWriteStream, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { DuckDBInstance } from '@duckdb/node-api';
import avro from 'avsc';
import { definitionOf } from './shapes.js';
import { cellsOf, recordOf } from './rows.js';

const ROWS_PER_WRITE = 10_000;

function* inPieces(rows, start, toText, end = '') {
  let text = start;
  let count = 0;
  for (const row of rows) {
    text += toText(row, count);
    if (++count % ROWS_PER_WRITE > 0) continue;
    yield text;
    text = '';
  }
  yield text + end;
}

function* take(iterator, count) {
  for (let left = count; left > 0; left--) yield iterator.next().value;
}

function* avroRecords(shape, rows) {
  for (const cells of rows) yield recordOf(shape, cells, Number);
}

function csv({ columns, delimiter = ',' }, rows) {
  const line = (cells) => `${cells.join(delimiter)}\n`;
  return [inPieces(rows, line(columns.map(([field]) => field)), line)];
}
const json = (shape, cells) => (shape.toJson ?? JSON.stringify)(recordOf(shape, cells));

/** For each extension, the streams that make a file of some rows. */
const ENCODERS = {
  csv,
  'csv.gz': (shape, rows) => [...csv(shape, rows), createGzip()],
  jsonl: (shape, rows) => [inPieces(rows, '', (cells) => `${json(shape, cells)}\n`)],
  json: (shape, rows) => [
    inPieces(rows, '[', (cells, row) => `${row > 0 ? ',' : ''}${json(shape, cells)}`, ']'),
  ],
  avro: (shape, rows) => [
    avroRecords(shape, rows),
    new avro.streams.BlockEncoder(definitionOf(shape).schema, { codec: 'deflate' }),
  ],
};

async function generateParquet(shape, rows, folder) {
  await generate(shape, rows, folder);
  const [from, to] = ['csv', 'parquet'].map((extension) => join(folder, `input-0000.${extension}`));
  const connection = await (await DuckDBInstance.create()).connect();
  await connection.run(
    `COPY (FROM read_csv('${from}', types = { idx: 'INTEGER', ts: 'TIMESTAMP' })) TO '${to}'`,
  );
  rmSync(from);
}

/** Writes a shape's seeded rows as files in `folder`. */
export async function generate(shape, rows, folder, extension = 'csv') {
  if (extension === 'parquet') return generateParquet(shape, rows, folder);
  const all = cellsOf(shape);
  const files = Math.min(shape.files ?? 1, Math.ceil(rows / 100));
  mkdirSync(folder, { recursive: true });
  for (let file = 0; file < files; file++) {
    const count = Math.round((rows * (file + 1)) / files) - Math.round((rows * file) / files);
    const path = join(folder, `input-${String(file).padStart(4, '0')}.${extension}`);
    await pipeline(...ENCODERS[extension](shape, take(all, count)), createWriteStream(path));
  }
}
