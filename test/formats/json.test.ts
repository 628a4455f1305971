import { Readable } from 'node:stream';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { JsonPath } from '../../src/index.js';
import { bytesOf, cutAt, decimal, errorOf, runs, schemaOf, value } from '../support/helpers.js';
import {
  DEFINITION,
  items,
  memoryStore,
  pipelineOn,
  readAll,
  recordsIn,
} from '../support/pipelines.js';

const { schema } = DEFINITION;
const byteByByte = (text) =>
  Readable.from(Array.from(bytesOf(text), (byte) => Uint8Array.of(byte)));
const [A, B] = items(2).map((item) => JSON.stringify(item));

describe('records', () => {
  test.each([
    ['an array', `[${A}, ${B}]`],
    ['one document after another', `${A}\n${B}`],
    [
      'keys in any order and spelling',
      '[{"name" : "item\\u00200", "\\u0069d": 0.0}, {"x": [{"id": 9}], "id": "1", "name": "item 1"}]',
    ],
    ['arrays of values', '[[0, "item 0"], [1, "item 1"]]'],
    ['arrays under a header', '[["name", "id"], ["item 0", 0], ["item 1", 1]]'],
    ['a path', `{"meta": {"data": [1, "]"]}, "data": [${A}, ${B}], "next": null}`, '$.data[*]'],
    ['a path to the array', `{"@graph": [${A}, ${B}]}`, '$.@graph'],
    [
      'a path through arrays',
      `[{"rows": [${A}]}, {"rows": []}, {}, {"rows": [${B}]}]`,
      '$[*].rows[*]',
    ],
    ['the values of an object', `{"a": ${A}, "b": ${B}}`, '$.*'],
    ['a filter', `{"all": [${A}, {"id": 7}, ${B}]}`, '$.all[?(@.id < 2)]'],
    ['a descent', `{"a": {"row": ${A}}, "b": [{"row": ${B}}]}`, '$..row'],
    [
      'a path in each line',
      `{"page": [${A}]}\n{"page": null}\n{"page": [${B}]}\n`,
      '$.page[*]',
      'jsonl',
    ],
  ])('%s', async (_, text, records, format) => {
    expect(await recordsIn(text, { schema, records, format })).toEqual(items(2));
    expect(await recordsIn(byteByByte(text), { schema, records, format })).toEqual(items(2));
  });

  test('a path applies to each object of an iterable, such as the pages of an API', async () => {
    const pages = [{ data: items(2) }, { data: [] }, { data: items(1, 2) }];
    expect(await recordsIn(pages, { schema, records: '$.data[*]' })).toEqual(items(3));
    expect(errorOf(await readAll(pages, { schema, records: '$.date[*]' })).code).toBe('no-input');
  });

  test('a page may have null for its records, but may not lack them', async () => {
    for (const asSource of [
      (pages) => pages,
      (pages) => pages.map((page) => JSON.stringify(page)).join('\n'),
    ]) {
      const read = (...pages) => readAll(asSource(pages), { schema, records: '$.data' });
      expect(value(await read({ data: items(2) }, { data: null })).records).toEqual(items(2));
      expect(errorOf(await read({ error: 'rate' }, { data: items(2) })).message).toMatch(
        /error page/,
      );
      expect(errorOf(await read({ data: items(2) }, { error: 'rate' })).message).toMatch(
        /error page/,
      );
    }
    expect(
      errorOf(await readAll(`{"data":[${A}]}`, { schema, records: '$.data[*].typo' })).code,
    ).toBe('no-input');
  });

  test('JSON in another encoding is known by its first characters', async () => {
    expect(
      await recordsIn(Buffer.from(`\ufeff${A}\n${B}`, 'utf16le'), { encoding: 'utf-16le' }),
    ).toEqual(items(2));
  });

  test('an empty list has no rows, and a path that leads nowhere is an error', async () => {
    for (const records of ['$.data', '$.data[*]', '$.data[?(@.id)]', '$..data']) {
      expect(await recordsIn('{"data": []}', { schema, records })).toEqual([]);
      expect(errorOf(await readAll('{"items": []}', { schema, records }))).toMatchObject({
        code: 'no-input',
        message: expect.stringContaining(records),
      });
    }
  });

  test('streaming selects what the path selects in memory', async () => {
    const key = fc.constantFrom('a', 'b');
    const { node } = fc.letrec((tie) => ({
      node: fc.oneof(
        { maxDepth: 4 },
        fc.constant(0),
        fc.array(tie('node'), { maxLength: 3 }),
        fc.dictionary(key, tie('node')),
      ),
    }));
    const step = fc.constantFrom(
      '.a',
      '.b',
      '[*]',
      '[0]',
      '[1]',
      '[-1]',
      '..a',
      '[?(@.a)]',
      '[0:2]',
    );
    await fc.assert(
      fc.property(
        fc.dictionary(key, node),
        fc.array(step, { maxLength: 3 }),
        fc.array(fc.nat()),
        async (shape, steps, cuts) => {
          let id = 0;
          const text = JSON.stringify(shape, (_, member) =>
            member?.constructor === Object ? { ...member, only: [[id++]] } : member,
          ).replace(/\[\[(\d+)\]\]\}/g, '[{"id":$1}]}');
          const records = `$${steps.join('')}.only[*]`;
          const expected = value(JsonPath.parse(records)).select(JSON.parse(text));
          const outcome = await readAll(Readable.from(cutAt(bytesOf(text), cuts)), {
            schema: schemaOf({ id: 'int' }),
            records,
            format: 'json',
          });
          expect(
            outcome.isErr() && outcome.error.code === 'no-input' ? [] : value(outcome).records,
          ).toEqual(expected);
        },
      ),
      runs(400),
    );
  });

  test('big integers and decimals are exact', async () => {
    const exact = schemaOf({ id: 'long', price: decimal(30, 10) });
    const text = '{"id":9007199254740993,"price":12345678901234567890.0123456789}';
    for (const format of ['json', 'jsonl']) {
      expect(await recordsIn(text, { schema: exact, format })).toEqual([
        { id: 9007199254740993n, price: '12345678901234567890.0123456789' },
      ]);
    }
  });

  test('unknown keys are named, and records that share none with the schema are refused', async () => {
    expect(
      value(await readAll('{"id":1,"Name":"a","more":{}}', { schema })).skippedColumns,
    ).toEqual(['Name', 'more']);
    const pipeline = pipelineOn(await memoryStore(), {
      schema: schemaOf({ id: ['null', 'int'] }),
      rdf: { base: 'urn:a:' },
    });
    expect(errorOf(await pipeline.run(bytesOf('{"data":[{"id":1}]}'))).message).toMatch(
      /They have "data".*records option/,
    );
  });
});

describe('damage', () => {
  const wide = schemaOf({
    n: ['null', 'double'],
    b: ['null', 'boolean'],
    s: ['null', 'string'],
    o: ['null', schemaOf({ n: ['null', 'long'] }, {}, 'inner')],
    list: [
      'null',
      {
        type: 'array',
        items: [
          'null',
          schemaOf(
            {
              o: ['null', 'inner'],
              all: ['null', { type: 'array', items: 'double' }],
              s: ['null', 'string'],
            },
            {},
            'item',
          ),
        ],
      },
    ],
  });
  const rdf = { base: 'urn:a:', fields: { list: { array: 'json' } } };
  const record = fc.record(
    {
      n: fc.double({ noNaN: true, noDefaultInfinity: true }),
      b: fc.boolean(),
      s: fc.string({ unit: 'binary' }),
      o: fc.record({ n: fc.integer() }),
      list: fc.array(
        fc.option(
          fc.record(
            {
              s: fc.string(),
              o: fc.constantFrom(null, {}, { n: 1 }),
              all: fc.array(fc.constantFrom(1, 2.5, 1e-9), { maxLength: 2 }),
            },
            { requiredKeys: [] },
          ),
        ),
        { maxLength: 2 },
      ),
      other: fc.jsonValue({ maxDepth: 2 }),
    },
    { requiredKeys: [] },
  );

  test.each(['json', 'jsonl'])(
    'no %s that JSON.parse refuses is accepted, and the rest reads the same',
    async (format) => {
      let refused = 0;
      await fc.assert(
        fc.property(
          record,
          fc.nat(),
          fc.constantFrom('', ...'",:{}[]\\0-.eE T\t'),
          fc.nat(1),
          async (given, place, char, removed) => {
            const whole = JSON.stringify(given);
            const at = 1 + (place % (whole.length - 1));
            const text = (whole.slice(0, at) + char + whole.slice(at + removed)).toWellFormed();
            const outcome = await readAll(format === 'json' ? `[${text}]` : `${text}\n`, {
              schema: wide,
              rdf,
              format,
            });
            let parsed;
            try {
              parsed = JSON.parse(format === 'json' ? `[${text}]` : text);
            } catch {
              refused++;
              return void expect(errorOf(outcome).code).toMatch(/malformed-input|bad-row/);
            }
            // Such numbers are rounded by JSON.parse before they get here.
            if (/\d{16}|[eE][+-]?\d{3}|\d[eE]\d/.test(text)) return;
            expect(outcome.unwrapOr(undefined)?.sample).toEqual(
              (await readAll([parsed].flat(), { schema: wide, rdf })).unwrapOr(undefined)?.sample,
            );
          },
        ),
        runs(800),
      );
      expect(refused).toBeGreaterThan(200);
    },
  );

  test.each([`[${A},${B}]\n`, `[\n${A}\n]\n`, '{\n"id": 1\n}\n'])(
    '%j as JSON Lines names the format',
    async (text) => {
      const { message } = errorOf(await readAll(text, { schema, format: 'jsonl' }));
      expect(message).toMatch(/line 1.*set format to 'json'/);
    },
  );

  test('a document that is cut off anywhere is an error, even under quarantine', async () => {
    const text = `{"data": [${A}, ${B}], "total": 2}`;
    for (let length = 0; length < text.length; length++) {
      const outcome = await readAll(text.slice(0, length), {
        schema,
        records: '$.data[*]',
        format: 'json',
        onBadRow: 'quarantine',
      });
      expect(errorOf(outcome).code).toBe('malformed-input');
    }
    expect(
      errorOf(
        await readAll(`${A}\n${B.slice(0, -1)}`, {
          schema,
          format: 'jsonl',
          onBadRow: 'quarantine',
        }),
      ).message,
    ).toMatch(/line 2.*cut off/);
  });

  test.each([
    [
      'a bad value',
      `[\n${A},\n\n{"id": "x"}]`,
      'json',
      { code: 'bad-row', location: { line: 4, record: 2, column: 'id', value: 'x' } },
    ],
    ['a trailing comma', `[${A},]`, 'json', { message: expect.stringMatching(/expected a value/) }],
    ['a lost comma', `[\n${A}\n${B}]`, 'json', { code: 'malformed-input', location: { line: 3 } }],
    [
      'a bad line',
      `${A}\n\n{"id": 1,}\n${B}\n`,
      'jsonl',
      { code: 'bad-row', location: { line: 3 } },
    ],
    [
      'an object over two lines',
      `{"id": 1, "x": [\n]}\n`,
      'jsonl',
      { code: 'bad-row', location: { line: 1 } },
    ],
    [
      'deep nesting',
      `{"id": 1, "x": ${'['.repeat(300)}${']'.repeat(300)}}`,
      'json',
      { code: 'limit-exceeded' },
    ],
    [
      'Latin-1',
      Buffer.from(`[${A},\n{"id": 1, "name": "é"}]`, 'latin1'),
      'json',
      { code: 'invalid-encoding', location: { line: 2 } },
    ],
  ])('%s is refused with its place', async (_, text, format, expected) => {
    expect(errorOf(await readAll(text, { schema, format }))).toMatchObject(expected);
  });
});

test('a document far longer than the limit for a record is streamed', async () => {
  const chunk = bytesOf(`{"id":1,"name":"${'x'.repeat(1000)}"},`.repeat(1000));
  const document = [
    bytesOf('{"skipped":['),
    ...new Array(40).fill(chunk),
    bytesOf('0],"data":['),
    ...new Array(40).fill(chunk),
    bytesOf(`${A}]}`),
  ];
  const rdf = { ...DEFINITION.rdf, fields: { name: { omit: true } } };
  const store = await memoryStore();
  expect(
    value(await pipelineOn(store, { rdf, records: '$.data' }).run(Readable.from(document))).counts
      .read,
  ).toBe(40_001);
  expect(errorOf(await pipelineOn(store, { rdf }).run(Readable.from(document)))).toMatchObject({
    code: 'limit-exceeded',
    message: expect.stringContaining('records option'),
  });
});
