// Each shape is a list of columns: a name, an Avro type, and a function that makes one cell.

const WORDS = 'alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima'.split(' ');
const SCRIPTS = [
  'Überprüfung',
  'данные',
  '東京都',
  'παράδειγμα',
  'مثال',
  'naïve',
  '서울',
  'the',
  'of',
];
const TIMESTAMP = { type: 'long', logicalType: 'timestamp-millis' };
const START = Date.UTC(2024, 0, 1);

const pick = (random, list) => list[Math.floor(random() * list.length)];
const quoted = (text) => `"${text.replaceAll('"', '""')}"`;
const fixed = (scale, digits) => (random) => ((random() * 2 - 1) * scale).toFixed(digits);
const instant = (random, row) => new Date(START + row * 1000 + Math.floor(random() * 1000));
const code = (random) =>
  Math.floor(36 ** 4 * (1 + random() * 35))
    .toString(36)
    .toUpperCase();

function name(random) {
  const [first, second] = [pick(random, WORDS), pick(random, WORDS)];
  const number = Math.floor(random() * 1000);
  return random() < 0.1
    ? quoted(`${first}, "${second}" ${number}`)
    : `${first} ${second} ${number}`;
}

function withOffset(random, row) {
  const hours = pick(random, [-8, -5, 1, 2, 9]);
  const local = new Date(instant(random, row).getTime() + hours * 3_600_000).toISOString();
  return `${local.slice(0, -1)}${hours < 0 ? '-' : '+'}0${Math.abs(hours)}:00`;
}

function prose(random, words, separator = ' ') {
  return Array.from({ length: words }, () => pick(random, SCRIPTS)).join(separator);
}

const withComma = (cell) => (random) => cell(random).replace('.', ',');

/** With keys that the schema does not want, and only ASCII, as Python writes it. */
function asFromApi(record) {
  const self = `https://example.org/readings/${record.idx}`;
  const meta = { links: { self, next: null }, tags: ['raw', record.code], version: 3 };
  return JSON.stringify({ type: 'reading', ...record, meta }).replace(
    /[\u0080-\uffff]/g,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

const LINES = {
  type: 'array',
  items: {
    type: 'record',
    name: 'line',
    fields: [
      { name: 'sku', type: 'string' },
      { name: 'price', type: 'double' },
    ],
  },
};
const lines = (random) =>
  JSON.stringify(
    Array.from({ length: 1 + Math.floor(random() * 5) }, () => ({
      sku: code(random),
      price: Math.round(random() * 9999) / 100,
    })),
  );

const id = ['idx', 'int', (_, row) => row];
const main = [
  id,
  ['code', 'string', code],
  ['magnitude', 'double', (random) => (random() * 10).toFixed(3)],
  ['name', 'string', name],
  ['latitude', 'double', fixed(90, 6)],
  ['longitude', 'double', fixed(180, 6)],
  ['ts', TIMESTAMP, (random, row) => instant(random, row).toISOString()],
  ['status', 'boolean', (random) => random() < 0.5],
];

const changed = (cells) => main.map(([field, type, cell]) => [field, type, cells[field] ?? cell]);
const wide = (change) => [
  id,
  ...Array.from({ length: 49 }, (_, index) => {
    const [field, type, cell] = main[1 + (index % 7)];
    return change([`${field}${index}`, type, cell]);
  }),
];

function scrambled(number) {
  const once = Math.imul(number ^ (number >>> 16), 0x45d9f3b);
  const twice = Math.imul(once ^ (once >>> 16), 0x45d9f3b);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** Three rows in ten repeat the key of some earlier row. */
function repeating(row) {
  return row > 0 && scrambled(row) % 10 < 3 ? repeating(scrambled(-row) % row) : row;
}

/** Each kind of key, as the cells that make it from a record's number. */
const KEYS = {
  integer: { idx: (number) => number },
  string: { code: (number) => `${scrambled(number).toString(36)}-customer-${number}` },
  composite: { code: (number) => `S${number % 1000}`, idx: (number) => Math.floor(number / 1000) },
};

/** The main shape, with the key of the record that `numberOf` gives for each row. */
function keyed(kind, numberOf, cells = {}) {
  const keys = Object.entries(KEYS[kind]).map(([field, cell]) => [
    field,
    (_, row) => cell(numberOf(row)),
  ]);
  return {
    columns: changed({ ...Object.fromEntries(keys), ...cells }),
    key: Object.keys(KEYS[kind]),
    dedupes: kind,
  };
}

export const KEY_KINDS = Object.keys(KEYS);

/** Newer versions of records among the first `stored`, in `files` files that have no key twice. */
export function changesTo({ dedupes }, stored, files) {
  const ts = (random, row) => instant(random, stored + row).toISOString();
  return { ...keyed(dedupes, (row) => (row * 7_368_787) % stored, { ts }), files };
}

/** `share` scales the number of rows, so that all shapes are of about one size in bytes. */
export const SHAPES = {
  main: { columns: main },
  '50-columns': { columns: wide((column) => column), share: 0.15 },
  'long-text': { columns: [id, ['body', 'string', (random) => prose(random, 80)]], share: 0.1 },
  'line-breaks': {
    columns: [
      id,
      ['body', 'string', (random) => quoted(`${prose(random, 8)}\n${prose(random, 3, ',\n')}`)],
    ],
    share: 0.75,
  },
  'all-quoted': {
    columns: main.map(([field, type, cell]) => [
      field,
      type,
      (random, row) => String(cell(random, row)).replace(/^[^"].*/, quoted),
    ]),
  },
  'mostly-null': {
    columns: wide(([field, type, cell]) => [
      field,
      ['null', type],
      (random, row) => (random() < 0.9 ? '' : cell(random, row)),
    ]),
    share: 0.75,
  },
  '17-digits': {
    columns: changed({
      magnitude: (random) => 1 + (random() + random() / 2 ** 32) * 9,
      latitude: (random) => 1 + (random() + random() / 2 ** 32) * 89,
      longitude: (random) => -1 - (random() + random() / 2 ** 32) * 179,
    }),
  },
  offsets: { columns: changed({ ts: withOffset }) },
  spreadsheet: {
    columns: changed({
      ts: (random, row) => instant(random, row).toISOString().slice(0, 19).replace('T', ' '),
      status: (random) => (random() < 0.5 ? 'TRUE' : 'FALSE'),
      magnitude: (random) => (1 + random() * 999).toExponential(2).toUpperCase().replace('+', '+0'),
    }),
  },
  german: {
    columns: changed({
      magnitude: withComma(fixed(10, 3)),
      latitude: withComma(fixed(90, 6)),
      longitude: withComma(fixed(180, 6)),
      ts: (random, row) =>
        instant(random, row)
          .toISOString()
          .replace(/(\d+)-(\d+)-(\d+)T(.{8}).*/, '$3.$2.$1 $4'),
    }),
    delimiter: ';',
    options: { decimalSeparator: ',', dateOrder: 'day-first' },
  },
  'api-json': {
    columns: changed({ name: (random) => quoted(`"${prose(random, 3)}"`) }),
    share: 0.25,
    toJson: asFromApi,
  },
  'string-key': {
    columns: changed({ code: (random, row) => `${code(random)} ${row}` }),
    key: ['code'],
  },
  'composite-key': { columns: main, key: ['code', 'idx'] },
  nested: { columns: [...main.slice(0, 4), ['lines', LINES, lines]], share: 0.25, isNested: true },
  '5000-files': { columns: main, files: 5000 },
  ...Object.fromEntries(
    KEY_KINDS.flatMap((kind) => [
      [`repeats-${kind}`, keyed(kind, repeating)],
      [`distinct-${kind}`, keyed(kind, Number)],
    ]),
  ),
};

export const BASE = 'https://example.org/';

export function keyOf(shape) {
  return shape.key ?? ['idx'];
}

export function definitionOf(shape) {
  const fields = shape.columns.map(([field, type]) => ({ name: field, type }));
  const subject = `reading/${keyOf(shape)
    .map((field) => `{${field}}`)
    .join('/')}`;
  return {
    model: 'bench',
    entity: 'readings',
    schema: { type: 'record', name: 'reading', fields },
    rdf: { base: BASE, subject },
    ...shape.options,
    ...(shape.dedupes && {
      strategy: 'incremental-dedupe',
      uniqueKeys: keyOf(shape).map((field) => `$.${field}`),
      sortKeys: ['$.ts'],
    }),
  };
}

/** The name of a column's type, without null. */
export function typeName(type) {
  const [only] = [type].flat().filter((branch) => branch !== 'null');
  return only.logicalType ?? only.type ?? only;
}
