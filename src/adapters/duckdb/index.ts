import { checkKind } from '../../base/arguments.js';
import { checkOptions, optionsOf } from '../../base/options.js';
import type { Destination } from '../../ports/destination.js';
import { duckdbDialect } from '../../sql/dialects.js';
import { sqlValueOf } from '../../sql/sql-values.js';
import { destinationOr } from '../../sync/errors.js';
import type { Connection, Driver, Loader, LoadTarget, SqlRow } from '../../sync/sql/driver.js';
import {
  type SchemaTableOptions,
  schemaTableRules,
  SqlDestination,
} from '../../sync/sql/sql-destination.js';
import { inQueue } from '../../work/one-at-a-time.js';

interface Appender {
  appendVarchar(text: string): void;
  appendBlob(bytes: Uint8Array): void;
  appendNull(): void;
  endRow(): void;
  closeSync(): void;
}

interface DuckDbConnection {
  runAndReadAll(
    sql: string,
    parameters?: (string | null)[],
  ): Promise<{ getRowObjects(): SqlRow[] }>;
  createAppender(table: string, schema?: string, catalog?: string): Promise<Appender>;
  closeSync(): void;
}

/** What is used of a `DuckDBInstance` from @duckdb/node-api. */
export interface DuckDbInstance {
  connect(): Promise<DuckDbConnection>;
}

const IS_THE_TABLE = `database_name = current_database() AND lower(table_name) = lower($1)
  AND lower(schema_name) = lower(coalesce($2, current_schema()))`;
const DESCRIBE = `SELECT column_name AS name, data_type AS type, NOT is_nullable AS required,
  column_default IS NOT NULL AS defaulted,
  column_name IN (SELECT unnest(constraint_column_names) FROM duckdb_constraints()
    WHERE constraint_type = 'PRIMARY KEY' AND ${IS_THE_TABLE}) AS keyed
FROM duckdb_columns() WHERE ${IS_THE_TABLE} ORDER BY column_index`;

const duckdbOptions = optionsOf(schemaTableRules);

/** The appender casts text to each column's type. */
function loaderOf(appender: Appender, { columns }: LoadTarget): Loader {
  const converters = columns.map(({ valueType }) => sqlValueOf(valueType));
  return {
    async add(batch) {
      for (let row = 0; row < batch.rowCount; row++) {
        for (let place = 0; place < columns.length; place++) {
          const text = batch.text(row, columns[place]!.index);
          const value = text === null ? null : converters[place]!(text);
          if (value === null) appender.appendNull();
          else if (typeof value === 'string') appender.appendVarchar(value);
          else appender.appendBlob(value);
        }
        appender.endRow();
      }
    },
    finish: async () => appender.closeSync(),
  };
}

function connectionOver(connection: DuckDbConnection): Connection {
  return {
    query: async (sql, parameters) =>
      (await connection.runAndReadAll(sql, parameters && [...parameters])).getRowObjects(),
    loader: async (target) =>
      loaderOf(await connection.createAppender(target.name, 'main', 'temp'), target),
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
    needsIndexes: false,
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
