import { existsSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import { destinationContract } from '../../src/testing/index.js';
import { EXTREME_SCHEMA, EXTREMES } from '../support/extremes.js';
import { errorOf, logical, schemaOf, tempDir, value } from '../support/helpers.js';
import { collect } from '../support/key-model.js';
import {
  DEDUPE,
  idsIn,
  items,
  memoryStore,
  pipelineOn,
  readAll,
  recordsIn,
} from '../support/pipelines.js';
import { openDuckDb, parquetTarget } from '../support/targets.js';

async function exported(records, definition) {
  const target = await parquetTarget();
  const pipeline = pipelineOn(await memoryStore(), { rdf: undefined, ...definition });
  value(await pipeline.run(records));
  return { ...target, pipeline, outcome: await pipeline.sync(target.connect()) };
}

async function byDuckDb(select, options = '', path = join(tempDir(), 'data.parquet')) {
  await (await openDuckDb()).query(`COPY (${select}) TO '${path}' (FORMAT parquet ${options})`);
  return path;
}

describe('a Parquet file as a destination', () => {
  for (const { name, check } of destinationContract)
    test(name, async () => check(await parquetTarget()));

  test('DuckDB finds the right types and values in it', async () => {
    const { path, query } = await exported(EXTREMES, { schema: EXTREME_SCHEMA });
    const described = await query(`DESCRIBE FROM '${path}'`);
    expect(
      Object.fromEntries(described.map((column) => [column.column_name, column.column_type])),
    ).toEqual({
      id: 'BIGINT',
      money: 'DECIMAL(32,6)',
      huge: 'VARCHAR',
      at: 'TIMESTAMP WITH TIME ZONE',
      local: 'TIMESTAMP',
      nanos: expect.stringMatching(/^TIMESTAMP/),
      clock: 'TIME',
      day: 'DATE',
      real: 'DOUBLE',
      small: 'FLOAT',
      tiny: 'TINYINT',
      flag: 'BOOLEAN',
      uuid: 'UUID',
      blob: 'BLOB',
      pair: 'BLOB',
      tags: 'BIGINT[]',
      prices: 'MAP(VARCHAR, DECIMAL(4,2))',
      either: 'VARCHAR',
      place: 'STRUCT(city VARCHAR)',
    });
    const texts = [
      'id',
      'money',
      'make_timestamp(epoch_us("at"))',
      'clock',
      'day',
      'tags::TEXT',
      'map_values(prices)::TEXT',
      'either',
    ];
    const rows = await query(
      `SELECT concat_ws(' | ', ${texts}) AS shown FROM '${path}' ORDER BY id DESC`,
    );
    expect(rows.map(({ shown }) => shown)).toEqual([
      '9223372036854775807 | 12345678901234567890123456.789012 | 9999-12-31 23:59:59.999999 | 23:59:59.999999 | 9999-12-31 | [9223372036854775807] | [-1.50] | "x\\"y"',
      '-9223372036854775808 | -0.000001 | 1969-12-31 23:59:59.000001 | 00:00:00.000001 | 0001-01-01 | [] | [] | 7',
    ]);
  });

  test('it reads back as the same records', async () => {
    const schema = {
      ...EXTREME_SCHEMA,
      fields: EXTREME_SCHEMA.fields.filter(({ name }) => name !== 'either'),
    };
    const { path, pipeline } = await exported(EXTREMES, { schema });
    expect(await recordsIn(readFiles(path), { schema })).toEqual(await collect(pipeline.rows()));
  });

  test('nested names stay as they were, and what a killed process left goes', async () => {
    const { path, query, pipeline, connect } = await exported([{ n: { 名前: 'x' } }], {
      schema: undefined,
    });
    expect(await query(`FROM '${path}'`)).toEqual([{ n: { 名前: 'x' } }]);
    const [old, fresh] = [0, 1].map(() => `${path}.${crypto.randomUUID()}.tmp`);
    for (const left of [old, fresh]) writeFileSync(left, '');
    utimesSync(old, 0, 0);
    value(await pipeline.run([{ n: { 名前: 'y' } }]).andThen(() => pipeline.sync(connect())));
    expect([old, fresh].map(existsSync)).toEqual([false, true]);
  });

  test('many rows make several row groups', async () => {
    const { path, query } = await exported(items(300_000));
    expect(
      await query(
        `SELECT count(DISTINCT name) AS names, (SELECT num_row_groups FROM parquet_file_metadata('${path}')) AS groups FROM '${path}'`,
      ),
    ).toEqual([{ names: '300000', groups: '2' }]);
  });

  test('a time that Parquet cannot hold is refused, and leaves no file', async () => {
    const { path, outcome } = await exported([{ at: '2300-01-01T00:00:00Z' }], {
      schema: schemaOf({ at: logical('long', 'timestamp-nanos') }),
    });
    expect(errorOf(outcome).message).toMatch(/2300-01-01.*1677 to 2262/);
    expect(readdirSync(dirname(path))).toEqual([]);
  });
});

describe('a Parquet file as a source', () => {
  test("DuckDB's types arrive exact, with no schema", async () => {
    const path =
      await byDuckDb(`SELECT (-9223372036854775808)::BIGINT AS least, 18446744073709551615::UBIGINT AS most,
      4294967295::UINTEGER AS unsigned, -1.50::DECIMAL(4,2) AS small, 1234567890123456.78::DECIMAL(18,2) AS middle,
      12345678901234567890.123456::DECIMAL(30,6) AS large, TIMESTAMPTZ '1969-12-31 23:59:59.000001+00' AS "at",
      TIMESTAMP_NS '2024-03-05 09:30:00.123456789' AS nanos, DATE '2024-03-05' AS day, TIME '01:02:03.000004' AS clock,
      0.1::FLOAT AS real, true AS flag, 'é😀' AS "First Name", '\\x00\\xFF'::BLOB AS blob, NULL::INT AS nothing,
      '123e4567-e89b-12d3-a456-426614174000'::UUID AS uuid, [{ sku: 'a', price: 0.10 }, { sku: NULL, price: 2.25 }] AS lines,
      MAP { 'a': [1, NULL], '__proto__': [] } AS map, { city: 'Oslo' } AS place, []::INT[] AS none`);
    expect(await recordsIn(readFiles(path))).toEqual([
      {
        least: -(2n ** 63n),
        most: '18446744073709551615',
        unsigned: 4294967295,
        small: '-1.50',
        middle: '1234567890123456.78',
        large: '12345678901234567890.123456',
        at: '1969-12-31T23:59:59.000001Z',
        nanos: '2024-03-05T09:30:00.123456789',
        day: '2024-03-05',
        clock: '01:02:03.000004',
        real: 0.1,
        flag: true,
        First_Name: 'é😀',
        blob: Uint8Array.of(0, 255),
        nothing: null,
        uuid: '123e4567-e89b-12d3-a456-426614174000',
        lines: [
          { sku: 'a', price: '0.10' },
          { sku: null, price: '2.25' },
        ],
        map: { a: [1, null], ['__proto__']: [] },
        place: { city: 'Oslo' },
        none: [],
      },
    ]);
  });

  test.each(['uncompressed', 'snappy', 'gzip', 'zstd', 'brotli'])(
    '%s, in several row groups',
    async (codec) => {
      const path = await byDuckDb(
        "SELECT range::INT AS ID, 'item ' || range AS name FROM range(9000)",
        `, COMPRESSION ${codec}, ROW_GROUP_SIZE 4096`,
      );
      expect(
        await recordsIn(readFiles(path), { schema: schemaOf({ id: 'int', name: 'string' }) }),
      ).toEqual(items(9000));
    },
  );

  test('files are read on workers, and loaded ones are skipped', async () => {
    const folder = tempDir();
    const write = (first) =>
      byDuckDb(
        `SELECT range AS id, sha256(range::TEXT) || sha256('x' || range) AS name FROM range(${first}, ${first + 80_000})`,
        '',
        join(folder, `${first}.PARQUET`),
      );
    const pipeline = pipelineOn(value(await openStore(tempDir(), { threads: 2 })), DEDUPE);
    await Promise.all([write(0), write(80_000)]);
    expect(value(await pipeline.run(readFiles(`${folder}/*`)))).toMatchObject({
      workers: 2,
      counts: { inserted: 160_000 },
    });
    await write(160_000);
    expect(value(await pipeline.run(readFiles(`${folder}/*`))).skippedFiles).toHaveLength(2);
    expect(await idsIn(pipeline)).toHaveLength(240_000);
  });

  test('the row groups of one file are shared out, and a bad row keeps its number', async () => {
    const select = "SELECT if(range = 25000, 'x', range::TEXT) AS id FROM range(30000)";
    const source = readFiles(await byDuckDb(select, ', ROW_GROUP_SIZE 4096'));
    const pipeline = pipelineOn(await memoryStore({ splitBytes: 10_000 }), {
      keepRows: true,
      onBadRow: 'quarantine',
    });
    expect(value(await pipeline.run(source)).tasks).toBeGreaterThan(8);
    expect(await idsIn(pipeline)).toEqual(
      items(30_000).flatMap(({ id }) => (id === 25_000 ? [] : id)),
    );
    expect(value(await pipeline.badRows())).toMatchObject([{ record: 25_001, value: 'x' }]);
  });

  test('a timestamp of another unit is kept or refused, and one without a zone takes timeZone', async () => {
    const read = async (text, unit, timeZone) => {
      const schema = schemaOf({ at: logical('long', `timestamp-${unit}`) });
      const outcome = await readAll(
        readFiles(await byDuckDb(`SELECT TIMESTAMP '${text}' AS "at"`)),
        { schema, timeZone },
      );
      return outcome.match(
        ({ records }) => records[0].at,
        ({ code }) => code,
      );
    };
    expect(await read('1969-12-31 23:59:59.25', 'millis')).toBe('1969-12-31T23:59:59.25Z');
    expect(await read('2024-03-05 09:30:00.000001', 'millis')).toBe('bad-row');
    expect(await read('2024-03-05 09:30:00.000001', 'nanos')).toBe('2024-03-05T09:30:00.000001Z');
    expect(await read('2024-03-05 09:30:00', 'millis', 'Europe/Berlin')).toBe(
      '2024-03-05T08:30:00Z',
    );
  });

  test('a bad row, a cut file and bytes without a name each say what is wrong', async () => {
    const path = await byDuckDb("FROM (VALUES ('1'), ('x')) AS rows(id)");
    const bytes = readFileSync(path);
    expect(
      errorOf(await readAll(readFiles(path), { schema: schemaOf({ id: 'int' }) })).location,
    ).toMatchObject({ file: path, record: 2, column: 'id' });
    for (const type of ['DATE', 'TIMESTAMP'])
      expect(
        errorOf(await readAll(readFiles(await byDuckDb(`SELECT '-infinity'::${type}`)))).message,
      ).toContain('infinite');
    expect(errorOf(await readAll(bytes)).message).toContain('.parquet');
    for (const length of [0, 4, bytes.length - 1]) {
      writeFileSync(path, bytes.subarray(0, length));
      expect(errorOf(await readAll(readFiles(path)))).toMatchObject({
        code: 'malformed-input',
        location: { file: path },
      });
    }
  });
});

test.each([
  ["TIMESTAMP '2024-01-01 00:00:00.000001'", '2024-01-01T00:00:00.000001'],
  ['1234567890123456789.01::DECIMAL(30, 2)', '1234567890123456789.01'],
  ["DATE '2024-03-05'", '2024-03-05'],
  ['9007199254740993', '9007199254740993'],
  ["{ 'a': 1 }", '{"a":1}'],
])("the key %s of a file's map keeps its value", async (key, text) => {
  const path = await byDuckDb(`SELECT MAP { ${key}: 1 } AS x`);
  expect(await recordsIn(readFiles(path))).toEqual([{ x: { [text]: 1 } }]);
});

test('a nested field named __proto__ is refused', async () => {
  const path = await byDuckDb("SELECT { '__proto__': 1.5::DOUBLE } AS x");
  expect(errorOf(await readAll(readFiles(path))).message).toMatch(/"x".*__proto__/);
});
