import { createReadStream, createWriteStream, mkdirSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { parse } from 'csv-parse';
import { DataFactory, Writer } from 'n3';
import { BASE, keyOf, typeName } from '../shapes.js';
import { job, report, shape } from './job.js';

// What users wire by hand today.

const { literal, namedNode, quad } = DataFactory;
const XSD = 'http://www.w3.org/2001/XMLSchema#';
const TYPE = namedNode('http://www.w3.org/1999/02/22-rdf-syntax-ns#type');
const CLASS = namedNode(`${BASE}readings`);
const DATATYPES = { int: 'integer', 'timestamp-millis': 'dateTime' };
const columns = shape.columns.map(([field, type]) => [
  field,
  namedNode(`${BASE}readings#${field}`),
  namedNode(XSD + (DATATYPES[typeName(type)] ?? typeName(type))),
]);

function toQuads(row) {
  const subject = namedNode(
    `${BASE}reading/${keyOf(shape)
      .map((field) => encodeURIComponent(row[field]))
      .join('/')}`,
  );
  const filled = columns.filter(([field]) => row[field] !== '');
  return [
    quad(subject, TYPE, CLASS),
    ...filled.map(([field, predicate, datatype]) =>
      quad(subject, predicate, literal(row[field], datatype)),
    ),
  ];
}

async function* toTurtle(rows) {
  let text = '';
  const output = { write: (chunk) => (text += chunk), end() {} };
  const writer = new Writer(output, {
    prefixes: { '': `${BASE}readings#`, s: `${BASE}reading/`, xsd: XSD },
  });
  for await (const row of rows) {
    writer.addQuads(toQuads(row));
    if (text.length < 65_536) continue;
    yield text;
    text = '';
  }
  writer.end();
  yield text;
}

mkdirSync(job.output, { recursive: true });
await pipeline(
  createReadStream(job.input),
  parse({ columns: true }),
  toTurtle,
  ...(job.compress ? [createGzip({ level: 1 })] : []),
  createWriteStream(`${job.output}/all.ttl${job.compress ? '.gz' : ''}`),
);
report();
