/** @module turtlelake/postgres */

import { checkKind } from '../../base/arguments.js';
import { ByteBuffer } from '../../base/byte-buffer.js';
import { checkOptions, optionsOf } from '../../base/options.js';
import type { Destination } from '../../ports/destination.js';
import { CopyText } from '../../sql/copy-text.js';
import { postgresDialect } from '../../sql/dialects.js';
import { Names } from '../../sql/names.js';
import { destinationOr } from '../../sync/destination-checks.js';
import { type Bulk, BulkLoaders } from '../../sync/sql/bulk-loader.js';
import type { Connection, Driver, LoadTarget } from '../../sync/sql/driver.js';
import {
  type SchemaTableOptions,
  schemaTableRules,
  SqlDestination,
} from '../../sync/sql/sql-destination.js';
import { type PostgresClient, type Wire, withWire } from './clients.js';

export type { PostgresClient };

/** Lost connections, deadlocks, a lack of resources, locks that time out, and shutdowns. */
const PASSING = /^(?:08|40|53|55P03|57P0[123]|ECONN|EPIPE|ETIMEDOUT)/;

const DESCRIBE = `SELECT attname::text AS name, format_type(atttypid, atttypmod) AS type, attnotnull::int AS required,
  (atthasdef OR attidentity <> '')::int AS defaulted,
  (SELECT count(*) FROM pg_index WHERE indrelid = attrelid AND indisprimary AND attnum = ANY (indkey)) AS keyed,
  (SELECT count(*) FROM pg_constraint WHERE confrelid = attrelid) AS referenced
FROM pg_attribute WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

const postgresOptions = optionsOf(schemaTableRules);
const names = new Names(postgresDialect);

function copyBulk(wire: Wire, { sql, columns }: LoadTarget): Bulk {
  const text = new CopyText(columns);
  let [filling, sent] = [new ByteBuffer(), new ByteBuffer()];
  return {
    add(batch) {
      const error = text.append(batch, filling);
      if (error) throw error;
      return filling.length;
    },
    send() {
      [filling, sent] = [sent, filling];
      filling.length = 0;
      return wire.copy(`${sql} (${names.list(columns)})`, sent.filled());
    },
  };
}

function connectionOver(wire: Wire): Connection {
  const loaders = new BulkLoaders();
  return {
    query: (sql, parameters = []) => wire.query(sql, parameters),
    loader: (target) => loaders.of(copyBulk(wire, target)),
  };
}

function driverOf(client: PostgresClient): Driver {
  return {
    dialect: postgresDialect,
    connect: (work) => withWire(client, (wire) => work(connectionOver(wire))),
    schemaQuery: 'SELECT current_schema()::text AS name',
    // At a stricter level, the commit that a lock was waited for would stay unseen.
    begin: 'BEGIN ISOLATION LEVEL READ COMMITTED',
    lock: (table) => [
      "SELECT pg_advisory_xact_lock(hashtext('turtlelake'), hashtext($1))",
      [table],
    ],
    describe: (table, all) => [DESCRIBE, [all.table(table)]],
    isServer: true,
    isColumnar: false,
    isRetryable(thrown) {
      const { code, message } = thrown as Partial<NodeJS.ErrnoException>;
      return (
        PASSING.test(code ?? '') || /^Connection terminated|connection error/.test(message ?? '')
      );
    },
  };
}

/** A table in PostgreSQL, through a `Pool` or a `Client` of pg, or a `PGlite`. */
export function postgres(client: PostgresClient, options: SchemaTableOptions): Destination {
  return destinationOr(
    checkKind(client, 'query', "a Pool or a Client from 'pg', or a PGlite")
      .andThen(() => checkOptions(postgresOptions, options))
      .map((checked) => new SqlDestination(driverOf(client), checked)),
  );
}

export type { SchemaTableOptions };
