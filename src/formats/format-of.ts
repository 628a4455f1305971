import { startsWith, toBytes } from '../base/bytes.js';

export const FORMATS = ['csv', 'jsonl', 'json', 'avro'] as const;

export type Format = (typeof FORMATS)[number];

const BY_EXTENSION = new Map<string | undefined, Format>([
  ['csv', 'csv'],
  ['tsv', 'csv'],
  ['tab', 'csv'],
  ['psv', 'csv'],
  ['txt', 'csv'],
  ['jsonl', 'jsonl'],
  ['ndjson', 'jsonl'],
  ['json', 'json'],
  ['geojson', 'json'],
  ['avro', 'avro'],
]);
const GZIPPED = /\.(?:gz|gzip)$/i;
export const AVRO_MAGIC = toBytes('Obj\x01');
const GZIP_MAGIC = [0x1f, 0x8b];

/** Formats that users may bring by mistake, by their first bytes. */
const UNREAD_FORMATS: readonly (readonly [
  start: readonly number[] | Uint8Array,
  advice: string,
])[] = [
  [
    toBytes('PK\x03\x04'),
    'This is a zip or a workbook. Give readFiles a zip by a name that ends in .zip, and save a workbook as CSV.',
  ],
  [[0xd0, 0xcf, 0x11, 0xe0], 'This is a workbook. Save it as CSV.'],
  [toBytes('PAR1\x15'), 'This is Parquet. Give it to readFiles, by a name that ends in .parquet.'],
  [[0x28, 0xb5, 0x2f, 0xfd], 'This is compressed with Zstandard. Only gzip can be read.'],
];

export function formatOfName(fileName: string): Format | undefined {
  return BY_EXTENSION.get(/\.(\w+)$/.exec(fileName.replace(GZIPPED, ''))?.[1]?.toLowerCase());
}

export function isParquet(fileName: string): boolean {
  return /\.(?:parquet|parq|pq)$/i.test(fileName);
}

/** Whether a reader can start in the middle of such a file. */
export function isSplittable(fileName: string, format = formatOfName(fileName)): boolean {
  return (
    isParquet(fileName) || (format !== undefined && format !== 'json' && !GZIPPED.test(fileName))
  );
}

export function isGzip(top: Uint8Array): boolean {
  return startsWith(top, GZIP_MAGIC);
}

export function whyUnreadable(top: Uint8Array): string | undefined {
  return UNREAD_FORMATS.find(([start]) => startsWith(top, start))?.[1];
}

/** For input with no name to go by. JSON Lines are read as a series of JSON documents. */
export function formatOfContent(top: Uint8Array, encoding = 'utf-8'): Format {
  if (startsWith(top, AVRO_MAGIC)) return 'avro';
  return /^\s*(?:\{\s*["}]|\[\s*[{["\d\]-])/.test(
    new TextDecoder(encoding).decode(top.subarray(0, 1024)),
  )
    ? 'json'
    : 'csv';
}
