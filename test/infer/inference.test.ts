import { Readable } from 'node:stream';
import avro from 'avsc';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import { quoted, trickyText } from '../support/arbitraries.js';
import { avroFile } from '../support/avro.js';
import { graphOf } from '../support/graphs.js';
import {
  BASE,
  bytesOf,
  decimal,
  errorOf,
  logical,
  runs,
  schemaOf,
  tempDir,
  tempFile,
  value,
} from '../support/helpers.js';
import {
  APPEND,
  DEFINITION,
  memoryStore,
  pipelineOn,
  readAll,
  recordsIn,
} from '../support/pipelines.js';

const INFERRED = { schema: undefined };
const columnsOf = ({ table }) => table.columns.map(({ name, sqlType }) => `${name} ${sqlType}`);
const objectsOf = async (store, report, column) =>
  (await graphOf(store, report))
    .filter((line) => line.includes(`#${column}> `))
    .map((line) => line.split('> ').at(-1));

describe('CSV cells', () => {
  test.each([
    ['1 -2 12.0 1.2E+03', 'BIGINT', [1, -2, 12, 1200]],
    ['1 2.50 1e5 NaN', 'DOUBLE', [1, 2.5, 100000, NaN]],
    ['0.10000000000000001 43.930599212646484', 'DOUBLE', [0.1, 43.930599212646484]],
    ['(1.5) 2.5- 1,234.5', 'DOUBLE', [-1.5, -2.5, 1234.5]],
    ['9007199254740993 1', 'BIGINT', [9007199254740993n, 1]],
    ['9007199254740993 0.5', 'DECIMAL(38,1)', ['9007199254740993.0', '0.5']],
    ['90071992547409.93 1', 'DECIMAL(38,2)', ['90071992547409.93', '1.00']],
    ['TRUE false 1', 'BOOLEAN', [true, false, true]],
    ['2024-03-05 2024/03/06 23.03.2024', 'DATE', ['2024-03-05', '2024-03-06', '2024-03-23']],
    [
      '2024-03-05T10:00+01:00 2024-03-06',
      'TIMESTAMP',
      ['2024-03-05T09:00:00Z', '2024-03-06T00:00:00Z'],
    ],
    ['09:30:00 23:59:59.5', 'TIME', ['09:30:00', '23:59:59.5']],
    ...[
      '10001 02134',
      '5 NA',
      '123 1e5 77',
      '1 12345678901234567890',
      '+4930123456 5',
      'yes no',
      '192.168.100.200 172.116.254.100',
      '1e400 1.5',
      '3:1 2:0',
      '1.2.3 2024.1.2',
      'nan inf',
      'true 2',
      'x #N/A',
      '5 (5)',
    ].map((cells) => [cells, 'VARCHAR(*)', cells.split(' ')]),
  ])('%s are %s', async (cells, sqlType, values) => {
    const outcome = value(
      await readAll(
        `id;x\n${cells
          .split(' ')
          .map((cell) => `a;${cell}\n`)
          .join('')}`,
        { csv: { unitRows: 0 } },
      ),
    );
    expect([columnsOf(outcome)[1], outcome.records.map(({ x }) => x)]).toEqual([
      `x ${sqlType}`,
      values,
    ]);
  });

  test('a column keeps its text, unless all of it is of one other type', async () => {
    const cell = fc.oneof(
      trickyText.filter(Boolean),
      fc.string({ unit: fc.constantFrom(...'0019.e-+'), minLength: 1, maxLength: 22 }),
    );
    await fc.assert(
      fc.property(fc.array(cell, { minLength: 1, maxLength: 3 }), async (cells) => {
        const outcome = await readAll(`x\n${cells.map(quoted).join('\n')}`, {
          csv: { header: true, unitRows: 0, delimiter: ',' },
          decimalSeparator: '.',
          dateOrder: 'day-first',
        });
        const { records, table } = value(outcome);
        if (table.columns[0].type.kind === 'string')
          return void expect(records.map(({ x }) => x)).toEqual(cells);
        fc.pre(table.columns[0].type.kind !== 'date');
        expect(cells.filter((text) => /^[+-]?0\d/.test(text))).toEqual([]);
        records.forEach(({ x }, row) =>
          expect(Number(x) + 0).toBe(
            Number(cells[row].replace(/[,' \u00a0]/g, '').replace(/^\((.*)\)$|^(.*)-$/, '-$1$2')) +
              0,
          ),
        );
      }),
      runs(600),
    );
  });
});

describe('files as people save them, with no schema', () => {
  const clean = 'id,price,day\n1,2.5,2024-03-05\n2,,2024-11-23\n3,7.25,2024-01-02\n';

  test.each([
    ['semicolons and CRLF', clean.replaceAll(',', ';').replaceAll('\n', '\r\n')],
    ['tabs and a byte-order mark', `\ufeff${clean.replaceAll(',', '\t')}`],
    ['a sep= line', `sep=|\n${clean.replaceAll(',', '|')}`],
    ['blank rows and a trailing separator', `\n,,,\n${clean.replaceAll('\n', ',\n\n')},,,\n`],
    ['an unnamed, empty column', clean.replace(/^(\w+),/gm, '$1,,')],
    ['a title', `Prices\n\n${clean}`, { csv: { titleRows: 1 } }],
    ['decimal commas', clean.replaceAll(',', ';').replaceAll('.', ','), { decimalSeparator: ',' }],
  ])('%s', async (_, text, options) => {
    expect(await recordsIn(text, options)).toEqual(await recordsIn(clean));
  });

  test.each([
    ['a title', `Prices\n${clean.replaceAll(',', ';')}`, /line 1.*csv.titleRows/],
    ['a padded title', `Prices,,\n${clean}`, /line 1.*csv.titleRows/],
    ['a units row', clean.replace('\n', '\n,EUR,\n'), /"EUR".*csv.unitRows/],
    ['no header', clean.replace(/.*\n/, ''), /line 1.*csv.header/],
    [
      'decimal commas',
      clean.replaceAll(',', ';').replaceAll('.', ','),
      /line 2.*"2,5".*decimalSeparator/,
    ],
    ['a date of two readings', clean.replace('2024-01-02', '01/02/2024'), /line 4.*dateOrder/],
    ['an error cell', clean.replace('7.25', '#DIV/0!'), /line 4.*csv.nullValues/],
    ['points that may separate thousands', 'a;b\nx;1.500\ny;999\n', /decimalSeparator/],
    ['a row of totals', `${clean}Total,9.75,`, /line 5.*"Total"/],
    ['another encoding', Buffer.from(`${clean}é,,`, 'latin1'), /line 5.*encoding option/],
    [
      'two possible separators',
      'Oslo;1,5\nRome;2,25\n',
      /csv.delimiter/,
      { csv: { header: false } },
    ],
  ])('%s gets a message with the option', async (_, text, message, options) => {
    expect(errorOf(await readAll(text, options)).message).toMatch(message);
  });

  test.each(['02134', 'NA'])('%s in the first row is no unit', async (code) => {
    expect((await recordsIn(`zip\n${code}\n10001\n94105\n`))[0]).toEqual({ zip: code });
  });

  test('any header gives usable names, and stays as the label', async () => {
    const header = [
      'Order ID',
      'order id',
      'Order ID',
      'Café €',
      '名前',
      '2024',
      '',
      '%',
      'Order_ID',
    ];
    const text = `${header.join(',')}\n${header.map((_, index) => `v${index}`).join(',')}\n`;
    const { schema, table, records, sample } = value(
      await readAll(text, {
        rdf: { base: BASE, subject: 'o/{名前}', fields: { 'Café €': { language: 'fr' } } },
      }),
    );
    expect(table.columns.map(({ name }) => name)).toEqual([
      'Order_ID_2',
      'order_id_3',
      'Order_ID_4',
      'Café',
      '名前',
      '_2024',
      'column_7',
      'field_8',
      'Order_ID',
    ]);
    expect(table.columns.map(({ label }) => label)).toEqual(header.with(6, '(column 7)'));
    expect(Object.values(records[0])).toEqual(header.map((_, index) => `v${index}`));
    expect(sample).toMatch(/s:v4 .*"v3"@fr/);
    expect(avro.Type.forSchema(schema).isValid(records[0])).toBe(true);
  });
});

describe('JSON and objects', () => {
  test('a key with a lone surrogate keeps its values', async () => {
    expect(await recordsIn('{"\\ud83d":1,"a":[{"\\ud83d":2,"\\ud83e":3}]}')).toEqual([
      { field_1: 1, a: [{ field_1: 2, field_2: 3 }] },
    ]);
  });

  test('types follow the values, and strings never become numbers', async () => {
    const text =
      '{"@id":"1","n":1,"big":12345678901234567890,"at":"2024-03-05T09:00:00Z","pos_x":1,"pos":{"x":1.5},"mixed":1,"tags":[]}\n{"mixed":"a","late":true}';
    expect(columnsOf(value(await readAll(text)))).toEqual([
      'id VARCHAR(*)',
      'n BIGINT',
      'big DECIMAL(38,0)',
      'at TIMESTAMP',
      'pos_x BIGINT',
      'pos_x_2 DOUBLE',
      'mixed VARCHAR(*)',
      'tags VARCHAR(*)',
      'late BOOLEAN',
    ]);
    expect(await recordsIn([{ big: 2n ** 60n, at: new Date(0), bytes: Uint8Array.of(1) }])).toEqual(
      [{ big: 2n ** 60n, at: '1970-01-01T00:00:00Z', bytes: Uint8Array.of(1) }],
    );
  });

  test('a URL is text, and a value with no keys to read is a bad row', async () => {
    expect(await recordsIn([{ a: new URL(BASE) }, { a: NaN }, { a: 2n ** 62n + 1n }])).toEqual([
      { a: BASE },
      { a: NaN },
      { a: '4611686018427387905' },
    ]);
    expect(errorOf(await readAll([{ a: new Set([1]) }])).message).toMatch(/"a Set"/);
  });

  test('an object with very many keys is a map', async () => {
    const byId = Object.fromEntries(Array.from({ length: 600 }, (_, id) => [`k${id}`, id]));
    expect(await recordsIn([{ byId }])).toEqual([{ byId }]);
  });

  test('any records get a standard Avro schema that holds every value, and pinning it changes nothing', async () => {
    const scalar = fc.oneof(
      fc.integer(),
      fc.double({ min: -1e9, max: 1e9, noNaN: true }).filter(Boolean),
      fc.boolean(),
      fc.constantFrom('a', '5', '', null),
    );
    const key = fc.constantFrom('a', 'A', 'b', 'a_b', 'a b', '', '__proto__', 'é', '1');
    const { node } = fc.letrec((tie) => ({
      node: fc.oneof(
        { maxDepth: 3 },
        scalar,
        fc.array(tie('node'), { maxLength: 3 }),
        fc.dictionary(key, tie('node'), { maxKeys: 3 }),
      ),
    }));
    const leaves = (given) =>
      (typeof given === 'object'
        ? Object.values(given ?? {}).flatMap(leaves)
        : [JSON.stringify(given)]
      ).sort();
    await fc.assert(
      fc.property(
        fc.array(fc.dictionary(key, node, { maxKeys: 4 }), { maxLength: 4 }),
        async (given) => {
          const text = JSON.stringify([{ id: 0 }, ...given]);
          const { schema, records, sample } = value(await readAll(text));
          expect(records.slice(1).map(leaves)).toEqual(given.map(leaves));
          expect(avro.Type.forSchema(schema).name).toBe('items');
          expect(value(await readAll(text, { schema }))).toMatchObject({
            sample,
            skippedColumns: [],
          });
        },
      ),
      runs(400),
    );
  });
});

describe('a value past the sample', () => {
  const rows = (last) =>
    `id,x\n${Array.from({ length: 30_000 }, (_, id) => `${id},${id % 7}\n`).join('')}30000,${last}\n`;

  test.each([
    ['2.5', '"6e0"^^xsd:double', '"2.5e0"^^xsd:double'],
    ['word', '"6"', '"word"'],
    ['02134', '"6"', '"02134"'],
  ])('%s widens the column of a file, on workers', async (last, ...expected) => {
    const store = value(await openStore(tempDir(), { threads: 2, splitBytes: 100_000 }));
    const report = value(
      await pipelineOn(store, INFERRED).run(readFiles(tempFile('a.csv', rows(last)))),
    );
    expect(report).toMatchObject({ workers: 2, counts: { read: 30_001 } });
    expect([...new Set(await objectsOf(store, report, 'x'))]).toEqual(
      expect.arrayContaining(expected),
    );
    expect(value(await store.ports.files.list(`${report.directory}/rdf.ttl.gz`))).toHaveLength(
      report.files.length,
    );
  });

  test('a late key, a late type and a late column are all kept', async () => {
    const early = Array.from({ length: 2000 }, (_, id) => ({ id, x: 1, lines: [{ a: 1 }] }));
    for (const late of [{ x: '1' }, { y: 1 }, { lines: [{ b: 1 }] }, { x: [1] }]) {
      const text = [...early, late].map((record) => `${JSON.stringify(record)}\n`).join('');
      expect((await recordsIn(text, { format: 'jsonl' })).at(-1)).toMatchObject(late);
      expect((await recordsIn([...early, late])).at(-1)).toMatchObject(late);
    }
    const directory = tempDir();
    tempFile('a.csv', rows(1), directory);
    tempFile('b.csv', 'X,ID,extra\n1,2,a\n', directory);
    expect((await recordsIn(readFiles(`${directory}/*.csv`))).at(-1)).toEqual({
      id: 2,
      x: 1,
      extra: 'a',
    });
  });

  test('what the first rows leave in doubt, later ones may settle', async () => {
    expect((await recordsIn(rows('word').replace('\n9,2', '\n9,#N/A')))[9].x).toBe('#N/A');
    expect((await recordsIn([...new Array(1100).fill({}), { a: 1 }])).at(-1)).toEqual({ a: 1 });
  });

  test('in a stream it is an error that says so, and never a changed value', async () => {
    const error = errorOf(await readAll(Readable.from([bytesOf(rows('02134'))])));
    expect(error).toMatchObject({
      code: 'outgrown-schema',
      location: { line: 30_002, column: 'x' },
    });
  });

  test('a producer may reuse its object', async () => {
    function* reusing() {
      const record = { at: { id: 0 } };
      for (; record.at.id < 3; record.at.id++) yield record;
    }
    expect((await recordsIn(reusing())).map(({ at }) => at.id)).toEqual([0, 1, 2]);
  });

  test('inferSchema reads it all, and writes nothing', async () => {
    const store = await memoryStore();
    const schema = value(
      await pipelineOn(store, INFERRED).inferSchema(Readable.from([bytesOf(rows('0.5'))])),
    );
    expect(schema.fields.map(({ type }) => type)).toEqual([
      ['null', 'long'],
      ['null', 'double'],
    ]);
    expect(value(await store.listDataSets())).toEqual([]);
  });
});

describe('later runs', () => {
  async function after(strategy, ...sources) {
    const store = await memoryStore();
    const pipeline = pipelineOn(store, { ...INFERRED, ...strategy });
    const run = (source, options) =>
      pipeline.run(typeof source === 'string' ? bytesOf(source) : source, options);
    for (const source of sources) value(await run(source));
    return {
      run,
      objects: async (column) => objectsOf(store, value(await store.snapshot(DEFINITION)), column),
    };
  }

  test('are read by the stored types, and may add or first fill a column', async () => {
    const { objects } = await after(
      APPEND,
      'id,zip,note\n1,02134,\n',
      'Zip,ID,note,size\n10001,2,5,3\n',
      [{ id: 3, zip: '1', note: 6, size: 4 }],
    );
    expect(await objects('zip')).toEqual(['"02134"', '"10001"', '"1"']);
    expect(await objects('size')).toEqual(['"3"^^xsd:integer', '"4"^^xsd:integer']);
  });

  test.each([['id\n2\n'], [[{ id: 2 }]]])(
    'keep a column that is gone from %j, once that is allowed',
    async (source) => {
      const { run } = await after({}, 'id,name\n1,a\n');
      expect(errorOf(await run(source)).code).toBe('missing-columns');
      expect(
        value(await run(source, { allowMissingColumns: true })).schema.fields.map(
          ({ name }) => name,
        ),
      ).toEqual(['id', 'name']);
      value(await run(source));
    },
  );

  test('an append may leave a key out, but not rename it', async () => {
    const { run } = await after(APPEND, [{ id: 1, name: 'a' }]);
    expect(errorOf(await run([{ id: 3, title: 'a' }])).message).toMatch(/lacks "name".*"title"/);
    expect(value(await run([{ id: 2 }])).counts.inserted).toBe(1);
  });

  test('widen a column in a full refresh, but not where old rows keep the old type', async () => {
    expect(
      await (await after({}, 'id,x\n1,1\n', 'id,x\n1,1.5\n', 'id,x\n1,2\n')).objects('x'),
    ).toEqual(['"2e0"^^xsd:double']);
    const { run } = await after(APPEND, 'id,x\n1,1\n');
    expect(errorOf(await run('id,x\n2,1.5\n'))).toMatchObject({
      code: 'schema-changed',
      message: expect.stringMatching(/"x".*#integer.*#double/),
    });
  });

  test('may fill an array that was always empty', async () => {
    const { objects } = await after(
      APPEND,
      [{ id: 1, lines: [] }],
      [{ id: 2, lines: [{ size: 1 }] }],
    );
    expect(await objects('lines')).toEqual(['<item/2/lines/0>']);
  });

  test("keep an Avro file's floats and decimals, and widen to its finer types", async () => {
    const time = (unit) => logical('long', `timestamp-${unit}`);
    const first = avroFile(schemaOf({ id: 'int', a: 'float', at: time('millis') }), [
      { id: 1, a: 0.5, at: 0 },
    ]);
    const types = { id: 'int', a: 'double', at: time('micros'), b: 'float', c: decimal(9, 2) };
    const { objects } = await after(
      {},
      first,
      avroFile(schemaOf(types), [
        { id: 1, a: 0.123456789012, at: 1, b: 0.1, c: Buffer.from([0xff, 0x6a]) },
      ]),
    );
    expect((await Promise.all(['a', 'at', 'b', 'c'].map(objects))).flat()).toEqual([
      '"0.123456789012e0"^^xsd:double',
      '"1970-01-01T00:00:00.000001Z"^^xsd:dateTime',
      '"0.1"^^xsd:float',
      '"-1.50"^^xsd:decimal',
    ]);
  });

  test('widen a float for an object whose number it would round', async () => {
    const first = avroFile(schemaOf({ id: 'int', a: 'float' }), [{ id: 1, a: 0.5 }]);
    const { objects } = await after({}, first, [{ id: 1, a: 0.123456789012 }]);
    expect(await objects('a')).toEqual(['"0.123456789012e0"^^xsd:double']);
  });

  test('refuse a change of structure, until a rebuild', async () => {
    const { run } = await after({}, [{ id: 1, at: 'Oslo' }]);
    expect(errorOf(await run([{ id: 1, at: { x: 1 } }]))).toMatchObject({
      code: 'schema-changed',
      message: expect.stringMatching(/"at" was a scalar, and is now an object/),
    });
    value(await run([{ id: 1, at: { x: 1 } }], { rebuild: true }));
  });

  test("start from an Avro file's own schema, which a later file may widen", async () => {
    const first = avroFile(
      schemaOf({ id: 'int', kind: { type: 'enum', name: 'k', symbols: ['A'] } }),
      [{ id: 1, kind: 'A' }],
    );
    const second = avroFile(
      schemaOf({ id: 'long', kind: { type: 'enum', name: 'k', symbols: ['B'] }, more: 'string' }),
      [{ id: 2 ** 40, kind: 'B', more: 'x' }],
    );
    const { objects } = await after(APPEND, first, second);
    expect([await objects('kind'), await objects('more')]).toEqual([['"B"', '"A"'], ['"x"']]);
  });
});
