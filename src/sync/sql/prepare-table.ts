import { ok, type Result } from 'neverthrow';
import { type LakeError, quote, quoteAll } from '../../base/errors.js';
import { type Outcome, steps } from '../../base/results.js';
import type { Delivery } from '../../ports/destination.js';
import {
  addPrimaryKey,
  columnDefinition,
  createIndex,
  createTable,
  hasPrimaryKey,
} from '../../sql/ddl.js';
import type { Names } from '../../sql/names.js';
import { differencesOf, type Layout, mismatch } from '../../sql/table-differences.js';
import type { DeclaredColumn, SqlTable } from '../../sql/table-plan.js';
import { notOwner } from '../errors.js';
import type { Entry } from './commits-table.js';
import type { Session } from './session.js';

/** What makes one table ready for a delivery. */
export interface Preparation {
  /** The statements before the rows go in, and after. */
  readonly before: readonly string[];
  readonly after: readonly string[];
  /** Whether `before` would destroy values, and so suits only a whole delivery. */
  readonly isDestructive?: boolean;
  /** Whether the rows of earlier deliveries are gone, or do not match the new ones. */
  readonly isOutdated?: boolean;
  /** Whether its rows have to be updated in place, for the sake of the user's columns or references. */
  readonly keepsRows?: boolean;
  /** The layout that lives on in it. */
  readonly layout?: Layout;
}

function indexOf(table: SqlTable, { names, driver }: Session): string[] {
  const isWanted = table.isUnique || (!driver.isColumnar && table.key.length > 0);
  // A table that was renamed keeps its index, and so that name.
  return isWanted ? [createIndex(table, names, crypto.randomUUID().slice(0, 8))] : [];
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

/** Unless that would lose what the user has added. */
function recreation(
  table: SqlTable,
  session: Session,
  {
    cause,
    foreign,
    isReferenced,
  }: { cause: string; foreign: readonly string[]; isReferenced: boolean },
): Result<Preparation, LakeError> {
  if (foreign.length > 0 || isReferenced) {
    const lost = isReferenced ? 'the foreign keys that refer to it' : `your ${quoteAll(foreign)}`;
    return mismatch(table.name, [
      `${cause}, and making the table anew would lose ${lost}. Drop those, or the table.`,
    ]);
  }
  const { before, after } = creation(table, session);
  const drop = `DROP TABLE ${session.names.table(table.name)}`;
  return ok({ before: [drop, ...before], after, isDestructive: true });
}

function alterations(
  table: SqlTable,
  column: DeclaredColumn,
  { isRetyped, keepsRows }: { isRetyped: boolean; keepsRows: boolean },
  names: Names,
): string[] {
  const name = names.quote(column.name);
  // The snapshot fills the column again. Only a key has to outlast that.
  const isKey = table.key.some((part) => part.name === column.name);
  const using = isKey ? `CAST(CAST(${name} AS TEXT) AS ${column.type})` : 'NULL';
  return [
    ...(!column.isRequired || (keepsRows && !isKey) ? ['DROP NOT NULL'] : []),
    ...(isRetyped ? [`TYPE ${column.type} USING ${using}`] : []),
  ].map((change) => `ALTER COLUMN ${name} ${change}`);
}

/** `entry` is whatever is recorded under the table's name. `isOwn` says whether the delivery's data set wrote it. */
export function prepareTable(
  session: Session,
  table: SqlTable,
  entry: Entry | undefined,
  { isOwn, isKeyedRoot }: { isOwn: boolean; isKeyedRoot: boolean },
  { kind, takeOver, commit }: Delivery,
): Outcome<Preparation> {
  const { names, driver } = session;
  const sql = names.table(table.name);
  return steps<Session, Preparation>(session, async function* () {
    const found = yield* this.columnsOf(table.name);
    if (found.length === 0)
      return ok({ ...creation(table, this), isOutdated: isOwn && !entry!.isRetired });
    if (!isOwn && !takeOver && (yield* this.hasRows(table.name)))
      return notOwner(`The table ${quote(table.name)}`, entry?.commit.dataSet);
    const layout = entry?.layout;
    const { isReferenced, canTakeNull } = found[0]!;
    const { added, altered, hasOtherKey, isRearranged, foreign } = yield* differencesOf(
      table,
      found,
      layout,
      names.dialect,
    );

    const isRetyped = ({ name, type }: { name: string; type: string }): boolean =>
      found.some((one) => one.name === name && one.type !== type);
    const rigid = altered.filter((column) => (isRetyped(column) ? !driver.isServer : !canTakeNull));
    if (hasOtherKey || rigid.length > 0) {
      const cause = hasOtherKey
        ? 'Its keys have changed'
        : `The database cannot alter ${quoteAll(rigid.map(({ name }) => name))} in place`;
      return recreation(table, this, { cause, foreign, isReferenced });
    }
    const keepsRows =
      isKeyedRoot &&
      entry?.commit.dataSetId === commit.dataSetId &&
      (foreign.length > 0 || isReferenced);
    const changes = [
      ...added.map(
        (column) => `ADD COLUMN ${columnDefinition({ ...column, isRequired: false }, names)}`,
      ),
      ...altered.flatMap((column) =>
        alterations(table, column, { isRetyped: isRetyped(column), keepsRows }, names),
      ),
    ].map((change) => `ALTER TABLE ${sql} ${change}`);
    const index =
      layout || found.some((column) => column.isInPrimaryKey) ? [] : indexOf(table, this);
    // Unlike TRUNCATE, DELETE lets readers go on with the old rows.
    const emptying = kind === 'whole' && !keepsRows ? [`DELETE FROM ${sql}`] : [];
    return ok({
      // DuckDB cannot alter a table whose rows the transaction has changed.
      before: driver.isServer ? [...emptying, ...changes] : [...changes, ...emptying],
      after: index,
      isDestructive: altered.some(isRetyped),
      isOutdated: isRearranged && !entry!.isRetired,
      keepsRows,
      layout,
    });
  });
}
