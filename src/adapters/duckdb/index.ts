/** @module turtlelake/duckdb */

import { checkKind } from '../../base/arguments.js';
import { checkOptions, optionsOf } from '../../base/options.js';
import { sumOf } from '../../base/sum-of.js';
import type { Destination } from '../../ports/destination.js';
import { duckdbDialect } from '../../sql/dialects.js';
import { TextList } from '../../sql/text-list.js';
import { destinationOr } from '../../sync/destination-checks.js';
import { type Bulk, BulkLoaders } from '../../sync/sql/bulk-loader.js';
import type { Connection, Driver, LoadTarget, SqlRow } from '../../sync/sql/driver.js';
import {
  type SchemaTableOptions,
  schemaTableRules,
  SqlDestination,
} from '../../sync/sql/sql-destination.js';
import { inQueue } from '../../work/one-at-a-time.js';

interface DuckDbConnection {
  runAndReadAll(
    sql: string,
    parameters?: (string | null)[],
  ): Promise<{ getRowObjects(): SqlRow[] }>;

  closeSync(): void;
}

/** What is used of a `DuckDBInstance` from @duckdb/node-api. */
export interface DuckDbInstance {
  connect(): Promise<DuckDbConnection>;
}

const IS_THE_TABLE = `database_name = current_database() AND lower(table_name) = lower($1)
  AND lower(schema_name) = lower(coalesce($2, current_schema()))`;
const IS_REFERENCED =
  'EXISTS (FROM duckdb_constraints() WHERE lower(referenced_table) = lower($1))';
const DESCRIBE = `SELECT column_name AS name, data_type AS type, NOT is_nullable AS required,
  column_default IS NOT NULL AS defaulted,
  column_name IN (SELECT unnest(constraint_column_names) FROM duckdb_constraints()
    WHERE constraint_type = 'PRIMARY KEY' AND ${IS_THE_TABLE}) AS keyed,
  ${IS_REFERENCED} AS referenced,
  NOT ${IS_REFERENCED} AND NOT EXISTS (FROM duckdb_indexes() WHERE ${IS_THE_TABLE}) AS relaxable
FROM duckdb_columns() WHERE ${IS_THE_TABLE} ORDER BY column_index`;

const duckdbOptions = optionsOf(schemaTableRules);

/** One parameter for each column takes a fraction of the time that a call for each value does. */
function columnBulk(connection: DuckDbConnection, { sql, columns }: LoadTarget): Bulk {
  const lists = columns.map((column) => new TextList(column));
  const values = columns.map(({ type }, place) => {
    const text = `unnest(from_json(col${place}, '["VARCHAR"]'))`;
    return type === 'BLOB' ? `unhex(${text})` : text;
  });
  // As constants, the lists would be parsed slowly, and more than once, while the statement is planned.
  const parameters = columns.map((_, place) => `$${place + 1}`).join(', ');
  return {
    add: (batch) => sumOf(lists, (list) => list.add(batch)),
    send: () =>
      connection.runAndReadAll(
        `INSERT INTO ${sql} SELECT ${values.join(', ')} FROM (VALUES (${parameters}))`,
        lists.map((list) => list.take()),
      ),
  };
}

function connectionOver(connection: DuckDbConnection): Connection {
  const loaders = new BulkLoaders();
  return {
    query: async (sql, parameters) =>
      (await connection.runAndReadAll(sql, parameters && [...parameters])).getRowObjects(),
    loader: (target) => loaders.of(columnBulk(connection, target)),
  };
}

function driverOf(instance: DuckDbInstance): Driver {
  return {
    dialect: duckdbDialect,
    // DuckDB has no locks. Of two transactions that both create the table of commits, one would fail.
    connect: (work) =>
      inQueue(instance, async () => {
        const connection = await instance.connect();
        return work(connectionOver(connection)).finally(() => connection.closeSync());
      }),
    begin: 'BEGIN',
    describe: (table, { schema }) => [DESCRIBE, [table, schema ?? null]],
    isServer: false,
    isColumnar: true,
    isRetryable: (thrown) => /^Error: Transaction.*conflict/is.test(String(thrown)),
  };
}

/** A table in DuckDB. A sync opens a connection of its own, so the host's transactions stay apart. */
export function duckdb(instance: DuckDbInstance, options: SchemaTableOptions): Destination {
  return destinationOr(
    checkKind(
      instance,
      'connect',
      "a DuckDBInstance from '@duckdb/node-api', and not its connection",
    )
      .andThen(() => checkOptions(duckdbOptions, options))
      .map((checked) => new SqlDestination(driverOf(instance), checked)),
  );
}

export type { SchemaTableOptions };
