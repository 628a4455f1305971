import type { Batch } from '../../model/batch.js';
import type { Dialect } from '../../sql/dialect.js';
import type { Names } from '../../sql/names.js';
import type { SqlColumn } from '../../sql/table-plan.js';

// What an adapter gives the SQL destination. Its calls reject as the host's client does.

export type SqlRow = Readonly<Record<string, unknown>>;

/** Adds rows to one table in bulk. A batch may be reused once `add` has settled. */
export interface Loader {
  add(batch: Batch): Promise<void>;
  finish(): Promise<void>;
}

export interface LoadTarget {
  /** As it stands in a statement. */
  readonly sql: string;
  readonly columns: readonly SqlColumn[];
}

export interface Connection {
  /** Parameters are written `$1`, `$2` and so on. */
  query(sql: string, parameters?: readonly (string | null)[]): Promise<SqlRow[]>;
  loader(target: LoadTarget): Loader;
}

export interface Driver {
  readonly dialect: Dialect;
  /** Lends a connection that no other sync uses meanwhile. */
  connect<T>(work: (connection: Connection) => Promise<T>): Promise<T>;
  /** Gives as `name` the schema of new tables, if a bare name could also find a table in another. */
  readonly schemaQuery?: string;
  /** Starts a transaction. Nothing that it reads depends on what it has written. */
  readonly begin: string;
  /** Within a transaction, waits until no other has locked the table. Without it, `begin` or a conflict does that. */
  lock?(table: string, names: Names): [sql: string, parameters: string[]];
  /** Gives `name`, `type`, and as true or 1 `required`, `defaulted`, `keyed`, `referenced` and, unless it is a server, `relaxable`, for each column. */
  describe(table: string, names: Names): [sql: string, parameters: (string | null)[]];
  /**
   * Whether it loads straight into any columns of a table, inside the transaction, and can change
   * columns and keys afterwards. If not, rows go to temporary tables before the transaction starts.
   */
  readonly isServer: boolean;
  /** If so, it finds rows quicker without an index, and replaces a row quicker than it updates one. */
  readonly isColumnar: boolean;
  isRetryable(thrown: unknown): boolean;
}
