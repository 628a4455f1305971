import { ok } from 'neverthrow';
import { quote, quoteAll } from '../../base/errors.js';
import { type Outcome, steps } from '../../base/results.js';
import type { Delivery } from '../../ports/destination.js';
import {
  addPrimaryKey,
  columnDefinition,
  createIndex,
  createTable,
  hasPrimaryKey,
} from '../../sql/ddl.js';
import { differencesOf, type Layout, mismatch } from '../../sql/table-differences.js';
import type { SqlTable } from '../../sql/table-plan.js';
import { notOwner } from '../errors.js';
import type { Entry } from './commits-table.js';
import type { Session } from './session.js';

/** What makes one table ready for a delivery. */
export interface Preparation {
  /** The statements before the rows go in, and after. */
  readonly before: readonly string[];
  readonly after: readonly string[];
  /** Whether the table is left empty, although the delivery may count on its rows. */
  readonly losesRows: boolean;
  readonly hasForeignColumns?: boolean;
  /** The layout that lives on in it. */
  readonly layout?: Layout;
}

function indexOf(table: SqlTable, { names, driver }: Session): string[] {
  const isWanted = table.isUnique || (!driver.isColumnar && table.key.length > 0);
  return isWanted ? [createIndex(table, names, 'IF NOT EXISTS ')] : [];
}

function creation(table: SqlTable, session: Session): Pick<Preparation, 'before' | 'after'> {
  const { names, driver } = session;
  // An index is built sooner from all of its rows than row by row.
  const keyLater = driver.isServer ? [addPrimaryKey(table, names)] : [];
  return {
    before: [createTable(table, names, !driver.isServer)],
    after: hasPrimaryKey(table) ? keyLater : indexOf(table, session),
  };
}

/** `entry` is whatever is recorded under the table's name. `isOwn` says whether that is of this tree. */
export function prepareTable(
  session: Session,
  table: SqlTable,
  entry: Entry | undefined,
  isOwn: boolean,
  { kind, takeOver }: Delivery,
): Outcome<Preparation> {
  const { names, driver } = session;
  const sql = names.table(table.name);
  return steps(session, async function* () {
    const found = yield* this.columnsOf(table.name);
    if (found.length === 0) return ok({ ...creation(table, this), losesRows: isOwn });
    if (!isOwn && !takeOver && (yield* this.hasRows(table.name)))
      return notOwner(`The table ${quote(table.name)}`, entry?.commit.dataSet);
    const layout = entry?.layout;
    const { added, altered, hasOtherKey, foreign } = yield* differencesOf(
      table,
      found,
      layout,
      names.dialect,
    );

    if (hasOtherKey || (altered.length > 0 && !driver.isServer)) {
      if (foreign.length > 0)
        return mismatch(table.name, [
          `Its keys or types have changed, and making it anew would lose your ${quoteAll(foreign)}. Drop those columns, or the table.`,
        ]);
      const { before, after } = creation(table, this);
      return ok({ before: [`DROP TABLE ${sql}`, ...before], after, losesRows: true });
    }
    const changes = [
      ...added.map(
        (column) => `ADD COLUMN ${columnDefinition({ ...column, isRequired: false }, names)}`,
      ),
      ...altered.flatMap(({ name, type, isRequired }) => {
        const column = `ALTER COLUMN ${names.quote(name)}`;
        const isRetyped = found.some((one) => one.name === name && one.type !== type);
        return [
          ...(isRetyped ? [`${column} TYPE ${type} USING NULL`] : []),
          ...(isRequired ? [] : [`${column} DROP NOT NULL`]),
        ];
      }),
    ].map((change) => `ALTER TABLE ${sql} ${change}`);
    const index =
      layout || found.some((column) => column.isInPrimaryKey) ? [] : indexOf(table, this);
    // Unlike TRUNCATE, DELETE lets readers go on with the old rows.
    const emptying = kind === 'whole' ? [`DELETE FROM ${sql}`] : [];
    return ok({
      // DuckDB cannot alter a table whose rows the transaction has changed.
      before: driver.isServer ? [...emptying, ...changes] : [...changes, ...emptying],
      after: index,
      losesRows: altered.length > 0,
      hasForeignColumns: foreign.length > 0,
      layout,
    });
  });
}
