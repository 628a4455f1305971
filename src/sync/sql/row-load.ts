import { type Outcome, steps } from '../../base/results.js';
import { findColumn } from '../../model/table.js';
import type { DeliveredRows } from '../../ports/destination.js';
import {
  deleteKeys,
  deleteMissing,
  insertFrom,
  NullPatterns,
  upsertFrom,
} from '../../sql/merge-statements.js';
import { RowSplitter } from '../../sql/row-splitter.js';
import type { SqlColumn, TablePlan } from '../../sql/table-plan.js';
import type { Loader, LoadTarget } from './driver.js';
import type { Session } from './session.js';

function stage(suffix: string | number, columns: readonly SqlColumn[]): LoadTarget {
  return { sql: `turtlelake_stage_${suffix}`, columns };
}

/** Brings the rows of one delivery into a plan's tables. */
export class RowLoad {
  private readonly splitter: RowSplitter;
  private readonly stages: readonly LoadTarget[];
  /** Takes the keys of deleted rows, if the rows are merged by key. */
  private readonly gone: LoadTarget | undefined;
  private readonly putKeys: NullPatterns;
  private readonly goneKeys: NullPatterns;
  private isStaged = false;

  constructor(
    private readonly session: Session,
    private readonly plan: TablePlan,
    private readonly rows: DeliveredRows,
    isChange: boolean,
    numbered: number,
  ) {
    const { key } = plan.tables[0]!;
    const delivered = rows.keys.map((field, place) => ({
      ...key[place]!,
      index: findColumn(rows.table, field),
    }));
    this.splitter = new RowSplitter(plan, rows.table, numbered);
    this.stages = plan.tables.map(({ columns }, index) => stage(index, columns));
    this.gone = isChange && delivered.length > 0 ? stage('gone', delivered) : undefined;
    this.putKeys = new NullPatterns(delivered);
    this.goneKeys = new NullPatterns(delivered);
  }

  /** The last `_row` afterwards. */
  get numbered(): number {
    return this.splitter.numbered;
  }

  private get temporary(): LoadTarget[] {
    return [...this.stages, ...(this.gone ? [this.gone] : [])];
  }

  /** Reads the rows into temporary tables. */
  stage(): Outcome<void> {
    const { session } = this;
    const creations = this.temporary.map(({ sql, columns }) => {
      const parts = columns.map(({ name, type }) => `${session.names.quote(name)} ${type}`);
      return `CREATE TEMPORARY TABLE ${sql} (${parts.join(', ')})`;
    });
    this.isStaged = true;
    return session.run(creations).andThen(() => this.load(this.stages));
  }

  dropStages(): Outcome<void> {
    return this.session.run(this.temporary.map(({ sql }) => `DROP TABLE IF EXISTS ${sql}`));
  }

  /** For use in the transaction. If it `keepsRows`, the root has not been emptied, even for a whole delivery. */
  write(keepsRows: boolean): Outcome<void> {
    const { session, plan, rows } = this;
    const { names } = session;
    return steps(this, async function* () {
      for (const { name, key } of rows.droppedSlice === undefined ? [] : plan.tables.toReversed()) {
        const statement = `DELETE FROM ${names.table(name)} WHERE ${names.quote(key[0]!.name)} = $1`;
        yield* session.query(statement, [rows.droppedSlice!]);
      }
      if (this.isStaged) return session.run(this.merge(keepsRows));
      if (this.gone === undefined && !keepsRows)
        return this.load(plan.tables.map((table) => ({ ...table, sql: names.table(table.name) })));
      yield* this.stage();
      yield* session.run(this.merge(keepsRows));
      return this.dropStages();
    });
  }

  private merge(keepsRows: boolean): string[] {
    const { stages, gone } = this;
    const { names } = this.session;
    const { tables } = this.plan;
    const upserted = keepsRows || (gone && !this.session.driver.isColumnar) ? tables[0] : undefined;
    const missing = keepsRows && !gone ? deleteMissing(tables[0]!, stages[0]!.sql, names) : [];
    const deletions = tables.toReversed().flatMap((table) => {
      const from = ({ sql }: LoadTarget, patterns: string[]): string[] =>
        patterns.map((pattern) => deleteKeys(table, sql, gone!.columns, pattern, names));
      // An upsert replaces a row of the root, unless its key has a null.
      const replaced = [...this.putKeys.found].filter(
        (pattern) => table !== upserted || pattern.includes('1'),
      );
      return gone ? [...from(gone, [...this.goneKeys.found]), ...from(stages[0]!, replaced)] : [];
    });
    const additions = tables.map((table, index) =>
      (table === upserted ? upsertFrom : insertFrom)(table, stages[index]!.sql, names),
    );
    return [...missing, ...deletions, ...additions];
  }

  private load(targets: readonly LoadTarget[]): Outcome<void> {
    const { session, gone, splitter } = this;
    return steps(this, async function* () {
      const loaders: Loader[] = [];
      for (const target of [...targets, ...(gone ? [gone] : [])])
        loaders.push(yield* session.attempt(() => session.connection.loader(target)));
      const read = await this.rows.read({
        put: (batch, slice) =>
          session.attempt(async () => {
            if (gone) this.putKeys.note(batch);
            for (const [index, rows] of splitter.split(batch, slice).entries())
              await loaders[index]!.add(rows);
          }),
        delete: (batch) =>
          session.attempt(() => (this.goneKeys.note(batch), loaders.at(-1)!.add(batch))),
      });
      // Also after a failure, so that no statement is still under way when the transaction ends.
      let outcome = read;
      for (const loader of loaders) {
        const finished = await session.attempt(() => loader.finish());
        outcome = outcome.andThen(() => finished);
      }
      return outcome;
    });
  }
}
