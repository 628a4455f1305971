import { randomUUID } from 'node:crypto';
import { DatabaseSync } from 'node:sqlite';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import { PGlite } from '@electric-sql/pglite';
import Sqlite from 'better-sqlite3';
import { Store } from 'oxigraph';
import pg from 'pg';
import { inject, onTestFinished } from 'vitest';
import { duckdb } from '../../src/adapters/duckdb/index.js';
import { oxigraph, oxigraphDatabase } from '../../src/adapters/oxigraph/index.js';
import { parquetFile } from '../../src/adapters/parquet/index.js';
import { postgres } from '../../src/adapters/postgres/index.js';
import { sparql, sparqlDatabase } from '../../src/adapters/sparql/index.js';
import { sqlite } from '../../src/adapters/sqlite/index.js';
import { tempDir, value } from './helpers.js';
import { sparqlServer } from './sparql-server.js';

// Each opens a database, and gives a function that makes a new, empty target in it. A target's
// `connect(around)` sends every call to the database through `around(call)`, which may fail it.

const newName = () => `t${randomUUID().slice(0, 8)}`;
export const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

function watched(client, around, methods) {
  if (around === undefined) return client;
  return new Proxy(client, {
    get(_, name) {
      if (typeof client[name] !== 'function') return client[name];
      const method = client[name].bind(client);
      return methods[name]?.(method) ?? method;
    },
  });
}

const through =
  (around) =>
  (method) =>
  (...given) =>
    around(() => method(...given));

function graphTarget(database, destination) {
  const graph = `https://example.org/graph/${newName()}`;
  const select = async (query) => value(await database.select(query));
  return {
    graph,
    select,
    connect: (around) => destination(graph, around),
    triples: () => select(`SELECT ?s ?p ?o { GRAPH <${graph}> { ?s ?p ?o } }`),
    values: async (field) =>
      (
        await select(
          `SELECT ?o { GRAPH <${graph}> { ?s ?p ?o FILTER STRENDS(STR(?p), '#${field}') } }`,
        )
      ).map(({ o }) => o),
    addForeignData: async () =>
      value(
        await database.update(
          `INSERT DATA { GRAPH <${graph}> { <urn:a> <urn:b#label> 'theirs' } }`,
        ),
      ),
    drop: async () => value(await database.update(`DROP SILENT GRAPH <${graph}>`)),
  };
}

function sqlTarget(query, destination, table = newName()) {
  return {
    table,
    query,
    connect: (around) => destination(table, around),
    values: async (field) =>
      (
        await query(
          `SELECT ${field} FROM ${quoted(field === 'sku' ? `${table}_lines` : table)} WHERE ${field} IS NOT NULL`,
        )
      ).map((row) => row[field]),
    async addForeignData() {
      await query(`CREATE TABLE ${quoted(table)} (label TEXT)`);
      await query(`INSERT INTO ${quoted(table)} VALUES ('theirs')`);
    },
    drop: () => query(`DROP TABLE ${quoted(table)}`),
  };
}

function overHttp(options) {
  const fetchThrough = (around) => around && ((url, init) => around(() => fetch(url, init)));
  return () =>
    graphTarget(value(sparqlDatabase(options)), (graph, around) =>
      sparql({ ...options, graph, ...(around && { fetch: fetchThrough(around), retries: 0 }) }),
    );
}

export async function openDuckDb() {
  const instance = await DuckDBInstance.create(':memory:', {
    autoinstall_known_extensions: 'false',
  });
  const connection = await instance.connect();
  onTestFinished(() => (connection.closeSync(), instance.closeSync()));
  const query = async (sql) => (await connection.runAndReadAll(sql)).getRowObjectsJson();
  return { instance, query };
}

let pglite;

function sqliteTargets(client) {
  onTestFinished(() => client.close());
  async function query(sql) {
    const statement = client.prepare(sql);
    const readsRows = statement.reader ?? true;
    return readsRows ? statement.all().map((row) => ({ ...row })) : statement.run();
  }
  const failing = (around) => watched(client, around, { prepare: through(around) });
  return (name) => ({
    client,
    ...sqlTarget(query, (table, around) => sqlite(failing(around), { table }), name),
  });
}

export const EMBEDDED = {
  async oxigraph() {
    const store = new Store();
    return () =>
      graphTarget(oxigraphDatabase(store), (graph, around) => {
        const methods = { query: through(around), update: through(around), load: through(around) };
        return oxigraph(watched(store, around, methods), { graph });
      });
  },
  'sparql, by updates': async () =>
    overHttp({ endpoint: (await sparqlServer()).endpoint, maxRequestBytes: 4096 }),
  async 'sparql, by the Graph Store protocol'() {
    const { endpoint } = await sparqlServer();
    return overHttp({ endpoint, graphStoreEndpoint: endpoint });
  },
  async pglite() {
    const client = await (pglite ??= PGlite.create());
    const query = async (sql) => (await client.query(sql)).rows;
    const failing = (around) =>
      watched(client, around, {
        transaction: (begin) => (work) =>
          begin((queries) => work(watched(queries, around, { query: through(around) }))),
      });
    return (name) =>
      sqlTarget(query, (table, around) => postgres(failing(around), { table }), name);
  },
  sqlite: async () => sqliteTargets(new Sqlite(':memory:')),
  'node:sqlite': async () => sqliteTargets(new DatabaseSync(':memory:')),
  async duckdb() {
    const { instance, query } = await openDuckDb();
    const failing = (around) =>
      watched(instance, around, {
        connect: (connect) => async () =>
          watched(await connect(), around, {
            runAndReadAll: through(around),
          }),
      });
    return (name) => sqlTarget(query, (table, around) => duckdb(failing(around), { table }), name);
  },
};

export async function parquetTarget() {
  const { query } = await openDuckDb();
  const path = join(tempDir(), 'exports', 'items.parquet');
  return {
    path,
    query,
    connect: () => parquetFile(path),
    values: async (field) =>
      (
        await query(
          `SELECT ${field === 'sku' ? 'unnest(lines).sku' : field} AS value FROM '${path}'`,
        )
      ).flatMap((row) => row.value ?? []),
    addForeignData: async () => (mkdirSync(dirname(path)), writeFileSync(path, 'theirs')),
    drop: async () => rmSync(path),
  };
}

export function openPool() {
  const pool = new pg.Pool(inject('postgres'));
  onTestFinished(() => pool.end());
  return pool;
}

export const SERVED = {
  async 'postgres, through a pool'() {
    const pool = openPool();
    const query = async (sql) => (await pool.query(sql)).rows;
    // A COPY reports to its own object, so it can only be failed before it starts.
    const queryThrough = (around) => (method) => (statement, parameters) =>
      around(() => method(statement, parameters), typeof statement !== 'string');
    const failing = (around) =>
      watched(pool, around, {
        connect: (connect) => async () =>
          watched(await connect(), around, { query: queryThrough(around) }),
      });
    return (name) =>
      sqlTarget(query, (table, around) => postgres(failing(around), { table }), name);
  },
  'virtuoso, by updates': async () => overHttp({ endpoint: `${inject('virtuoso')}/sparql` }),
  'virtuoso, by the Graph Store protocol': async () =>
    overHttp({
      endpoint: `${inject('virtuoso')}/sparql`,
      graphStoreEndpoint: `${inject('virtuoso')}/sparql-graph-crud`,
    }),
};

export const isSql = (name) => !/oxigraph|sparql|virtuoso/.test(name);
