import { readdirSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { AvroTableMapper, CsvReader, TurtleWriter } from '../../src/index.js';
import { trickyText } from '../support/arbitraries.js';
import { BASE, tableOf, value } from '../support/helpers.js';
import { dataPath, dataText } from './data.js';
import { expectAccepted } from './parsers.js';

const spectrum = readdirSync(dataPath('csv-spectrum')).filter((name) => name.endsWith('.csv'));

test.each(spectrum)('csv-spectrum: %s', (name) => {
  const expected = JSON.parse(dataText(`csv-spectrum/${name.replace('.csv', '.json')}`));
  const table = tableOf(
    Object.fromEntries(Object.keys(expected[0]).map((column) => [column, 'string'])),
  );
  expect(value(CsvReader.parse(table, dataText(`csv-spectrum/${name}`)))).toEqual(expected);
});

test("the vendor's deep record gives its two printed column lists", () => {
  const text = dataText('vendor-examples/deep-record.avsc');
  const columnsOf = (schema) =>
    value(AvroTableMapper.map(schema))
      .columns.map(({ name, sqlType }) => `${name} ${sqlType}`)
      .join(', ');
  const rest =
    'coordinates_latitude DOUBLE, coordinates_longtitude DOUBLE, ts TIMESTAMP, status BOOLEAN';
  expect(columnsOf(text)).toBe(
    `_idx INTEGER, code VARCHAR(5), magnitude DOUBLE, name VARCHAR(32), ${rest}`,
  );
  const bare = JSON.parse(text, (key, member) =>
    ['colName', 'maxLength'].includes(key) ? undefined : member,
  );
  expect(columnsOf(bare)).toBe(
    `idx INTEGER, code VARCHAR(*), magnitude DOUBLE, name VARCHAR(*), ${rest}`,
  );
});

test.each([
  ['turtle', undefined],
  ['turtle', 'a/{stringField}'],
  ['ntriples', undefined],
  ['ntriples', 'a/{stringField}-{intField}'],
])(
  "records of Avro's interop schema as %s, with the subject %s, pass serdi and rapper",
  async (format, subject) => {
    const table = value(AvroTableMapper.map(dataText('avro/interop.avsc')));
    expect(table.columns).toHaveLength(15);
    const leaf = fc.record({ label: trickyText, children: fc.constant([]) });
    const record = fc.record({
      intField: fc.integer(),
      longField: fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n }),
      stringField: trickyText,
      boolField: fc.boolean(),
      floatField: fc.float(),
      doubleField: fc.double(),
      bytesField: fc.uint8Array(),
      arrayField: fc.array(fc.double()),
      mapField: fc.dictionary(trickyText, fc.record({ label: trickyText })),
      unionField: fc.oneof(fc.boolean(), fc.double(), fc.array(fc.uint8Array())),
      enumField: fc.constantFrom('A', 'B', 'C'),
      fixedField: fc.uint8Array({ minLength: 16, maxLength: 16 }),
      recordField: fc.record({
        label: trickyText,
        children: fc.array(
          fc.record({ label: trickyText, children: fc.array(leaf, { maxLength: 2 }) }),
          { maxLength: 2 },
        ),
      }),
    });
    const writer = value(TurtleWriter.create(table, { base: BASE, format, subject }));
    const { header, bytes, triples } = value(
      writer.encode(await fc.sample(record, { numRuns: 1000 })),
    );
    expectAccepted(Buffer.concat([header, bytes]), format, triples.at(-1));
  },
);
