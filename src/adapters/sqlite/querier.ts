import { isDeepStrictEqual } from 'node:util';
import { LakeError } from '../../base/errors.js';
import type { Connection, SqlRow } from '../../sync/sql/driver.js';

interface Statement {
  run(...parameters: never[]): unknown;
  all(...parameters: never[]): unknown[];
  setReadBigInts?(enabled: boolean): unknown;
  setReturnArrays?(enabled: boolean): unknown;
  setAllowBareNamedParameters?(enabled: boolean): unknown;
}

/** What is used of a `DatabaseSync` from node:sqlite, or of a `Database` from better-sqlite3. */
export interface SqliteDatabase {
  readonly isTransaction?: boolean;
  readonly inTransaction?: boolean;
  exec(sql: string): unknown;
  prepare(sql: string): Statement;
}

export const BEGIN = 'BEGIN IMMEDIATE';

/** A statement of node:sqlite starts with the host's settings. It also reports the last row's id, and would throw on one past 2^53. */
export function prepare(database: SqliteDatabase, sql: string): Statement {
  const statement = database.prepare(sql);
  statement.setReadBigInts?.(true);
  statement.setReturnArrays?.(false);
  statement.setAllowBareNamedParameters?.(true);
  return statement;
}

/**
 * The host shares the connection, and any `await` would let its statements into a transaction of ours.
 * So a transaction's writes are only noted, and its COMMIT runs them in one go, if its reads still hold.
 */
export function querier(database: SqliteDatabase): Connection['query'] {
  let noted: { checks: (() => boolean)[]; writes: (() => unknown)[] } | undefined;

  function commit({ checks, writes }: NonNullable<typeof noted>): void {
    database.exec(BEGIN);
    try {
      if (!checks.every((holds) => holds()))
        throw new LakeError('conflict', 'The table changed meanwhile. Try again.', {
          retryable: true,
        });
      for (const write of writes) write();
      database.exec('COMMIT');
    } catch (thrown) {
      // After some failures, such as a full disk, SQLite has rolled back by itself.
      if (database.isTransaction ?? database.inTransaction) database.exec('ROLLBACK');
      throw thrown;
    }
  }

  return async (sql, parameters = []) => {
    const named = Object.fromEntries(parameters.map((value, index) => [index + 1, value]));
    const given = (parameters.length > 0 ? [named] : []) as never[];
    const read = (): SqlRow[] => prepare(database, sql).all(...given) as SqlRow[];
    const write = (): unknown => prepare(database, sql).run(...given);
    const transaction = noted;
    if (sql.startsWith('SELECT')) {
      const rows = read();
      transaction?.checks.push(() => isDeepStrictEqual(read(), rows));
      return rows;
    }
    if (sql === BEGIN) noted = { checks: [], writes: [] };
    else if (sql === 'COMMIT' || sql === 'ROLLBACK') noted = undefined;
    else if (transaction) transaction.writes.push(write);
    else write();
    if (sql === 'COMMIT') commit(transaction!);
    return [];
  };
}
