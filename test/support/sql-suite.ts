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
  const dialect = /pglite|postgres/.test(name) ? 'postgres' : name.replace('node:', '');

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

  test("an array may have its parent's name", async () => {
    const target = (await open())();
    const pipeline = await keyed({ schema: undefined });
    value(await syncRun(pipeline, [{ id: 1, kids: [{ kids: [{ n: 5 }, { n: 6 }] }] }], target));
    const rows = await target.query(
      `SELECT kids_position AS a, _kids_position AS b FROM ${target.table}_kids_kids WHERE n = 6`,
    );
    expect(rows.map(({ a, b }) => [Number(a), Number(b)])).toEqual([[0, 1]]);
  });

  test("a field may become optional in a table that has a user's column", async () => {
    const [target, store] = [(await open())(), await memoryStore()];
    const withName = (type) =>
      pipelineOn(store, { ...DEDUPE, rdf: undefined, schema: schemaOf({ id: 'int', name: type }) });
    value(await syncRun(withName('string'), items(1), target));
    await target.query(`ALTER TABLE ${target.table} ADD COLUMN note TEXT`);
    await target.query(`UPDATE ${target.table} SET note = 'mine'`);
    value(await syncRun(withName(['null', 'string']), [{ id: 1 }], target));
    expect(await target.query(`SELECT name, note FROM ${target.table} ORDER BY id`)).toEqual([
      { name: 'item 0', note: 'mine' },
      { name: null, note: null },
    ]);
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

  test("a snapshot updates rows in place where they have a user's column, or others refer to them", async () => {
    for (const isReferred of [false, true]) {
      const target = (await open())();
      const { table, query } = target;
      const pipeline = await keyed({ schema: undefined });
      value(
        await syncRun(
          pipeline,
          [
            { id: 1, size: 1, late: null },
            { id: 2, size: 1 },
          ],
          target,
        ),
      );
      const cascade = dialect === 'duckdb' ? '' : 'ON DELETE CASCADE';
      await query(
        isReferred
          ? `CREATE TABLE ${table}_notes (id BIGINT REFERENCES ${table} (id) ${cascade})`
          : `ALTER TABLE ${table} ADD COLUMN mine INTEGER`,
      );
      await query(
        isReferred ? `INSERT INTO ${table}_notes VALUES (1)` : `UPDATE ${table} SET mine = 7`,
      );
      const size = dialect === 'postgres' ? 2.5 : 2;
      value(await syncRun(pipeline, [{ id: 1, size }], target, { rebuild: true }));
      expect((await query(`SELECT size FROM ${table}`)).map((row) => Number(row.size))).toEqual([
        size,
      ]);
      expect(
        await query(
          isReferred ? `SELECT * FROM ${table}_notes` : `SELECT * FROM ${table} WHERE mine = 7`,
        ),
      ).toHaveLength(1);
    }
  });

  test("a first value adds its column, a lost column brings the snapshot, and a child may repeat its parent's key", async () => {
    const target = (await open())();
    const { table, query } = target;
    const pipeline = await keyed({ schema: undefined });
    const run = async (id, late) =>
      value(await syncRun(pipeline, [{ id, late, lines: [{ [`${table}_id`]: 9 }] }], target))
        .applied[0].kind;
    await run(1, null);
    expect(await run(2, 'b')).toBe('change');
    await query(`ALTER TABLE ${table} DROP COLUMN late`);
    expect(await run(3, 'c')).toBe('whole');
    expect((await target.values('late')).sort()).toEqual(['b', 'c']);
    expect(
      await query(`SELECT * FROM ${table}_lines WHERE ${table}_id = 9 AND _${table}_id = 2`),
    ).toHaveLength(1);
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

  test('a column or a child table that is renamed gets the old rows too, and one may go and come back', async () => {
    const target = (await open())();
    const store = await memoryStore();
    const lines = listOf({ sku: 'int' }, 'line');
    const run = (id, fields, names, options) => {
      const pipeline = pipelineOn(store, {
        ...DEDUPE,
        rdf: undefined,
        schema: schemaOf(fields, names),
      });
      return syncRun(pipeline, [{ id, a: id, lines: [{ sku: id }] }], target, options).then(value);
    };
    const column = async (field, suffix = '') =>
      (await target.query(`SELECT ${field} AS x FROM ${target.table}${suffix} ORDER BY 1`)).map(
        ({ x }) => x,
      );
    const fields = { id: 'int', a: ['null', 'int'], lines };
    await run(1, fields);
    await run(2, fields, { a: { colName: 'b' } });
    expect(await column('b')).toEqual([1, 2]);
    await run(3, fields, { a: { colName: 'b' }, lines: { colName: 'parts' } });
    expect([await column('sku', '_parts'), await column('sku', '_lines')]).toEqual([[1, 2, 3], []]);
    await run(4, { ...fields, id: 'long' });
    expect([await column('a'), await column('sku', '_lines')]).toEqual([
      [1, 2, 3, 4],
      [1, 2, 3, 4],
    ]);
    expect((await run(5, { ...fields, id: 'long' })).applied).toMatchObject([{ kind: 'change' }]);
  });

  test.each(['excluded', 'Äpfel'])(
    'a table named %s takes changes, also after an earlier one was renamed',
    async (table) => {
      const target = (await open())(table);
      const pipeline = await keyed({
        uniqueKeys: ['$.id', '$.name'],
        schema: schemaOf({ id: 'int', name: ['null', 'string'], size: 'int' }),
      });
      const run = async (size) =>
        value(await syncRun(pipeline, [{ id: 1, name: 'a', size }], target)).applied;
      await run(1);
      // DuckDB renames no table that has an index.
      if (dialect !== 'duckdb')
        await target.query(`ALTER TABLE ${quoted(table)} RENAME TO ${quoted(`${table} before`)}`);
      await run(2);
      expect(await run(3)).toMatchObject([{ kind: 'change' }]);
      expect(await target.query(`SELECT size FROM ${quoted(table)}`)).toEqual([{ size: 3 }]);
    },
  );

  test("another data set's child table is not emptied because its parent is gone", async () => {
    const target = (await open())();
    const schema = schemaOf({ id: 'int', lines: listOf({ sku: 'string' }, 'line') });
    value(await syncRun(await keyed({ schema }), [{ id: 1, lines: [{ sku: 'theirs' }] }], target));
    await target.drop();
    expect(errorOf(await syncRun(await keyed({ schema }), [], target)).code).toBe('not-owner');
    value(await syncRun(await keyed(), items(1), target));
    expect(await target.values('sku')).toEqual(['theirs']);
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
