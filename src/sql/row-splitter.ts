import { ElementReader } from '../formats/json/element-reader.js';
import { Batch } from '../model/batch.js';
import type { Table } from '../model/table.js';
import type { TableTree } from '../table/child-tables.js';
import type { TablePlan } from './table-plan.js';

interface Child {
  readonly column: number;
  readonly elements: ElementReader;
  readonly filler: TableFiller;
}

/** Fills the batch of one table of a tree, and those below it. */
class TableFiller {
  private readonly batch: Batch;
  /** After the leading columns, where each column is in the source. */
  private readonly sources: readonly number[];
  private readonly keys: readonly number[];
  private readonly children: readonly Child[];

  /** Adds its batch to `batches`, before those of its children. */
  constructor({ table, keys, children }: TableTree, source: Table, batches: Batch[]) {
    const columnOf = (name: string): number =>
      source.columns.findIndex(({ field }) => field === name);
    const leading = table.columns.length - (source.columns.length - children.length);
    batches.push((this.batch = new Batch(table)));
    this.sources = table.columns.slice(leading).map(({ field }) => columnOf(field));
    this.keys = keys.map((key) => table.columns.indexOf(key));
    this.children = children.map((child) => ({
      column: columnOf(child.source.field),
      elements: new ElementReader(child.element, true),
      filler: new TableFiller(child, child.element, batches),
    }));
  }

  /** `leading` is the canonical text of the columns that the source does not have. */
  add(leading: readonly (string | null)[], from: Batch, row: number): void {
    const { batch, sources } = this;
    let cell = batch.openRow(0);
    leading.forEach((text, column) => {
      if (text === null) batch.setNull(cell++);
      else batch.setText(cell++, batch.table.columns[column]!.type, text);
    });
    for (const source of sources) batch.copyCell(cell++, from, row * from.width + source);
    const added = batch.rowCount++;
    if (this.children.length === 0) return;
    const key = this.keys.map((column) => batch.text(added, column));
    for (const { column, elements, filler } of this.children) {
      const array = row * from.width + column;
      if (from.isNull(array)) continue;
      const records = elements.split(from, array);
      for (let index = 0; index < records.rowCount; index++)
        filler.add([...key, String(records.positions[index])], records, index);
    }
  }
}

/** Spreads rows over a plan's tables. */
export class RowSplitter {
  private readonly batches: Batch[] = [];
  private readonly root: TableFiller;
  private slice: string | undefined;

  /** `numbered` is the last `_row` so far. In a slice, rows are numbered from 1. */
  constructor(
    private readonly plan: TablePlan,
    source: Table,
    public numbered: number,
  ) {
    this.root = new TableFiller(plan.tree, source, this.batches);
  }

  /** A batch for each of the plan's tables, valid until the next call. */
  split(batch: Batch, slice: string | undefined): readonly Batch[] {
    const { hasSlices, numbersRows, tables } = this.plan;
    if (!hasSlices && tables.length === 1) return [batch];
    if (slice !== this.slice) [this.slice, this.numbered] = [slice, 0];
    for (const filled of this.batches) filled.clear();
    for (let row = 0; row < batch.rowCount; row++) {
      const leading = hasSlices ? [slice!] : [];
      if (numbersRows) leading.push(String(++this.numbered));
      this.root.add(leading, batch, row);
    }
    return this.batches;
  }
}
