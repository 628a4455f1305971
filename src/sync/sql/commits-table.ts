import { ok, okAsync } from 'neverthrow';
import { inTurn, type Outcome } from '../../base/results.js';
import type { Commit } from '../../ports/destination.js';
import { foldName } from '../../sql/names.js';
import type { Layout } from '../../sql/table-differences.js';
import type { Session } from './session.js';

const COMMITS_TABLE = 'turtlelake_commits';
const COLUMNS = [
  'table_name',
  'root_table',
  'data_set',
  'data_set_id',
  'commit_token',
  'run',
  'layout',
];

/** What is recorded of one table. */
export interface Entry {
  readonly table: string;
  /** The table whose child it is, or itself. */
  readonly root: string;
  readonly commit: Commit;
  readonly layout: Layout;
  /** The last `_row`. */
  readonly numbered: number;
  /** A child that has left the schema stays, empty, and on record in case it comes back. */
  readonly isRetired?: boolean;
}

/** The table, beside the user's, that says who owns each and how far it has come. */
export class CommitsTable {
  private readonly sql: string;

  constructor(private readonly session: Session) {
    this.sql = session.names.table(COMMITS_TABLE);
  }

  /** The entries of a root and its children, and of any other tables that are named. */
  read(root: string, others: readonly string[] = []): Outcome<Entry[]> {
    const names = [root, ...others].map((name) => this.keyOf(name));
    const places = names.map((_, index) => `$${index + 1}`).join(', ');
    const query = `SELECT * FROM ${this.sql} WHERE root_table = $1 OR table_name IN (${places})`;
    return this.session
      .exists(COMMITS_TABLE)
      .andThen((exists) => (exists ? this.session.query(query, names) : ok([])))
      .map((rows) =>
        (rows as Record<string, string>[]).map((row) => ({
          table: row.table_name!,
          root: row.root_table!,
          commit: {
            dataSet: row.data_set!,
            dataSetId: row.data_set_id!,
            commitToken: row.commit_token!,
            run: row.run!,
          },
          ...(JSON.parse(row.layout!) as Pick<Entry, 'layout' | 'numbered' | 'isRetired'>),
        })),
      );
  }

  find(entries: readonly Entry[], table: string): Entry | undefined {
    return entries.find((entry) => entry.table === this.keyOf(table));
  }

  /** The entries that were written for a root, by any data set. */
  under(entries: readonly Entry[], root: string): Entry[] {
    return entries.filter((entry) => entry.root === this.keyOf(root));
  }

  /** For use in a transaction. */
  create(): Outcome<unknown> {
    const { session } = this;
    const columns = COLUMNS.map((name) => `${name} TEXT NOT NULL`).join(', ');
    const statement = `CREATE TABLE IF NOT EXISTS ${this.sql} (${columns}, PRIMARY KEY (table_name))`;
    return session
      .exists(COMMITS_TABLE)
      .andThen((exists) =>
        exists ? okAsync() : session.lock(COMMITS_TABLE).andThen(() => session.query(statement)),
      );
  }

  write(entries: readonly Entry[]): Outcome<void> {
    const places = COLUMNS.map((_, index) => `$${index + 1}`).join(', ');
    const updates = COLUMNS.slice(1).map((name) => `${name} = excluded.${name}`);
    const statement = `INSERT INTO ${this.sql} (${COLUMNS.join(', ')}) VALUES (${places}) ON CONFLICT (table_name) DO UPDATE SET ${updates.join(', ')}`;
    return inTurn(entries, ({ table, root, commit, ...more }) =>
      this.session.query(statement, [
        this.keyOf(table),
        this.keyOf(root),
        commit.dataSet,
        commit.dataSetId,
        commit.commitToken,
        commit.run,
        JSON.stringify(more),
      ]),
    );
  }

  private keyOf(table: string): string {
    return foldName(table, this.session.names.dialect);
  }
}
