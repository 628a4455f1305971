import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { AvroTableMapper, createTableStatements } from '../../src/index.js';
import { postgresDialect } from '../../src/sql/dialects.js';
import { fitName } from '../../src/sql/names.js';
import { decimal, errorOf, logical, runs, schemaOf, tableOf, value } from '../support/helpers.js';

const ORDERS = tableOf(
  {
    id: 'string',
    total: ['null', decimal(10, 2)],
    at: logical('long', 'timestamp-micros'),
    lines: {
      type: 'array',
      items: schemaOf({ sku: 'string' }, { sku: { maxLength: 8, colName: 'a"`b' } }, 'line'),
    },
  },
  { id: { primaryKey: true } },
);
const EXACT = 'CHARACTER SET utf8mb4 COLLATE utf8mb4_0900_bin NOT NULL';

test.each(
  Object.entries({
    sap: [
      'CREATE TABLE "o" ("id" VARCHAR(*), "total" DECIMAL(10,2), "at" TIMESTAMP, "lines" VARCHAR(*), PRIMARY KEY ("id"))',
    ],
    postgres: [
      'CREATE TABLE "o" ("id" TEXT NOT NULL, "total" NUMERIC(10,2), "at" TIMESTAMP WITH TIME ZONE NOT NULL, PRIMARY KEY ("id"))',
      'CREATE TABLE "o_lines" ("o_id" TEXT NOT NULL, "lines_position" INTEGER NOT NULL, "a""`b" CHARACTER VARYING(8) NOT NULL, PRIMARY KEY ("o_id", "lines_position"))',
    ],
    mysql: [
      `CREATE TABLE \`o\` (\`id\` VARCHAR(700) ${EXACT}, \`total\` DECIMAL(10,2), \`at\` DATETIME(6) NOT NULL, PRIMARY KEY (\`id\`))`,
      `CREATE TABLE \`o_lines\` (\`o_id\` VARCHAR(700) ${EXACT}, \`lines_position\` INTEGER NOT NULL, \`a"\`\`b\` LONGTEXT CHARACTER SET utf8mb4 NOT NULL, PRIMARY KEY (\`o_id\`, \`lines_position\`))`,
    ],
  }),
)('%s', (dialect, statements) => {
  expect(value(createTableStatements(ORDERS, { dialect, table: 'o' }))).toEqual(statements);
});

test('a key with a part that may be null is a unique index', () => {
  const table = tableOf({ a: 'int', b: ['null', 'int'] });
  expect(value(createTableStatements(table, { dialect: 'sqlite', keys: ['a', 'b'] }))).toEqual([
    'CREATE TABLE "thing" ("a" INTEGER NOT NULL, "b" INTEGER)',
    'CREATE UNIQUE INDEX "thing_turtlelake_key" ON "thing" ("a", "b")',
  ]);
});

test('varLimit and a record inside itself come through as the table has them', () => {
  const table = value(
    AvroTableMapper.map(schemaOf({ name: 'string', parent: ['null', 'thing'] }), { varLimit: 9 }),
  );
  expect(value(createTableStatements(table, { dialect: 'postgres' }))).toEqual([
    'CREATE TABLE "thing" ("name" CHARACTER VARYING(9) NOT NULL, "parent" JSONB)',
  ]);
});

test('names that the database would take for one, and unknown keys, are refused', () => {
  expect(
    errorOf(createTableStatements(tableOf({ xmin: 'int', xmin_: 'int' }), { dialect: 'postgres' }))
      .code,
  ).toBe('name-collision');
  for (const dialect of ['sap', 'duckdb'])
    expect(errorOf(createTableStatements(ORDERS, { dialect, keys: ['idd'] })).message).toContain(
      'Did you mean "id"',
    );
});

test('long names fit, stay whole characters, and differ if their ends do', async () => {
  const property = fc.property(
    fc.string({ unit: 'grapheme', minLength: 63, maxLength: 80 }),
    (stem) => {
      const [first, second] = ['a', 'b'].map((end) => fitName(stem + end, postgresDialect));
      expect(Buffer.byteLength(first)).toBeLessThanOrEqual(63);
      expect(first.isWellFormed() && stem.startsWith(first.slice(0, -9))).toBe(true);
      expect(first).not.toBe(second);
    },
  );
  await fc.assert(property, runs(200));
});
