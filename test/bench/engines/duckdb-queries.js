import { mkdirSync } from 'node:fs';
import { DuckDBInstance } from '@duckdb/node-api';
import { BASE, keyOf, typeName } from '../shapes.js';
import { job, shape } from './job.js';

// The query writes the same compact Turtle as turtlelake. It is spared what this data does not
// need: prefixes in each file, huge numbers, NaN, a bound on file size, checksums and a flush to disk.

const escaped = (field) =>
  `replace(replace(replace(replace(${field}, '\\', '\\\\'), '"', '\\"'), chr(10), '\\n'), chr(13), '\\r')`;
// DuckDB prints small numbers with an exponent of their own, and a second would be invalid.
const exponent = (field) => `if(abs(${field}) < 1e-4 AND ${field} <> 0, '', 'e0')`;
const TYPES = {
  int: ['INTEGER', (field) => ['', field, '']],
  array: ['STRUCT(sku VARCHAR, price DOUBLE)[]'],
  boolean: ['BOOLEAN', (field) => ['', field, '']],
  double: ['DOUBLE', (field) => ['', field, exponent(field)]],
  string: ['VARCHAR', (field) => ['"', escaped(field), `'"'`]],
  'timestamp-millis': [
    'TIMESTAMP',
    (field) => ['"', `strftime(${field}, '%Y-%m-%dT%H:%M:%S.%g')`, `'Z"^^xsd:dateTime'`],
  ],
};

// Each element is a node with its position, as turtlelake writes it.
const node = `'<${BASE}reading/', idx, '/lines/', i - 1, '>'`;
const children = `array_to_string(list_transform(lines, lambda line, i: concat(chr(10), 's:', idx, ' :lines ', ${node}, ' .', chr(10), ${node},
  ' sdo:position ', i - 1, ';a b:readings_lines;p2:sku "', ${escaped('line.sku')}, '";p2:price ', line.price, ${exponent('line.price')}, ' .')), '')`;

const key = keyOf(shape).map((field) => (field === 'idx' ? field : `url_encode(${field})`));
const subject =
  key.length === 1 ? `'s:', ${key[0]}` : `'<${BASE}reading/', ${key.join(", '/', ")}, '>'`;
const properties = shape.columns
  .filter(([field]) => field !== 'lines')
  .map(([field, type]) => {
    const [before, value, after] = TYPES[typeName(type)][1](field);
    return [`';:${field} ${before}'`, value, ...(after ? [after] : [])].join(
      Array.isArray(type) ? ' || ' : ', ',
    );
  });
const sqlType = (type) =>
  job.shape === 'offsets' && type.logicalType ? 'TIMESTAMPTZ' : TYPES[typeName(type)][0];
const columns = shape.columns.map(([field, type]) => `'${field}': '${sqlType(type)}'`);
const utc = job.shape === 'offsets' ? 'REPLACE (make_timestamp(epoch_us(ts)) AS ts)' : '';

// Its parallel reader takes the quoted line breaks of this shape for rows, and fails.
const parallel = job.shape !== 'line-breaks';
const spelling =
  job.shape === 'german'
    ? `delim = ';', decimal_separator = ',', timestampformat = '%d.%m.%Y %H:%M:%S', `
    : '';

export function rowsIn(input) {
  if (input.endsWith('.parquet')) return `read_parquet('${input}')`;
  const layout = input.endsWith('.json') ? 'array' : 'newline_delimited';
  const reader = input.includes('.json')
    ? `read_json('${input}', format = '${layout}', `
    : `read_csv('${input}', header = true, auto_detect = false, parallel = ${parallel}, quote = '"', escape = '"', ${spelling}`;
  return `(SELECT * ${utc} FROM ${reader}columns = {${columns.join(', ')}}))`;
}

export async function connect(path) {
  const settings = { preserve_insertion_order: 'false', autoinstall_known_extensions: 'false' };
  return (await DuckDBInstance.create(path, settings)).connect();
}

export function writeTurtle(connection, rows) {
  mkdirSync(job.output, { recursive: true });
  return connection.run(`
    COPY (
      SELECT concat(${subject}, ' a b:readings', ${properties.join(', ')}, ' .'${shape.isNested ? `, ${children}` : ''})
      FROM ${rows}
    ) TO '${job.output}/parts' (
      FORMAT csv, HEADER false, QUOTE '', ESCAPE '', PER_THREAD_OUTPUT true,
      ${job.compress ? "COMPRESSION gzip, FILE_EXTENSION 'ttl.gz'" : "FILE_EXTENSION 'ttl'"}
    )`);
}
