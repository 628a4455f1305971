import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CsvReader, recordsOf } from '../../src/index.js';
import { quoted, trickyText } from '../support/arbitraries.js';
import {
  bytesOf,
  cutAt,
  errorOf,
  logical,
  runs,
  schemaOf,
  tableOf,
  value,
} from '../support/helpers.js';

/** The records of a file that arrives in the given chunks, or its error. */
function readChunks(table, chunks, options) {
  const reader = value(CsvReader.create(table, options));
  const records = [];
  for (const chunk of [...chunks, undefined]) {
    for (const batch of chunk ? reader.push(chunk) : reader.finish()) {
      if (batch.isErr()) return batch.error;
      records.push(...recordsOf(batch.value));
    }
  }
  return records;
}

const byteByByte = (bytes) => Array.from(bytes, (byte) => Uint8Array.of(byte));

/** Reads a file whole, and checks that it gives the same a byte at a time. */
function read(table, file, options) {
  const bytes = typeof file === 'string' ? bytesOf(file) : file;
  const whole = CsvReader.parse(table, bytes, options);
  expect(readChunks(table, byteByByte(bytes), options)).toEqual(
    whole.isOk() ? whole.value : whole.error,
  );
  return whole;
}

describe('against csv-parse', () => {
  const table = tableOf({ a: 'string', b: 'string', c: 'string' });
  const LINE_ENDS = ['\r\n', '\n', '\r'];

  test('valid files give the same cells, however they are cut into chunks', async () => {
    const cell = fc
      .tuple(trickyText, fc.boolean())
      .map(([text, always]) => (always || /[",;\r\n]|^\s|\s$/.test(text) ? quoted(text) : text));
    const row = fc.tuple(
      fc.tuple(cell, cell, cell).filter((cells) => cells.join('') !== ''),
      fc.constantFrom(...LINE_ENDS),
    );
    await fc.assert(
      fc.property(
        fc.array(row),
        fc.constantFrom(',', ';'),
        fc.boolean(),
        fc.array(fc.nat()),
        (rows, delimiter, endsOpen, cuts) => {
          const whole = [[['a', 'b', 'c'], '\n'], ...rows]
            .map(([cells, end]) => cells.join(delimiter) + end)
            .join('');
          const text = endsOpen ? whole.replace(/\r?\n$|\r$/, '') : whole;
          expect(readChunks(table, cutAt(bytesOf(text), cuts))).toEqual(
            parse(text, { columns: true, delimiter, record_delimiter: LINE_ENDS }),
          );
        },
      ),
      runs(1500),
    );
  });

  test('any jumble that it accepts gives the same rows, and bad quoting is never accepted', async () => {
    const jumble = fc.string({
      unit: fc.constantFrom('"', '"', '""', ',', ',', '\n', '\r\n', 'x', 'é'),
      maxLength: 14,
    });
    const pair = tableOf({ a: 'string', b: 'string' });
    const hasText = (row) => row.a + row.b !== '';
    let accepted = 0;
    await fc.assert(
      fc.property(jumble, fc.array(fc.nat()), (body, cuts) => {
        const text = `a,b\n${body}`;
        const ours = readChunks(pair, cutAt(bytesOf(text), cuts));
        let theirs;
        try {
          theirs = parse(text, {
            columns: true,
            skip_empty_lines: true,
            record_delimiter: LINE_ENDS,
          });
        } catch ({ code }) {
          if (['CSV_QUOTE_NOT_CLOSED', 'CSV_INVALID_CLOSING_QUOTE'].includes(code))
            expect(ours.code).toMatch(/bad-row|malformed-input/);
          return;
        }
        // csv-parse skips a line of just "", which here is a row with too few cells.
        if (/^""\r?$/m.test(body)) return;
        accepted++;
        expect(ours.filter(hasText)).toEqual(theirs.filter(hasText));
      }),
      runs(5000),
    );
    expect(accepted).toBeGreaterThan(300);
  });
});

describe('files as people save them', () => {
  const table = tableOf({ id: 'int', name: ['null', 'string'], price: ['null', 'double'] });
  const expected = [
    { id: 1, name: '€ 5', price: 2.5 },
    { id: 2, name: null, price: null },
  ];

  test.each([
    ['clean', 'id,name,price\n1,€ 5,2.5\n2,,\n'],
    ['CRLF', 'id,price,name\r\n1,2.5,€ 5\r\n2,,\r\n'],
    ['mixed line ends', 'id,name,price\r1,€ 5,2.5\r\n2,,\n'],
    ['a byte-order mark', '\ufeff"id",name,price\n1,€ 5,2.5\n2,,'],
    ['semicolons', 'id;name;price\n1;€ 5;2.5\n2;;'],
    ['tabs', 'id\tname\tprice\n1\t€ 5\t2.5\n2\t\t'],
    ['pipes', 'id|name|price\n1|€ 5|2.5\n2||'],
    ['a sep= line', 'sep=~\nid~name~price\n1~€ 5~2.5\n2~~'],
    ['a separator that numbers contain', 'id.name.price\n1.€ 5."2.5"\n2..', { delimiter: '.' }],
    ['blank rows', '\n,,\nid,name,price\n\n1,€ 5,2.5\n , ,\n2,,\n,,\n\n'],
    ['a trailing separator', 'id,name,price,\n1,€ 5,2.5,\n2,,,'],
    ['padding', ' ID , "Name" ,PRICE\n 1 , € 5\t, "2.5" \n2, , '],
    ['all cells quoted', '"id","name","price"\n"1","€ 5","2.5"\n"2","",""'],
    ['other and unnamed columns', 'x,price,,id,name\n"a\nb",2.5,c,1,€ 5\n,,,2,'],
    ['title rows', 'Prices, by name,,\n"A 5" list\n\nid,name,price\n1,€ 5,2.5\n2,,'],
    ['counted title rows', 'id,name\nid,name,price\n1,€ 5,2.5\n2,,', { titleRows: 1 }],
    ['a units row', 'id,name,price\n#,text,EUR\n1,€ 5,2.5\n2,,', { unitRows: 1 }],
    ['decimal commas', 'id;name;price\n1;€ 5;2,5\n2;;', { decimalSeparator: ',' }],
    ['null markers', 'id,name,price\n1,€ 5,2.5\n2,NULL,-999', { nullValues: ['NULL', '-999'] }],
    ['no header', '1;€ 5;2.5\n2;;', { header: false }],
    [
      'UTF-16',
      Buffer.from('\ufeffid,name,price\n1,€ 5,2.5\n2,,', 'utf16le'),
      { encoding: 'utf-16le' },
    ],
    [
      'Windows-1252',
      Buffer.from('id,name,price\n1,\x80 5,2.5\n2,,', 'latin1'),
      { encoding: 'windows-1252' },
    ],
  ])('%s', (_, file, options) => {
    expect(value(read(table, file, options))).toEqual(expected);
  });

  test.each([
    [
      'a word for a number',
      'id,name,price\n1,"a\nb",1\nx,,',
      'bad-row',
      { line: 4, column: 'id', value: 'x' },
      /whole number/,
    ],
    [
      'no required value',
      'id,name,price\r\n\r\n,a,1',
      'bad-row',
      { line: 3, column: 'id' },
      /required/,
    ],
    ['a short row', 'id,name,price\n1,a', 'bad-row', { line: 2 }, /2 of the 3 cells/],
    [
      'a long row',
      'id,name,price\n1,a,1,5',
      'bad-row',
      { line: 2, value: '5' },
      /more than the 3 cells/,
    ],
    [
      'an open quote',
      'id,name,price\n1,a,1\n2,"b,1\n3,c,1',
      'malformed-input',
      { line: 3 },
      /never closed/,
    ],
    [
      'text after a quote',
      'id,name,price\n1,"a"b,1',
      'bad-row',
      { line: 2, column: 'name' },
      /closing quote/,
    ],
    ['a units row', 'id,name,price\nno.,text,EUR', 'bad-row', { line: 2 }, /csv.unitRows/],
    ['an error cell', 'id,name,price\n1,a,1\n1,a,#N/A', 'bad-row', { line: 3 }, /csv.nullValues/],
    ['decimal commas', 'id;name;price\n1;a;2,5', 'bad-row', { line: 2 }, /decimalSeparator/],
    ['no required column', 'name,price\na,1', 'bad-header', { line: 1 }, /lacks "id"/],
    ['a repeated column', 'id,name,Name\n1,a,b', 'bad-header', { line: 1 }, /"Name" twice/],
    [
      'rows above a line that looks like the header',
      '1,a,2\nid,name,price\n',
      'bad-header',
      { line: 1 },
      /csv.titleRows/,
    ],
    ['no header', '1,a,2\n', 'bad-header', { line: 1 }, /csv.header/],
    [
      'Latin-1',
      Buffer.from('id,name,price\n1,"a\n",1\n2,é,1', 'latin1'),
      'invalid-encoding',
      { line: 4 },
      /encoding option/,
    ],
    [
      'UTF-16',
      Buffer.from('\ufeffid,name,price\n1,a,1', 'utf16le'),
      'invalid-encoding',
      {},
      /encoding option/,
    ],
  ])('%s is refused by its cause and place', (_, file, code, location, message) => {
    expect(errorOf(read(table, file))).toMatchObject({
      code,
      location,
      message: expect.stringMatching(message),
    });
  });

  test.each(['', '\n\n', 'id,name,price'])('%j has no rows', (file) => {
    expect(value(read(table, file))).toEqual([]);
  });
});

describe('typing', () => {
  test('a later row that names more columns does not displace a valid header', () => {
    const table = tableOf({ name: 'string', type: ['null', 'string'] });
    expect(value(read(table, 'name,kind\nAda,x\nname,type\n')).map(({ name }) => name)).toEqual([
      'Ada',
      'name',
    ]);
  });

  test('without a header, two separators that both fit are not chosen between', () => {
    expect(
      errorOf(read(tableOf({ city: 'string', size: 'double' }), 'Oslo;1,5\n', { header: false }))
        .message,
    ).toMatch(/csv.delimiter/);
  });

  test('text stays text, and an empty cell is null unless it is a required string', () => {
    const table = tableOf({ a: 'string', b: ['null', 'string'] });
    expect(value(read(table, 'a,b\nNA,null\n,-\n02,\n" x ",5" pipe'))).toEqual([
      { a: 'NA', b: 'null' },
      { a: '', b: '-' },
      { a: '02', b: null },
      { a: ' x ', b: '5" pipe' },
    ]);
  });

  test('maxLength counts characters, not bytes or doubled quotes', () => {
    const table = tableOf({ a: { type: 'string', maxLength: 2 } });
    expect(value(read(table, 'a\n😀€\n""""""'))).toEqual([{ a: '😀€' }, { a: '""' }]);
    expect(errorOf(read(table, 'a\nabc')).message).toMatch(/line 2.*maxLength is 2/);
  });

  test('a header may use the field, the column name or an alias', () => {
    const table = tableOf(
      { idx: 'int', at: schemaOf({ x: 'int', y: 'int' }, {}, 'p'), size: 'int' },
      { idx: { colName: 'n' }, size: { aliases: ['extent'] } },
    );
    const expected = [{ idx: 1, at: { x: 2, y: 3 }, size: 4 }];
    expect(value(read(table, 'idx,at.x,at_y,size\n1,2,3,4'))).toEqual(expected);
    expect(value(read(table, 'N,At X,AT.Y,Extent\n1,2,3,4'))).toEqual(expected);
  });

  test('an absent column is null or its default, and unknown ones are named', () => {
    const table = tableOf(
      { id: 'int', note: ['null', 'string'], day: logical('int', 'date') },
      { day: { default: 1 } },
    );
    const reader = value(CsvReader.create(table));
    const batches = Array.from(
      reader.push(bytesOf(`id,,extra\n${'7,a,b\n'.repeat(40)}`)),
      (batch) => recordsOf(value(batch)),
    );
    expect(
      [
        ...batches.flat(),
        ...Array.from(reader.finish(), (batch) => recordsOf(value(batch))).flat(),
      ][0],
    ).toEqual({ id: 7, note: null, day: '1970-01-02' });
    expect(reader.skippedColumns).toEqual(['(column 2)', 'extra']);
  });

  test('an optional record is null if all its cells are empty, and must otherwise be complete', () => {
    const table = tableOf({
      id: 'int',
      at: ['null', schemaOf({ name: 'string', x: 'int' }, {}, 'p')],
    });
    expect(value(read(table, 'id,at_name,at_x\n1,,\n2,,5'))).toEqual([
      { id: 1, at: null },
      { id: 2, at: { name: '', x: 5 } },
    ]);
    expect(errorOf(read(table, 'id,at_name,at_x\n1,a,')).location).toEqual({
      line: 2,
      column: 'at_x',
    });
  });

  test('a mixed union keeps codes as text', () => {
    const table = tableOf({ a: ['boolean', 'double', 'string'] });
    expect(
      value(read(table, 'a\ntrue\n1\n1.50\n007\nno\n+44 123 456\n12345678901234567890')).map(
        ({ a }) => a,
      ),
    ).toEqual([true, 1, 1.5, '007', 'no', '+44 123 456', '12345678901234567890']);
  });
});

describe('size', () => {
  const table = tableOf({ id: 'int', text: 'string' });
  const inChunks = (text) => text.match(/[^]{1,60000}/g).map(bytesOf);

  test('a long record is read from small chunks', () => {
    const text = 'line\n'.repeat(1_000_000);
    expect(readChunks(table, inChunks(`id,text\n1,"${text}"\n2,b`))).toEqual([
      { id: 1, text },
      { id: 2, text: 'b' },
    ]);
  });

  test('a record past the limit is refused before the file ends', () => {
    const error = readChunks(table, inChunks(`id,text\n1,"${'x'.repeat(34_000_000)}`));
    expect(error).toMatchObject({ code: 'limit-exceeded', location: { line: 2 } });
  });
});
