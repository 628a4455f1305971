import type { Batch } from '../model/batch.js';
import type { Table } from '../model/table.js';
import { compareBytes, type Order, orderOf } from '../model/values/order.js';
import type { ScalarType } from '../model/values/value-type.js';
import { compareNulls } from './rules.js';

/** Keys by the source fields that they name. It is plain JSON. */
export interface KeyFields {
  readonly unique: readonly string[];
  readonly sort: readonly { readonly field: string; readonly isDescending: boolean }[];
}

/** Every hash is from 0 up to this. */
export const HASHES = 2 ** 31;

// The steps of MurmurHash3. The stored format depends on them.
function mix(hash: number, word: number): number {
  const spread = Math.imul(word, 0xcc9e2d51);
  const mixed = hash ^ Math.imul((spread << 15) | (spread >>> 17), 0x1b873593);
  return (Math.imul((mixed << 13) | (mixed >>> 19), 5) + 0xe6546b64) | 0;
}

function avalanche(hash: number): number {
  const once = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

function compareCells(batch: Batch, a: number, b: number, order: Order, sign: number): number {
  if (batch.isNull(a) || batch.isNull(b)) return compareNulls(batch.isNull(a), batch.isNull(b));
  return Math.imul(
    order(batch.data, batch.start(a), batch.end(a), batch.start(b), batch.end(b)),
    sign,
  );
}

function isSameIn(columns: readonly number[], batch: Batch, a: number, b: number): boolean {
  const { width } = batch;
  for (let index = 0; index < columns.length; index++) {
    const column = columns[index]!;
    if (compareCells(batch, a * width + column, b * width + column, compareBytes, 1) !== 0)
      return false;
  }
  return true;
}

/** The keys of a table's rows. Cells hold canonical text, so equal values have equal bytes. */
export class RowKeys {
  readonly unique: readonly number[];
  readonly sort: readonly { column: number; order: Order; sign: number }[];
  private readonly all: readonly number[];

  constructor(
    readonly fields: KeyFields,
    { columns }: Table,
  ) {
    const columnOf = (name: string): number => columns.findIndex(({ field }) => field === name);
    this.all = columns.map((_, column) => column);
    this.unique = fields.unique.map(columnOf);
    this.sort = fields.sort.map(({ field, isDescending }) => ({
      column: columnOf(field),
      order: orderOf(columns[columnOf(field)]!.type as ScalarType),
      sign: isDescending ? -1 : 1,
    }));
  }

  /** Whether a column is one of the unique or sort keys, which are all that a tombstone keeps. */
  has(column: number): boolean {
    return this.unique.includes(column) || this.sort.some((key) => key.column === column);
  }

  /** It only routes: different keys may share one. */
  hash(batch: Batch, row: number): number {
    const { unique } = this;
    const { view } = batch.data;
    let hash = 0;
    for (let index = 0; index < unique.length; index++) {
      const cell = row * batch.width + unique[index]!;
      if (batch.isNull(cell)) {
        hash = mix(hash, -1);
        continue;
      }
      const start = batch.start(cell);
      const end = batch.end(cell);
      let at = start;
      for (; at + 4 <= end; at += 4) hash = mix(hash, view.getInt32(at, true));
      const rest = view.getInt32(at, true) & ((1 << ((end - at) << 3)) - 1);
      hash = mix(hash, rest | ((end - start) << 24));
    }
    return avalanche(hash) >>> 1;
  }

  hasKey(batch: Batch, row: number): boolean {
    const { unique } = this;
    for (let index = 0; index < unique.length; index++)
      if (!batch.isNull(row * batch.width + unique[index]!)) return true;
    return false;
  }

  isSameKey(batch: Batch, a: number, b: number): boolean {
    return isSameIn(this.unique, batch, a, b);
  }

  isSameRow(batch: Batch, a: number, b: number): boolean {
    return isSameIn(this.all, batch, a, b);
  }

  keyText(batch: Batch, row: number): string {
    return JSON.stringify(this.unique.map((column) => batch.text(row, column)));
  }

  compare(batch: Batch, a: number, b: number): number {
    const { sort } = this;
    const { width } = batch;
    for (let index = 0; index < sort.length; index++) {
      const { column, order, sign } = sort[index]!;
      const found = compareCells(batch, a * width + column, b * width + column, order, sign);
      if (found !== 0) return found;
    }
    return 0;
  }

  lacksSortValue(batch: Batch, row: number): boolean {
    return this.sort.every(({ column }) => batch.isNull(row * batch.width + column));
  }
}
