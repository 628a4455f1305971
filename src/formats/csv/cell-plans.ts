import { Byte, repeatedByte, skipPlainText } from '../../base/bytes.js';
import { Size } from '../../model/batch.js';
import type { Column, Table } from '../../model/table.js';
import type { Spelling } from '../../model/values/spelling.js';
import { type QuickReader, Refusal, type SpanReader } from '../../model/values/value-type.js';
import { collectionReader } from '../json/collection-reader.js';
import type { Layout } from './find-layout.js';
import { respelledReader } from './respelled-cell.js';

/** What to do with the cell at one position of each record, decided once for a file. */
export interface CellPlan {
  /** Undefined for a cell that is skipped, or that lies past the header. */
  readonly column: Column | undefined;
  /** The cell's place in its row. Skipped cells go to the spare cell after the row. */
  readonly target: number;
  readonly readBare: QuickReader;
  /** Starts after the opening quote. */
  readonly readQuoted: QuickReader;
  /** For a cell that those two left, once its quotes are off. */
  readonly readContent: SpanReader | undefined;
  /** Text of up to this many bytes is taken as it stands. It is -1 for any other type. */
  readonly textBytes: number;
  readonly emptySize: number;
  readonly isRequired: boolean;
}

/** A quick reader would take a separator from this set for a part of its value. */
const PART_OF_VALUES = /[\w+\-.:/= ]/;
const ANY_LENGTH = 2 ** 30 - 1;

/** Takes text that is not empty, is not padded, and has nothing to escape. */
function quickText(stop: number, mostBytes: number): QuickReader {
  const stops = repeatedByte(stop);
  return (batch, at, cell) => {
    const { bytes, view } = batch.data;
    const end = skipPlainText(view, at, stops);
    if (
      end === at ||
      end - at > mostBytes ||
      bytes[at] === Byte.Space ||
      bytes[end - 1] === Byte.Space
    )
      return -1;
    batch.setPlain(cell, at, end);
    return end;
  };
}

/** One plan for each cell of a record, and a last one for any cells past those. */
export function planCells(
  { columns }: Table,
  { targets, delimiter }: Layout,
  spelling: Spelling,
  nullValues: readonly string[],
  isInferred: boolean,
): CellPlan[] {
  const isSafeDelimiter = !PART_OF_VALUES.test(String.fromCharCode(delimiter));
  const plan = (
    column: Column | undefined,
    target: number,
    quick: QuickReader | undefined,
    textBytes: number,
    readContent?: SpanReader,
  ): CellPlan => {
    const isRequired = column?.nullable === false;
    const isString = column?.type.kind === 'string';
    return {
      column,
      target,
      readBare: quick ?? quickText(delimiter, textBytes),
      readQuoted: quick ?? quickText(Byte.Quote, textBytes),
      readContent,
      textBytes,
      emptySize: isRequired && isString ? 0 : Size.Null,
      isRequired: isRequired && !isString,
    };
  };

  const plans = targets.map((target) => {
    const column = columns[target];
    if (column === undefined)
      return plan(column, columns.length, undefined, isInferred ? -1 : ANY_LENGTH);
    const { type } = column;
    if (nullValues.some((text) => !(type.fromText(text, spelling) instanceof Refusal)))
      return plan(column, target, undefined, -1);
    if (type.kind === 'string')
      return plan(column, target, undefined, Math.min(type.maxLength ?? ANY_LENGTH, ANY_LENGTH));
    const quick = isSafeDelimiter ? type.quickReader?.(spelling) : undefined;
    const readContent =
      respelledReader(type, spelling, isInferred) ??
      collectionReader(type, { spelling, isInferred: false, depth: 0, isCanonical: false });
    return plan(column, target, quick, -1, readContent);
  });
  return [...plans, plan(undefined, columns.length, undefined, -1)];
}
