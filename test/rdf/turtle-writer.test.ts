import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AvroTableMapper, CsvReader, TurtleWriter } from '../../src/index.js';
import { trickyText } from '../support/arbitraries.js';
import { byN3, byOxigraph } from '../support/graphs.js';
import {
  BASE,
  bytesOf,
  decimal,
  errorOf,
  logical,
  runs,
  schemaOf,
  tableOf,
  value,
} from '../support/helpers.js';

const create = (table, mapping) => TurtleWriter.create(table, { base: BASE, ...mapping });
const list = (items) => ({ type: 'array', items });

/** The triples of some records, after checking that both parsers find them in both formats. */
function triples(table, mapping, records) {
  const [first, ...others] = ['turtle', 'ntriples'].flatMap((format) => {
    const writer = value(create(table, { ...mapping, format }));
    const text = value(writer.write(records));
    const lines = byN3(text, format);
    expect(value(writer.encode(records)).triples.at(-1) ?? 0).toBe(lines.length);
    return [lines, byOxigraph(text, format)];
  });
  for (const other of others) expect(other).toEqual(first);
  return first;
}

const objectsOf = (type, field, ...cells) =>
  triples(
    tableOf({ x: type }),
    { fields: { x: field } },
    cells.map((x) => ({ x })),
  )
    .filter((line) => !line.includes('<rdf:type>'))
    .map((line) => line.split(' ').slice(2).join(' '));

function subjectOf(template, record) {
  const table = tableOf({ a: ['null', 'string'], b: ['null', 'string'] });
  return triples(table, { subject: template }, [record])[0].split(' ')[0].slice(1, -1);
}

describe('rows', () => {
  test('by default a row has a type, a triple for each value, and its primary key as subject', () => {
    const table = tableOf(
      { id: 'int', 'a name': 'string', gap: ['null', 'int'] },
      { id: { primaryKey: true, colName: 'key' } },
    );
    expect(triples(table, {}, [{ id: 7, 'a name': 'x' }])).toEqual([
      '<thing/7> <rdf:type> <thing>',
      '<thing/7> <thing#key> "7"^^xsd:integer',
      '<thing/7> <thing#a%20name> "x"',
    ]);
  });

  test('rows without a key are different blank nodes', () => {
    expect(triples(tableOf({ a: ['null', 'int'] }), {}, [{}, {}])).toEqual([
      '_:0 <rdf:type> <thing>',
      '_:1 <rdf:type> <thing>',
    ]);
  });

  test('the class, predicates, languages and links can be set', () => {
    const table = tableOf({
      id: 'int',
      name: 'string',
      country: 'string',
      page: 'string',
      secret: 'string',
    });
    const mapping = {
      subject: 'urn:place:{id}',
      class: 's:Place',
      prefixes: { s: 'https://schema.org/' },
      fields: {
        id: { datatype: 'xsd:int' },
        name: { predicate: 's:name', language: 'pt-BR' },
        country: { predicate: 'in', iri: 'country/{country}' },
        page: { iri: true },
        secret: { omit: true },
      },
    };
    expect(
      triples(table, mapping, [
        { id: -1, name: 'São', country: 'BR', page: 'https://a.example/é', secret: 'x' },
      ]),
    ).toEqual([
      '<urn:place:-1> <rdf:type> <https://schema.org/Place>',
      '<urn:place:-1> <thing#id> "-1"^^xsd:int',
      '<urn:place:-1> <https://schema.org/name> "São"@pt-br',
      '<urn:place:-1> <in> <country/BR>',
      '<urn:place:-1> <thing#page> <https://a.example/é>',
    ]);
  });

  test.each([
    ['boolean', {}, [true], ['"true"^^xsd:boolean']],
    ['long', {}, [2n ** 63n - 1n], ['"9223372036854775807"^^xsd:integer']],
    [
      'double',
      {},
      [1.5, 3, 1e-7, -0, NaN, -Infinity],
      ['1.5e0', '3e0', '1e-7', '-0e0', 'NaN', '-INF'].map((text) => `"${text}"^^xsd:double`),
    ],
    [
      'double',
      { datatype: 'xsd:decimal' },
      [2.5e-7, 1e21],
      ['"0.00000025"^^xsd:decimal', '"1000000000000000000000"^^xsd:decimal'],
    ],
    ['float', {}, [0.1, 1e30], ['"0.1"^^xsd:float', '"1e30"^^xsd:float']],
    [decimal(10, 8), {}, [0.00000025], ['"0.00000025"^^xsd:decimal']],
    [decimal(3, 0), {}, [12], ['"12"^^xsd:decimal']],
    ['bytes', {}, [bytesOf('hello')], ['"aGVsbG8="^^xsd:base64Binary']],
    [{ type: 'fixed', name: 'f', size: 1 }, {}, ['0a'], ['"0A"^^xsd:hexBinary']],
    [logical('int', 'date'), {}, [17407], ['"2017-08-29"^^xsd:date']],
    [logical('long', 'time-micros'), {}, [1], ['"00:00:00.000001"^^xsd:time']],
    [
      logical('long', 'timestamp-millis'),
      {},
      ['2024-03-05T10:00+01:00'],
      ['"2024-03-05T09:00:00Z"^^xsd:dateTime'],
    ],
    [logical('long', 'local-timestamp-millis'), {}, [0], ['"1970-01-01T00:00:00"^^xsd:dateTime']],
    [
      ['long', 'string', list('int')],
      {},
      [5, '5', [5]],
      ['"5"^^xsd:integer', '"5"', '"[5]"^^rdf:JSON'],
    ],
    [list('string'), {}, [['b', 'a', 'b']], ['"[\\"b\\",\\"a\\",\\"b\\"]"^^rdf:JSON']],
    [
      list(['null', 'int']),
      { array: 'triples' },
      [[2, null, 1, 2], []],
      ['"2"^^xsd:integer', '"1"^^xsd:integer'],
    ],
    [list('string'), { iri: 'tag/{x}' }, [['a b']], ['<tag/a%20b>']],
    [{ type: 'map', values: 'int' }, {}, [{ k: 1 }], ['"{\\"k\\":1}"^^rdf:JSON']],
    ['string', {}, ['x'.repeat(5000)], [`"${'x'.repeat(5000)}"`]],
  ])('%j with %j', (type, field, cells, expected) => {
    expect(objectsOf(type, field, ...cells)).toEqual(expected);
  });

  test('an array of records becomes nodes named from their parent, at any depth', () => {
    const table = tableOf({
      id: 'int',
      lines: list(['null', schemaOf({ sku: 'string', parts: list('line') }, {}, 'line')]),
    });
    const record = { id: 1, lines: [null, { sku: 'a', parts: [{ sku: 'b', parts: [] }] }] };
    const fields = {
      id: { omit: true },
      lines: { class: 'Line' },
      'lines.sku': { predicate: 'sku' },
    };
    expect(triples(table, { subject: 'order/{id}', fields }, [record])).toEqual([
      '<order/1> <rdf:type> <thing>',
      '<order/1> <thing#lines> <order/1/lines/1>',
      '<order/1/lines/1> <rdf:type> <Line>',
      '<order/1/lines/1> <https://schema.org/position> "1"^^xsd:integer',
      '<order/1/lines/1> <sku> "a"',
      '<order/1/lines/1> <thing_lines#parts> <order/1/lines/1/parts/0>',
      '<order/1/lines/1/parts/0> <rdf:type> <Line>',
      '<order/1/lines/1/parts/0> <https://schema.org/position> "0"^^xsd:integer',
      '<order/1/lines/1/parts/0> <sku> "b"',
    ]);
    const blank = triples(table, { fields }, [record, record]).map((line) => line.split(' ')[0]);
    expect(new Set(blank).size).toBe(6);
  });

  test('no value or name gives invalid output or an extra triple', async () => {
    const names = fc.uniqueArray(
      trickyText.filter((name) => name.trim() !== ''),
      { minLength: 2, maxLength: 2, selector: (name) => name.toLowerCase().replaceAll('.', '_') },
    );
    const record = fc.tuple(trickyText, trickyText, fc.double());
    await fc.assert(
      fc.property(names, fc.array(record, { maxLength: 4 }), ([entity, name], rows) => {
        const fields = [
          { name: '$key', type: 'string' },
          { name, type: 'string' },
          { name: '$number', type: 'double' },
        ];
        const table = value(AvroTableMapper.map({ type: 'record', fields }));
        const mapping = {
          entity,
          subject: 'a/{$key}',
          fields: { $key: { iri: 'b/{$key}-{$number}' } },
        };
        const lines = triples(
          table,
          mapping,
          rows.map(([$key, text, $number]) => ({ $key, [name]: text, $number })),
        );
        expect(lines).toHaveLength(rows.length * 4);
        rows.forEach(([, text], row) =>
          expect(lines[row * 4 + 2].endsWith(`> ${JSON.stringify(text)}`)).toBe(true),
        );
      }),
      runs(500),
    );
  });

  test('a value that is meant to be an IRI is written only if both parsers take it', async () => {
    const writer = value(create(tableOf({ x: 'string' }), { fields: { x: { iri: true } } }));
    let written = 0;
    await fc.assert(
      fc.property(
        fc.constantFrom('', 'urn:', 'http://', 'http://a/', 'http://[::1]'),
        trickyText,
        (start, rest) => {
          const text = writer.write([{ x: start + rest }]);
          if (text.isErr())
            return void expect(text.error).toMatchObject({
              code: 'bad-row',
              location: { record: 1, column: 'x' },
            });
          written++;
          expect(byOxigraph(text.value)).toEqual([
            '_:0 <rdf:type> <thing>',
            `_:0 <thing#x> <${start}${rest}>`,
          ]);
          expect(byN3(text.value)).toEqual(byOxigraph(text.value));
        },
      ),
      runs(2000),
    );
    expect(written).toBeGreaterThan(200);
  });

  test('batches from a reader give the same text as objects', () => {
    const table = tableOf({ id: 'int', size: 'double' });
    const writer = value(create(table, { subject: 'n/{id}' }));
    const [batch] = value(CsvReader.create(table)).push(bytesOf('id,size\n1,1.50\n2,15e-1\n'));
    const { header, bytes } = value(writer.encodeBatch(value(batch)));
    expect(Buffer.concat([header, bytes]).toString()).toBe(
      value(
        writer.write([
          { id: 1, size: 1.5 },
          { id: 2, size: 1.5 },
        ]),
      ),
    );
    expect(
      errorOf(value(create(tableOf({ id: 'int' }))).encodeBatch(value(batch))).message,
    ).toMatch(/another table/);
  });
});

describe('templates', () => {
  test.each([
    ['k/{a}', { a: 'é b/(1)%' }, 'k/é%20b%2F%281%29%25'],
    ['k/{a}', { a: '' }, 'k/(empty)'],
    ['k/{a}', { a: '..' }, 'k/(..)'],
    ['k/{a}', { a: 'a.' }, 'k/a.'],
    ['k/{a}/{b}', { a: 'x-y', b: null }, 'k/x-y/(null)'],
    ['k/{a}-{b}', { a: 'x-y', b: 'z' }, 'k/x%2Dy-z'],
    ['k/{a}·{b}', { a: '·', b: 'é' }, 'k/%C2%B7·é'],
  ])('%s of %j is %s', (template, record, iri) => {
    expect(subjectOf(template, record)).toBe(iri);
  });

  test.each(['{a}/{b}', '{a}-{b}', '{a}2{b}', '{a}e{b}', '{a}.{b}', '{a}({b})', '{a}%20_{b}'])(
    '%s never gives two keys one subject',
    (template) => {
      const pieces = ['', '-', '/', '.', '2', 'e', '(', ')', ' ', '_', '%20', '(null)'];
      const values = [
        null,
        ...new Set(pieces.flatMap((first) => pieces.map((second) => first + second))),
      ];
      const records = values.flatMap((a) => values.map((b) => ({ a, b }))).slice(1);
      const writer = value(
        create(tableOf({ a: ['null', 'string'], b: ['null', 'string'] }), {
          subject: `k/${template}`,
        }),
      );
      expect(new Set(value(writer.write(records)).match(/^<[^>]+>/gm)).size).toBe(records.length);
    },
  );

  test('a key that is null in every part is a bad row', () => {
    const writer = value(create(tableOf({ a: ['null', 'int'] }), { subject: 'k/{a}' }));
    expect(errorOf(writer.write([{ a: 1 }, {}]))).toMatchObject({
      code: 'bad-row',
      location: { record: 2, column: 'a' },
    });
  });
});

describe('mappings', () => {
  const table = tableOf(
    { idx: 'int', name: 'string', tags: list('string') },
    { idx: { colName: '_idx' } },
  );

  test.each([
    [{ base: 'example.org/' }, /absolute IRI/],
    [{ base: 'https://example.org' }, /must end in/],
    [{ subjet: 'a/{idx}' }, /Did you mean "subject"/],
    [{ subject: 'a/{_idx}' }, /write \{idx\}/],
    [{ subject: 'a/{nme}' }, /Did you mean "name"/],
    [{ subject: 'a' }, /needs a field/],
    [{ subject: 'a b/{idx}' }, /valid IRIs/],
    [{ subject: 'http://host:{idx}/' }, /valid IRIs/],
    [{ subject: 'a/{idx}{name}' }, /separator/],
    [{ subject: 'a/{tags}' }, /cannot be part of an IRI/],
    [{ subject: '../a/{idx}' }, /without "\.\/"/],
    [{ class: 'a> <b' }, /not a valid IRI/],
    [{ class: 'foaf:Person' }, /Declare "foaf"/],
    [{ prefixes: { 'a b': BASE } }, /must be a prefix/],
    [{ fields: { nam: {} } }, /Did you mean "name"/],
    [{ fields: { name: { language: 'en" . ' } } }, /language tag/],
    [{ fields: { name: { language: 'en', iri: true } } }, /only one of/],
    [{ fields: { name: { datatype: 'rdf:langString' } } }, /Set language/],
  ])('%j is refused', (mapping, message) => {
    expect(errorOf(create(table, mapping))).toMatchObject({
      code: 'invalid-mapping',
      message: expect.stringMatching(message),
    });
  });

  test.each(['https://example.org/ns#', 'urn:example:'])('the base %s gives valid IRIs', (base) => {
    expect(
      triples(table, { base, subject: 'a/{idx}' }, [{ idx: 1, name: '', tags: [] }]),
    ).toHaveLength(4);
  });

  test('the ontology gives each property its domain and range', () => {
    const { iri, trig } = value(create(table, { fields: { name: { iri: 'n/{name}' } } })).ontology(
      'model',
    );
    expect(iri).toBe(`${BASE}thing#`);
    const lines = byOxigraph(trig, 'trig').map((line) => line.replace(/http:[^ ]*#/g, ''));
    expect(lines).toEqual(
      expect.arrayContaining([
        '<thing#> <rdf:type> <Ontology>',
        '<thing#> <label> "model"',
        '<thing> <rdf:type> <Class>',
        '<thing#_idx> <domain> <thing>',
        '<thing#_idx> <range> <xsd:integer>',
        '<thing#name> <rdf:type> <ObjectProperty>',
        '<thing#tags> <range> <rdf:JSON>',
      ]),
    );
  });
});
