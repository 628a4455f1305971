import { ok } from 'neverthrow';
import * as v from 'valibot';
import { quote } from '../../base/errors.js';
import type { OptionRules } from '../../base/options.js';
import { finishing, type Outcome, steps } from '../../base/results.js';
import {
  type Delivery,
  type Destination,
  type Holding,
  isSameCommit,
} from '../../ports/destination.js';
import { fitName, nameRule, Names } from '../../sql/names.js';
import { layoutOf } from '../../sql/table-differences.js';
import { planTables, type TablePlan } from '../../sql/table-plan.js';
import { checkSignal, overtaken } from '../errors.js';
import { CommitsTable } from './commits-table.js';
import type { Driver } from './driver.js';
import { type Preparation, prepareTable } from './prepare-table.js';
import { RowLoad } from './row-load.js';
import { Session } from './session.js';

export interface TableOptions {
  /** Taken as one name, even if it has a dot. Child tables start with it. */
  readonly table: string;
}

export interface SchemaTableOptions extends TableOptions {
  /** The database's schema, which has to exist. By default the connection's own. */
  readonly schema?: string;
}

export const tableRules: OptionRules<TableOptions> = {
  table: v.pipe(
    nameRule,
    v.check(
      (name) => !/^turtlelake_(?:commits|stage_.*)$/i.test(name),
      "is a name of turtlelake's own.",
    ),
  ),
};

export const schemaTableRules: OptionRules<SchemaTableOptions> = {
  ...tableRules,
  schema: v.optional(nameRule),
};

type Answer = 'applied' | 'needs-whole';

/** A table with its children, in any database that has a driver. */
export class SqlDestination implements Destination {
  readonly label: string;
  private readonly names: Names;
  private readonly root: string;

  constructor(
    private readonly driver: Driver,
    private readonly options: SchemaTableOptions,
  ) {
    this.names = new Names(driver.dialect, options.schema);
    this.root = fitName(options.table, driver.dialect);
    this.label = `The table ${quote(this.root)}`;
  }

  inspect(): Outcome<Holding> {
    const { root } = this;
    return this.open((session) =>
      steps(this, async function* () {
        // In this order, rows that another caller commits meanwhile are never seen without their commit.
        const isEmpty = !((yield* session.exists(root)) && (yield* session.hasRows(root)));
        const commits = new CommitsTable(session);
        const own = commits.ownedBy(yield* commits.read(root), root);
        let isDamaged = false;
        for (const { table } of own) isDamaged ||= !(yield* session.exists(table));
        return ok({ commit: commits.find(own, root)?.commit, isEmpty, isDamaged });
      }),
    );
  }

  apply(delivery: Delivery): Outcome<Answer> {
    const { driver, root } = this;
    const isChange = delivery.kind === 'change';
    return delivery.rows().andThen((rows) =>
      this.open((session) =>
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
            session.transaction(() => this.commit(session, plan, load, delivery));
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
  ): Outcome<Answer> {
    const { root, names } = this;
    const { kind, commit, after } = delivery;
    const commits = new CommitsTable(session);
    return steps(this, async function* () {
      yield* commits.create();
      yield* session.lock(root);
      const entries = yield* commits.read(
        root,
        tables.map(({ name }) => name),
      );
      const own = commits.ownedBy(entries, root);
      if (!isSameCommit(commits.find(own, root)?.commit, after)) return overtaken(this.label);

      const preparations: Preparation[] = [];
      for (const table of tables) {
        const entry = commits.find(entries, table.name);
        const isOwn = commits.find(own, table.name) !== undefined;
        preparations.push(yield* prepareTable(session, table, entry, isOwn, delivery));
      }
      const former = own.filter((entry) =>
        tables.every(({ name }) => commits.find(own, name) !== entry),
      );
      if (kind === 'change' && preparations.some(({ losesRows }) => losesRows))
        return ok<Answer>('needs-whole');

      for (const entry of kind === 'whole' ? former : []) {
        if (yield* session.exists(entry.table))
          yield* session.query(`DELETE FROM ${names.table(entry.table)}`);
        yield* commits.remove(entry);
      }
      yield* session.run(preparations.toReversed().flatMap(({ before }) => before));
      yield* load.write(!this.driver.isColumnar || preparations[0]!.hasForeignColumns === true);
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

  private open<T>(work: (session: Session) => Outcome<T>): Outcome<T> {
    return Session.open(this.driver, this.names, this.label, work);
  }
}
