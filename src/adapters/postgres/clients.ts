import type { SqlRow } from '../../sync/sql/driver.js';
import { inQueue } from '../../work/one-at-a-time.js';

/** What is used of a `Client` from the package pg. */
export interface PgClient {
  query(statement: never, parameters?: never): unknown;
  getTransactionStatus?(): string | null;
}

interface PooledClient extends PgClient {
  on(event: 'error', listener: () => void): unknown;
  off(event: 'error', listener: () => void): unknown;
  release(isBroken: boolean): void;
}

export interface PgPool extends PgClient {
  readonly totalCount: number;
  connect(): Promise<PooledClient>;
}

interface PGliteQueries {
  query(sql: string, parameters?: never, options?: { blob?: Blob }): Promise<{ rows: unknown[] }>;
}

export interface PGlite extends PGliteQueries {
  transaction<T>(work: (queries: PGliteQueries) => Promise<T>): Promise<T>;
}

export type PostgresClient = PgClient | PgPool | PGlite;

/** One connection of any of these clients. */
export interface Wire {
  query(sql: string, parameters: readonly unknown[]): Promise<SqlRow[]>;
  /** `target` is a table and its columns. The bytes stay as they are until it settles. */
  copy(target: string, bytes: Uint8Array): Promise<unknown>;
}

/** The part of pg's connection that a custom query is given. */
interface PgConnection {
  query(sql: string): void;
  sendCopyFromChunk(bytes: Buffer): void;
  endCopyFrom(): void;
}

const COPY_OPTIONS = "WITH (ENCODING 'UTF8')";

/** Uses pg's protocol for custom queries, as pg-copy-streams does. */
function copyThrough(client: PgClient, target: string, bytes: Uint8Array): Promise<void> {
  return new Promise((resolve, reject) => {
    const ignore = (): void => {};
    const query = {
      // The rows follow at once, which saves a round trip. If the statement fails, the server drops them.
      submit(connection: PgConnection) {
        connection.query(`COPY ${target} FROM STDIN ${COPY_OPTIONS}`);
        connection.sendCopyFromChunk(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
        connection.endCopyFrom();
      },
      handleCopyInResponse: ignore,
      handleCommandComplete: ignore,
      handleError(error: Error) {
        reject(error);
        query.callback(error);
      },
      handleReadyForQuery() {
        resolve();
        query.callback();
      },
      // pg wraps this to stop its query_timeout.
      callback: (error?: Error): void => error && reject(error),
    };
    client.query(query as never);
  });
}

function pgWire(client: PgClient): Wire {
  return {
    query: async (sql, parameters) =>
      ((await client.query(sql as never, parameters as never)) as { rows: SqlRow[] }).rows,
    copy: (target, bytes) => copyThrough(client, target, bytes),
  };
}

function pgliteWire(queries: PGliteQueries): Wire {
  return {
    query: async (sql, parameters) =>
      (await queries.query(sql, parameters as never)).rows as SqlRow[],
    copy: (target, bytes) =>
      queries.query(`COPY ${target} FROM '/dev/blob' ${COPY_OPTIONS}`, undefined, {
        blob: new Blob([bytes as Uint8Array<ArrayBuffer>]),
      }),
  };
}

async function withPooled<T>(pool: PgPool, work: (wire: Wire) => Promise<T>): Promise<T> {
  const client = await pool.connect();
  let isBroken = false;
  // A connection that is lost with nobody listening ends the process.
  const onError = (): void => void (isBroken = true);
  client.on('error', onError);
  try {
    return await work(pgWire(client));
  } finally {
    client.release(isBroken || isInTransaction(client));
    if (!isBroken) client.off('error', onError);
  }
}

function isInTransaction(client: PgClient): boolean {
  return ['T', 'E'].includes(client.getTransactionStatus?.() ?? '');
}

export function withWire<T>(client: PostgresClient, work: (wire: Wire) => Promise<T>): Promise<T> {
  if ('totalCount' in client) return withPooled(client, work);
  // PGlite holds the host's own queries back only during one of its transactions. A BEGIN in that is harmless.
  if ('transaction' in client) return client.transaction((queries) => work(pgliteWire(queries)));
  return inQueue(client, () => {
    if (isInTransaction(client))
      throw new Error('The client is in a transaction, which a sync would commit. Pass a Pool.');
    return work(pgWire(client));
  });
}
