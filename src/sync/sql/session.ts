import { okAsync, type Result } from 'neverthrow';
import type { LakeError } from '../../base/errors.js';
import { attempt, finishing, inTurn, type Outcome } from '../../base/results.js';
import { Names } from '../../sql/names.js';
import type { FoundColumn } from '../../sql/table-differences.js';
import { databaseFailed } from '../errors.js';
import type { Connection, Driver, SqlRow } from './driver.js';

/** One connection, with failures as values. */
export class Session {
  private constructor(
    readonly driver: Driver,
    readonly connection: Connection,
    readonly names: Names,
    readonly label: string,
  ) {}

  static open<T>(
    driver: Driver,
    schema: string | undefined,
    label: string,
    work: (session: Session) => Outcome<T>,
  ): Outcome<T> {
    const { dialect, schemaQuery } = driver;
    async function run(connection: Connection): Promise<Result<T, LakeError>> {
      const [found] =
        schema === undefined && schemaQuery ? await connection.query(schemaQuery) : [];
      const names = new Names(
        dialect,
        schema ?? (found?.name as string | null | undefined) ?? undefined,
      );
      return work(new Session(driver, connection, names, label));
    }
    return attempt(() => driver.connect(run), explainer(driver, label)).andThen(
      (outcome) => outcome,
    );
  }

  attempt<T>(work: () => T | Promise<T>): Outcome<T> {
    return attempt(work, explainer(this.driver, this.label));
  }

  query(sql: string, parameters?: readonly (string | null)[]): Outcome<SqlRow[]> {
    return this.attempt(() => this.connection.query(sql, parameters));
  }

  run(statements: readonly string[]): Outcome<void> {
    return inTurn(statements, (sql) => this.query(sql));
  }

  /** Commits only if the work succeeds. */
  transaction<T>(work: () => Outcome<T>): Outcome<T> {
    return finishing(
      () =>
        this.query(this.driver.begin)
          .andThen(work)
          .andThrough(() => this.query('COMMIT')),
      (outcome) => outcome.isErr() && this.query('ROLLBACK'),
    );
  }

  lock(table: string): Outcome<unknown> {
    return this.driver.lock ? this.query(...this.driver.lock(table, this.names)) : okAsync();
  }

  /** None if there is no such table. */
  columnsOf(table: string): Outcome<FoundColumn[]> {
    return this.query(...this.driver.describe(table, this.names)).map((rows) =>
      rows.map(({ name, type, required, defaulted, keyed, referenced, relaxable }) => ({
        name: String(name),
        type: String(type).toUpperCase(),
        isRequired: Number(required) > 0,
        hasDefault: Number(defaulted) > 0,
        isInPrimaryKey: Number(keyed) > 0,
        isReferenced: Number(referenced) > 0,
        canTakeNull: this.driver.isServer || Number(relaxable) > 0,
      })),
    );
  }

  exists(table: string): Outcome<boolean> {
    return this.columnsOf(table).map((columns) => columns.length > 0);
  }

  hasRows(table: string): Outcome<boolean> {
    return this.query(`SELECT 1 FROM ${this.names.table(table)} LIMIT 1`).map(
      (rows) => rows.length > 0,
    );
  }
}

function explainer(driver: Driver, label: string): (thrown: unknown) => LakeError {
  return (thrown) => databaseFailed(label, thrown, driver.isRetryable(thrown));
}
