import { expect, test } from 'vitest';
import { AvroTableMapper, createTableStatements, Ingestor } from '../../src/index.js';
import { EXTREME_SCHEMA, EXTREMES } from './extremes.js';
import { errorOf, schemaOf, value } from './helpers.js';
import { DEDUPE, DEFINITION, items, memoryStore, pipelineOn } from './pipelines.js';
import { quoted } from './targets.js';

const keyed = async (definition) =>
  pipelineOn(await memoryStore(), { ...DEDUPE, rdf: undefined, ...definition });
const listOf = (fields, name) => ({ type: 'array', items: schemaOf(fields, {}, name) });

async function syncRun(pipeline, records, target, options) {
  value(await pipeline.run(records, options));
  return pipeline.sync(target.connect());
}

/** For each dialect, how to get a column as text that has all of its value. */
const AS_TEXT = {
  postgres: {
    blob: "encode(blob, 'hex')",
    pair: "encode(pair, 'hex')",
    at: `("at" AT TIME ZONE 'UTC')::text`,
  },
  duckdb: {
    blob: 'lower(hex(blob))',
    pair: 'lower(hex(pair))',
    at: 'make_timestamp(epoch_us("at"))::text',
  },
  sqlite: { blob: 'lower(hex(blob))', pair: 'lower(hex(pair))', real: "printf('%!.17g', real)" },
};

/** What holds for every SQL database. */
export function sqlSuite(name, open) {
  const dialect = /pglite|postgres/.test(name) ? 'postgres' : name;

  test('every type arrives exact, in a load and in a change', async () => {
    const target = (await open())();
    const pipeline = await keyed({ schema: EXTREME_SCHEMA });
    for (const record of EXTREMES) value(await syncRun(pipeline, [record], target));
    const column = async (field) => {
      const text = AS_TEXT[dialect][field] ?? `CAST(${quoted(field)} AS TEXT)`;
      return (
        await target.query(`SELECT ${text} AS shown FROM ${target.table} ORDER BY id DESC`)
      ).map(({ shown }) => shown);
    };
    const given = (field) => EXTREMES.map((record) => String(record[field]));
    const instant = (text) => text.replace(' ', 'T').replace(/(?:\.0+|(\.\d*?)0*)?Z?$/, '$1');
    for (const field of ['id', 'money', 'huge', 'clock', 'day', 'tiny', 'uuid'])
      expect(await column(field)).toEqual(given(field));
    for (const field of ['at', 'local', 'nanos'])
      expect((await column(field)).map(instant)).toEqual(given(field).map(instant));
    expect((await column('real')).map(Number)).toEqual([0.1 + 0.2, 5e-324]);
    expect((await column('small')).join()).toMatch(/^0\.1,-inf/i);
    expect((await column('flag')).join()).toMatch(/^(?:true,false|1,0)$/);
    expect([await column('blob'), await column('pair')]).toEqual([
      ['005cff', ''],
      ['0a00', 'ffff'],
    ]);
    expect(await column('tags')).toEqual(['[9223372036854775807]', '[]']);
    expect((await column('prices')).map((text) => text.replace(' ', ''))).toEqual([
      '{"a\\"\\\\":-1.50}',
      '{}',
    ]);
    expect([await column('either'), await column('place_city')]).toEqual([
      ['"x\\"y"', '7'],
      ['Oslo', null],
    ]);
  });

  test('NaN is not null', async () => {
    const target = (await open())();
    value(
      await syncRun(
        await keyed({ schema: schemaOf({ id: 'int', x: 'double' }) }),
        [{ id: 1, x: NaN }],
        target,
      ),
    );
    expect((await target.query(`SELECT CAST(x AS TEXT) AS x FROM ${target.table}`))[0].x).toMatch(
      /^nan$/i,
    );
  });

  test('names stay names, and long ones stay distinct from run to run', async () => {
    const target = (await open())(`x"; DROP TABLE y; -- $1 ?.${'é'.repeat(30)}`);
    const names = [`${'n'.repeat(63)}a`, `${'n'.repeat(63)}b`, `"'); --$1?`, 'select', 'xmin'];
    const fields = Object.fromEntries(names.map((_, index) => [`f${index}`, 'int']));
    const colNames = Object.fromEntries(names.map((colName, index) => [`f${index}`, { colName }]));
    const pipeline = await keyed({
      schema: schemaOf({ id: 'int', ...fields, lines: listOf({ sku: 'int' }, 'line') }, colNames),
    });
    for (const f0 of [0, 9])
      value(
        await syncRun(
          pipeline,
          [{ id: 7, f0, f1: 1, f2: 2, f3: 3, f4: 4, lines: [{ sku: 1 }] }],
          target,
        ),
      );
    const [, table] = /^The table (.*)$/.exec(target.connect().label);
    const rows = await target.query(`SELECT * FROM ${quoted(JSON.parse(table))}`);
    expect(rows.map(Object.values)).toEqual([[7, 9, 1, 2, 3, 4]]);
    expect(Object.keys(rows[0])).toContain(names[2]);
  });

  test('children of children have their keys and positions', async () => {
    const target = (await open())();
    const lines = listOf(
      { sku: 'string', taxes: ['null', listOf({ rate: 'int' }, 'tax')] },
      'line',
    );
    const pipeline = await keyed({ schema: schemaOf({ id: 'int', lines }) });
    const order = (id, ...rates) => ({
      id,
      lines: [{ sku: 'a' }, { sku: 'b', taxes: rates.map((rate) => ({ rate })) }],
    });
    value(await syncRun(pipeline, [order(1, 7, 19), order(2, 5)], target));
    value(await syncRun(pipeline, [order(1, 20)], target));
    expect(await target.query(`SELECT * FROM ${target.table}_lines_taxes ORDER BY 1`)).toEqual([
      { [`${target.table}_id`]: 1, lines_position: 1, taxes_position: 0, rate: 20 },
      { [`${target.table}_id`]: 2, lines_position: 1, taxes_position: 0, rate: 5 },
    ]);
    await target.query(`DROP TABLE ${target.table}_lines_taxes`);
    expect(value(await pipeline.sync(target.connect())).applied).toMatchObject([{ kind: 'whole' }]);
    expect(await target.query(`SELECT rate FROM ${target.table}_lines_taxes`)).toHaveLength(2);
  });

  test("a child's name that is someone else's table is refused", async () => {
    const newTarget = await open();
    const target = newTarget();
    await newTarget(`${target.table}_lines`).addForeignData();
    const pipeline = await keyed({
      schema: schemaOf({ id: 'int', lines: listOf({ sku: 'int' }, 'line') }),
    });
    const error = errorOf(await syncRun(pipeline, [{ id: 1, lines: [] }], target));
    expect(error).toMatchObject({ code: 'not-owner', message: expect.stringContaining('_lines') });
    expect(await target.query(`SELECT label FROM ${target.table}_lines`)).toEqual([
      { label: 'theirs' },
    ]);
  });

  test('a table that does not fit is refused with every reason', async () => {
    const target = (await open())();
    await target.query(
      `CREATE TABLE ${target.table} (id TEXT, name TEXT NOT NULL, other INTEGER NOT NULL, code TEXT PRIMARY KEY)`,
    );
    const { code, message } = errorOf(await syncRun(await keyed(), items(1), target));
    expect(code).toBe('table-mismatch');
    for (const reason of [
      /"id" is (?:TEXT|VARCHAR), and has to be INTEGER/,
      /"name" is NOT NULL/,
      /"other" is NOT NULL/,
      /primary key is "code"/,
    ])
      expect(message).toMatch(reason);
  });

  test.each([
    ['the DDL', ['id']],
    ['DDL without a key', []],
  ])('a table from %s is used, and an update keeps a column of the user', async (_, keys) => {
    const target = (await open())();
    const { table, query } = target;
    for (const statement of value(
      createTableStatements(value(AvroTableMapper.map(DEFINITION.schema)), {
        dialect,
        table,
        keys,
      }),
    ))
      await query(statement);
    await query(`ALTER TABLE ${table} ADD COLUMN mine TEXT`);
    const pipeline = await keyed();
    value(await syncRun(pipeline, items(1), target));
    await query(`UPDATE ${table} SET mine = 'kept'`);
    value(await syncRun(pipeline, [{ id: 0, name: 'new' }], target));
    expect(await query(`SELECT * FROM ${table}`)).toEqual([{ id: 0, name: 'new', mine: 'kept' }]);
    await expect(query(`INSERT INTO ${table} (id) VALUES (0)`)).rejects.toThrow(
      /unique|duplicate/i,
    );
  });

  test('an inferred column may widen, get its first value, and disappear', async () => {
    const target = (await open())();
    const pipeline = await keyed({ schema: undefined });
    value(await syncRun(pipeline, [{ id: 1, size: 1, late: null }], target));
    value(await syncRun(pipeline, [{ id: 2, size: 1.5, late: 3 }], target));
    const read = () =>
      target.query(`SELECT size, CAST(late AS INTEGER) AS late FROM ${target.table} ORDER BY id`);
    expect(await read()).toEqual([
      { size: 1, late: null },
      { size: 1.5, late: 3 },
    ]);
    value(await syncRun(pipeline, [{ id: 3, size: 'big' }], target, { rebuild: true }));
    expect(
      (await target.query(`SELECT * FROM ${target.table}`)).map(({ size, late = null }) => [
        size,
        late,
      ]),
    ).toEqual([['big', null]]);
  });

  test('many rows go in several batches', async () => {
    const target = (await open())();
    const pipeline = await keyed();
    value(await syncRun(pipeline, items(30_000), target));
    value(
      await syncRun(
        pipeline,
        items(30_000, 15_000).map(({ id }) => ({ id, name: null })),
        target,
      ),
    );
    const [totals] = await target.query(
      `SELECT count(*) AS total, count(name) AS named, sum(id) AS ids FROM ${target.table}`,
    );
    expect(Object.values(totals).map(Number)).toEqual([45_000, 15_000, (45_000 * 44_999) / 2]);
  });

  test('an ingestor gives each token once its batch is in the table, and resumes after the last', async () => {
    const target = (await open())();
    const create = () =>
      value(
        Ingestor.create(target.connect(), {
          name: 'queue',
          schema: DEFINITION.schema,
          batchSize: 2,
        }),
      );
    const seen = [];
    for await (const batch of create().ingest([...items(5), { id: 'bad' }], {
      tokenOf: ({ id }) => id,
    }))
      seen.push([
        batch.map(({ commitToken }) => commitToken).unwrapOr('error'),
        (await target.values('name')).length,
      ]);
    expect(seen).toEqual([
      ['1', 2],
      ['3', 4],
      ['error', 4],
    ]);
    expect(value(await create().lastToken())).toBe('3');
    expect(value(await create().write(items(2, 2), { commitToken: 3 })).committed).toBe(false);
    expect(value(await create().write(items(1, 4), { commitToken: 4 }))).toEqual({
      commitToken: '4',
      rows: 1,
      committed: true,
    });
    expect((await target.values('name')).sort()).toEqual(items(5).map((item) => item.name));
  });
}
