/** @module turtlelake/sqlite */

import { checkKind } from '../../base/arguments.js';
import { checkOptions, optionsOf } from '../../base/options.js';
import type { Batch } from '../../model/batch.js';
import type { ValueType } from '../../model/values/value-type.js';
import type { Destination } from '../../ports/destination.js';
import { sqliteDialect } from '../../sql/dialects.js';
import { type SqlValue, sqlValueOf } from '../../sql/sql-values.js';
import { destinationOr } from '../../sync/destination-checks.js';
import type { Driver, Loader, LoadTarget } from '../../sync/sql/driver.js';
import {
  SqlDestination,
  type SqlTableOptions,
  tableRules,
} from '../../sync/sql/sql-destination.js';
import { inQueue } from '../../work/one-at-a-time.js';
import { BEGIN, prepare, querier, type SqliteDatabase } from './querier.js';

export type { SqliteDatabase };

// SQLite can drop a NOT NULL from 3.53 on.
const DESCRIBE = `SELECT name, type, "notnull" AS required, pk AS keyed,
  dflt_value IS NOT NULL OR (pk AND type = 'INTEGER') AS defaulted,
  (SELECT count(*) FROM sqlite_master, pragma_foreign_key_list(sqlite_master.name)
    WHERE "table" = $1 COLLATE NOCASE) AS referenced,
  CAST(substr(sqlite_version(), 3) AS INTEGER) >= 53 AS relaxable
FROM pragma_table_info($1, 'main')`;

const VALUES_PER_STATEMENT = 256;

const sqliteOptions = optionsOf(tableRules);

function bindingOf(type: ValueType): (canonical: string) => SqlValue {
  if (type.kind === 'boolean') return (canonical) => Number(canonical === 'true');
  // SQLite would store NaN as null. Integers go as text, which their column converts exactly.
  if (type.kind === 'double' || type.kind === 'float')
    return (canonical) => (canonical === 'NaN' ? canonical : (type.toValue(canonical) as number));
  return sqlValueOf(type);
}

function loaderOf(database: SqliteDatabase, { sql, columns }: LoadTarget): Loader {
  const bindings = columns.map(({ valueType }) => bindingOf(valueType));
  const mostRows = Math.ceil(VALUES_PER_STATEMENT / columns.length);
  const places = `(${columns.map(() => '?').join(', ')})`;
  const [insertOne, insertMany] = [1, mostRows].map((rows) =>
    prepare(database, `INSERT INTO ${sql} VALUES ${Array<string>(rows).fill(places).join(', ')}`),
  );

  function insert(batch: Batch): void {
    for (let row = 0; row < batch.rowCount;) {
      const rows = row + mostRows <= batch.rowCount ? mostRows : 1;
      const values: SqlValue[] = [];
      for (const end = row + rows; row < end; row++)
        for (let place = 0; place < columns.length; place++) {
          const text = batch.text(row, columns[place]!.index);
          values.push(text === null ? null : bindings[place]!(text));
        }
      (rows === 1 ? insertOne : insertMany)!.run(...(values as never[]));
    }
  }

  return {
    async add(batch) {
      database.exec('SAVEPOINT turtlelake');
      try {
        insert(batch);
      } finally {
        database.exec('RELEASE turtlelake');
      }
    },
    finish: async () => {},
  };
}

function driverOf(database: SqliteDatabase): Driver {
  return {
    dialect: sqliteDialect,
    connect: (work) =>
      inQueue(database, () =>
        work({ query: querier(database), loader: (target) => loaderOf(database, target) }),
      ),
    begin: BEGIN,
    describe: (table) => [DESCRIBE, [table]],
    isServer: false,
    isColumnar: false,
    isRetryable: (thrown) => /database (?:table )?is locked/.test(String(thrown)),
  };
}

/** A table in SQLite. */
export function sqlite(database: SqliteDatabase, options: SqlTableOptions): Destination {
  return destinationOr(
    checkKind(database, 'prepare', "a database from 'node:sqlite' or 'better-sqlite3'")
      .andThen(() => checkOptions(sqliteOptions, options))
      .map((checked) => new SqlDestination(driverOf(database), checked)),
  );
}

export type { SqlTableOptions };
