import { Size } from '../../model/batch.js';
import type { Column, Table } from '../../model/table.js';
import type { Spelling } from '../../model/values/spelling.js';
import { type QuickReader, Refusal } from '../../model/values/value-type.js';
import type { Layout } from './find-layout.js';

/** What to do with the cell at one position of each record, decided once for a file. */
export interface CellPlan {
  /** Undefined for a cell that is skipped, or that lies past the header. */
  readonly column: Column | undefined;
  /** The cell's place in its row. Skipped cells go to the spare cell after the row. */
  readonly target: number;
  readonly quick: QuickReader | undefined;
  /** Text of up to this many bytes is taken as it stands. It is -1 for any other type. */
  readonly textBytes: number;
  readonly emptySize: number;
  readonly isRequired: boolean;
}

/** A quick reader would take a separator from this set for a part of its value. */
const PART_OF_VALUES = /[\w+\-.: ]/;
const ANY_LENGTH = 2 ** 30 - 1;

/** One plan for each cell of a record, and a last one for any cells past those. */
export function planCells(
  { columns }: Table,
  { targets, delimiter }: Layout,
  spelling: Spelling,
  nullValues: readonly string[],
): CellPlan[] {
  const isSafeDelimiter = !PART_OF_VALUES.test(String.fromCharCode(delimiter));
  const plans = targets.map((target): CellPlan => {
    const column = columns[target];
    if (column === undefined) return skipping(columns.length, ANY_LENGTH);
    const { type, nullable } = column;
    const isString = type.kind === 'string';
    const couldTakeNull = nullValues.some(
      (text) => !(type.fromText(text, spelling) instanceof Refusal),
    );
    return {
      column,
      target,
      quick: isSafeDelimiter && !couldTakeNull ? type.quickReader?.(spelling) : undefined,
      textBytes:
        isString && !couldTakeNull ? Math.min(type.maxLength ?? ANY_LENGTH, ANY_LENGTH) : -1,
      emptySize: isString && !nullable ? 0 : Size.Null,
      isRequired: !isString && !nullable,
    };
  });
  return [...plans, skipping(columns.length, -1)];
}

function skipping(target: number, textBytes: number): CellPlan {
  return {
    column: undefined,
    target,
    quick: undefined,
    textBytes,
    emptySize: Size.Null,
    isRequired: false,
  };
}
