import { err, ok } from 'neverthrow';
import * as v from 'valibot';
import { quote } from '../../base/errors.js';
import type { OptionRules } from '../../base/options.js';
import { finishing, type Outcome, steps } from '../../base/results.js';
import {
  type DeliveredRows,
  type Delivery,
  type Destination,
  type Holding,
  isSameCommit,
} from '../../ports/destination.js';
import { fitName, sqlNameRule } from '../../sql/names.js';
import { layoutOf } from '../../sql/table-differences.js';
import { planTables, type TablePlan } from '../../sql/table-plan.js';
import { checkSignal, Interrupt } from '../../work/interrupt.js';
import { overtaken } from '../errors.js';
import { CommitsTable } from './commits-table.js';
import type { Driver } from './driver.js';
import { type Preparation, prepareTable } from './prepare-table.js';
import { RowLoad } from './row-load.js';
import { Session } from './session.js';

export interface SqlTableOptions {
  /** Taken as one name, even if it has a dot. Child tables start with it. */
  readonly table: string;
}

export interface SchemaTableOptions extends SqlTableOptions {
  /** The database's schema, which has to exist. By default the connection's own. */
  readonly schema?: string;
}

export const tableRules: OptionRules<SqlTableOptions> = {
  table: v.pipe(
    sqlNameRule,
    v.check(
      (name) => !/^turtlelake_(?:commits|stage_.*)$/i.test(name),
      "is a name of turtlelake's own.",
    ),
  ),
};

export const schemaTableRules: OptionRules<SchemaTableOptions> = {
  ...tableRules,
  schema: v.optional(sqlNameRule),
};

type Answer = 'applied' | 'needs-whole';

/** A table with its children, in any database that has a driver. */
export class SqlDestination implements Destination {
  readonly label: string;

  private readonly root: string;

  constructor(
    private readonly driver: Driver,
    private readonly options: SchemaTableOptions,
  ) {
    this.root = fitName(options.table, driver.dialect);
    this.label = `The table ${quote(this.root)}`;
  }

  inspect(signal?: AbortSignal): Outcome<Holding> {
    const { root } = this;
    return this.open(signal, (session) =>
      steps(this, async function* () {
        // In this order, rows that another caller commits meanwhile are never seen without their commit.
        const isEmpty = !((yield* session.exists(root)) && (yield* session.hasRows(root)));
        const commits = new CommitsTable(session);
        const entries = commits.under(yield* commits.read(root), root);
        const commit = commits.find(entries, root)?.commit;
        let isDamaged = false;
        for (const { table, isRetired, commit: own } of entries)
          isDamaged ||= !isRetired && isSameCommit(own, commit) && !(yield* session.exists(table));
        return ok({ commit, isEmpty, isDamaged });
      }),
    );
  }

  apply(delivery: Delivery): Outcome<Answer> {
    const { driver, root } = this;
    const isChange = delivery.kind === 'change';
    return delivery.rows().andThen((rows) =>
      this.open(delivery.signal, (session) =>
        steps(this, async function* () {
          const { keys, hasSlices } = rows;
          const plan = yield* planTables(
            rows.table,
            { name: this.options.table, keys, hasSlices },
            driver.dialect,
          );
          const commits = new CommitsTable(session);
          const numbered = isChange ? commits.find(yield* commits.read(root), root)?.numbered : 0;
          const load = new RowLoad(session, plan, rows, isChange, numbered ?? 0);
          const commit = (): Outcome<Answer> =>
            session.transaction(() => this.commit(session, plan, load, delivery, rows));
          // An embedded database shares its connection with the host, whose writes must stay out of our transaction.
          return driver.isServer
            ? commit()
            : finishing(
                () =>
                  load
                    .dropStages()
                    .andThen(() => load.stage())
                    .andThen(commit),
                () => load.dropStages(),
              );
        }),
      ),
    );
  }

  private commit(
    session: Session,
    { tables }: TablePlan,
    load: RowLoad,
    delivery: Delivery,
    { standAlone, keys }: DeliveredRows,
  ): Outcome<Answer> {
    const { root } = this;
    const { kind, commit, after, takeOver } = delivery;
    const commits = new CommitsTable(session);
    return steps(this, async function* () {
      yield* commits.create();
      yield* session.lock(root);
      const entries = yield* commits.read(
        root,
        tables.map(({ name }) => name),
      );
      const tree = commits.under(entries, root);
      if (!isSameCommit(commits.find(tree, root)?.commit, after)) return overtaken(this.label);

      const own = tree.filter((entry) => takeOver || entry.commit.dataSetId === commit.dataSetId);
      const preparations: Preparation[] = [];
      for (const table of tables) {
        const entry = commits.find(entries, table.name);
        preparations.push(
          yield* prepareTable(
            session,
            table,
            entry,
            { isOwn: own.includes(entry!), isKeyedRoot: keys.length > 0 && table === tables[0] },
            delivery,
          ),
        );
      }
      const former = own.filter(
        (entry) =>
          !entry.isRetired && tables.every(({ name }) => commits.find(own, name) !== entry),
      );
      const isOutdated = former.length > 0 || preparations.some((one) => one.isOutdated);
      if (
        kind === 'change' &&
        ((isOutdated && !standAlone) || preparations.some((one) => one.isDestructive))
      )
        return ok<Answer>('needs-whole');

      for (const entry of kind === 'whole' ? former : []) {
        if (yield* session.exists(entry.table))
          yield* session.query(`DELETE FROM ${session.names.table(entry.table)}`);
        yield* commits.write([{ ...entry, commit, isRetired: true }]);
      }
      yield* session.run(preparations.toReversed().flatMap(({ before }) => before));
      yield* load.write(preparations[0]!.keepsRows ?? false);
      yield* session.run(preparations.flatMap(({ after }) => after));
      yield* commits.write(
        tables.map((table, index) => ({
          table: table.name,
          root,
          commit,
          layout: layoutOf(table, preparations[index]!.layout),
          numbered: load.numbered,
        })),
      );
      return checkSignal(delivery.signal).map((): Answer => 'applied');
    });
  }

  /** A server may keep it waiting, as on a lock. The work then ends by itself, before its commit. */
  private open<T>(
    signal: AbortSignal | undefined,
    work: (session: Session) => Outcome<T>,
  ): Outcome<T> {
    const interrupt = new Interrupt(this.driver.isServer ? signal : undefined);
    return finishing(
      () => interrupt.race(Session.open(this.driver, this.options.schema, this.label, work)),
      () => interrupt.release(),
    ).orElse((error) => checkSignal(signal).andThen(() => err(error)));
  }
}
