import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { AvroTableMapper } from '../../src/index.js';
import { trickyText } from '../support/arbitraries.js';
import { decimal, errorOf, logical, runs, schemaOf, tableOf, value } from '../support/helpers.js';

const ddl = ({ columns }) =>
  columns.map(({ name, sqlType, nullable }) => `${name} ${sqlType}${nullable ? ' NULL' : ''}`);
const record = (name, types) => schemaOf(types, {}, name);

describe('types', () => {
  test.each([
    ['boolean', 'BOOLEAN'],
    ['int', 'INTEGER'],
    ['long', 'BIGINT'],
    ['float', 'FLOAT'],
    ['double', 'DOUBLE'],
    ['string', 'VARCHAR(*)'],
    ['bytes', 'VARCHAR(*)'],
    ['null', 'VARCHAR(*) NULL'],
    [{ type: 'fixed', name: 'f', size: 5 }, 'VARCHAR(10)'],
    [decimal(9, 2), 'DECIMAL(9,2)'],
    [logical('fixed', 'decimal', { name: 'f', size: 8, precision: 12 }), 'DECIMAL(12,0)'],
    [logical('int', 'date'), 'DATE'],
    [logical('int', 'time-millis'), 'TIME'],
    [logical('long', 'time-micros'), 'TIME'],
    [logical('long', 'timestamp-millis'), 'TIMESTAMP'],
    [logical('long', 'timestamp-micros'), 'TIMESTAMP'],
    [logical('long', 'local-timestamp-micros'), 'TIMESTAMP'],
    [logical('string', 'uuid'), 'VARCHAR(36)'],
    [logical('long', 'made-up'), 'BIGINT'],
    [{ type: 'enum', name: 'e', symbols: ['A'] }, 'VARCHAR(*)'],
    [{ type: 'array', items: record('r', { a: 'int' }) }, 'VARCHAR(*)'],
    [{ type: 'map', values: 'int' }, 'VARCHAR(*)'],
    [['null', 'int'], 'INTEGER NULL'],
    [['string', 'null'], 'VARCHAR(*) NULL'],
    [['null', 'int', 'long'], 'BIGINT NULL'],
    [['int', 'string'], 'VARCHAR(*)'],
  ])('%j is %s', (type, sql) => {
    expect(ddl(tableOf({ x: type }))).toEqual([`x ${sql}`]);
  });

  test('attributes count on the field as well as on the type', () => {
    const table = tableOf(
      {
        a: 'int',
        b: 'int',
        c: 'int',
        d: ['null', 'string'],
        e: ['null', 'long'],
        f: 'bytes',
        g: 'record',
        h: 'array',
        i: 'fixed',
      },
      {
        a: { size: 8, colName: 'tiny', primaryKey: true },
        b: { size: 16 },
        c: { size: 64 },
        d: { maxLength: 7 },
        e: { logicalType: 'timestamp-millis' },
        f: { logicalType: 'decimal', precision: 5, scale: 1 },
        g: {
          fields: [{ name: 'inner', type: 'record', fields: [{ name: 'leaf', type: 'float' }] }],
        },
        h: { items: 'int' },
        i: { size: 2 },
      },
    );
    expect(ddl(table)).toEqual([
      'tiny TINYINT',
      'b SMALLINT',
      'c BIGINT',
      'd VARCHAR(7) NULL',
      'e TIMESTAMP NULL',
      'f DECIMAL(5,1)',
      'g_inner_leaf FLOAT',
      'h VARCHAR(*)',
      'i VARCHAR(4)',
    ]);
    expect(
      table.columns.filter((column) => column.primaryKey).map((column) => column.field),
    ).toEqual(['a']);
  });

  test('tableName names the table, and varLimit replaces the star', () => {
    const schema = {
      ...schemaOf({ a: 'string', b: { type: 'string', maxLength: 9 } }),
      tableName: 'things',
    };
    const table = value(AvroTableMapper.map(JSON.stringify(schema), { varLimit: 3 }));
    expect([table.name, ...ddl(table)]).toEqual(['things', 'a VARCHAR(3)', 'b VARCHAR(9)']);
    expect(errorOf(AvroTableMapper.flatten(table, { a: 'four', b: '' })).message).toMatch(
      /column "a".*maxLength is 3/,
    );
  });

  test('named types are found by their short or full name', () => {
    const table = value(
      AvroTableMapper.map({
        ...schemaOf({
          from: record('point', { x: 'int' }),
          to: ['null', 'point'],
          via: 'geo.point',
        }),
        namespace: 'geo',
      }),
    );
    expect(ddl(table)).toEqual(['from_x INTEGER', 'to_x INTEGER NULL', 'via_x INTEGER']);
  });

  test('a record inside itself is one JSON column', () => {
    const table = tableOf({ label: 'string', next: ['null', 'thing'] });
    const list = { label: 'a', next: { label: 'b', next: null } };
    const row = value(AvroTableMapper.flatten(table, list));
    expect(row).toEqual({ label: 'a', next: '{"label":"b","next":null}' });
    expect(value(AvroTableMapper.unflatten(table, row))).toEqual(list);
    list.next.next = list;
    expect(errorOf(AvroTableMapper.flatten(table, list)).code).toBe('limit-exceeded');
  });
});

describe('mistakes', () => {
  test.each([
    [{ pos_x: 'int', pos: record('p', { x: 'int' }) }, /"pos_x" and "pos.x"/],
    [{ pos_x: 'int', 'pos.x': 'int' }, /"pos_x" and "pos.x"/],
    [{ id: 'int', ID: 'int' }, /"id" and "ID"/],
  ])('a collision names both fields', (types, message) => {
    expect(errorOf(AvroTableMapper.map(schemaOf(types)))).toMatchObject({
      code: 'name-collision',
      message: expect.stringMatching(message),
    });
  });

  test('all come back at once, each with its field', () => {
    const types = {
      a: 'strng',
      b: 'date',
      c: decimal(2, 3),
      d: { type: 'int', size: 7 },
      e: { type: 'array' },
      f: [['int']],
      g: record('thing', {}),
    };
    const { mistakes } = errorOf(AvroTableMapper.map(schemaOf(types)));
    expect(mistakes.map(({ message }) => message.slice(0, 9))).toEqual(
      Object.keys(types).map((field) => `Field "${field}"`),
    );
    expect(mistakes[0].message).toContain('Did you mean "string"?');
    expect(mistakes[1].message).toContain('"logicalType": "date"');
  });

  test.each([
    null,
    5,
    '{',
    'string',
    [],
    { type: 'record' },
    schemaOf({}),
    schemaOf({ a: 'int' }, { a: { default: 'x' } }),
  ])('%j is not a schema', (schema) => {
    expect(errorOf(AvroTableMapper.map(schema)).code).toBe('invalid-schema');
  });

  test('no JSON makes it throw', async () => {
    const word = fc.constantFrom(
      'record',
      'array',
      'map',
      'enum',
      'fixed',
      'int',
      'bytes',
      'null',
      'decimal',
      'thing',
    );
    const keys = fc.constantFrom(
      'type',
      'name',
      'fields',
      'items',
      'values',
      'symbols',
      'size',
      'logicalType',
      'default',
      'maxLength',
      'namespace',
    );
    await fc.assert(
      fc.property(
        fc.anything({ key: keys, values: [word, fc.nat(20), fc.constant(null)] }),
        (type) => {
          const mapped = AvroTableMapper.map(schemaOf({ a: type }));
          expect(mapped.isOk() || mapped.error.code === 'invalid-schema').toBe(true);
        },
      ),
      runs(2000),
    );
  });

  test('a short schema of very many columns is refused', () => {
    let type = record('t0', { a: 'int', b: 'int' });
    for (let level = 1; level < 40; level++)
      type = record(`t${level}`, { a: type, b: `t${level - 1}` });
    expect(errorOf(AvroTableMapper.map(type)).code).toBe('limit-exceeded');
  });
});

describe('rows', () => {
  const table = tableOf(
    {
      id: 'long',
      place: ['null', record('place', { name: 'string', height: ['null', 'double'] })],
      tags: { type: 'array', items: ['null', 'string'] },
      counts: { type: 'map', values: 'long' },
      either: ['null', 'boolean', 'double', 'string', { type: 'array', items: 'bytes' }],
    },
    { id: { colName: '_id' } },
  );

  test('a record flattens to a row and back', async () => {
    const records = fc.record({
      id: fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
      place: fc.option(fc.record({ name: trickyText, height: fc.option(fc.double()) })),
      tags: fc.array(fc.option(trickyText)),
      counts: fc.dictionary(trickyText, fc.oneof(fc.integer(), fc.constant(2n ** 62n + 1n))),
      either: fc.oneof(
        fc.constant(null),
        fc.boolean(),
        fc.double({ noNaN: true, noDefaultInfinity: true }),
        trickyText,
        fc.array(fc.uint8Array()),
      ),
    });
    await fc.assert(
      fc.property(records, (given) => {
        const row = value(AvroTableMapper.flatten(table, given));
        expect(Object.keys(row)).toEqual([
          '_id',
          'place_name',
          'place_height',
          'tags',
          'counts',
          'either',
        ]);
        expect(value(AvroTableMapper.unflatten(table, row))).toEqual(given);
      }),
      runs(300),
    );
  });

  test('a bad value is named by its path', () => {
    const error = errorOf(
      AvroTableMapper.flatten(table, { id: 1, tags: [], counts: { a: 1, b: 'many' } }),
    );
    expect(error).toMatchObject({ code: 'bad-row', location: { column: 'counts["b"]' } });
    expect(
      errorOf(
        AvroTableMapper.unflatten(table, { _id: 1, place_height: 2, tags: '[]', counts: '{}' }),
      ).location.column,
    ).toBe('place_name');
  });
});
