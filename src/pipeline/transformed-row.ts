import { LakeError, quote } from '../base/errors.js';
import { valueFits } from '../infer/fits.js';
import type { Batch } from '../model/batch.js';
import { leafOf } from '../model/records.js';
import { isObject, type JsonObject } from '../model/values/nested.js';
import { entriesOf, typeAt } from '../model/values/record.js';
import { branchesOf } from '../model/values/union.js';
import { isScalar, showValue, type ValueType } from '../model/values/value-type.js';

// What a transform returns has to arrive whole: no key dropped, and no value bent to another type.

export function wouldBeLost(what: string): LakeError {
  return new LakeError(
    'invalid-definition',
    `The transform returned ${what}, which the schema would lose. Give an outputSchema that has it.`,
  );
}

/** The first key, at any depth of a value that the type accepts, for which it has no field. */
function firstUnknownKey(type: ValueType, value: unknown): string | undefined {
  if (isScalar(type) || (!Array.isArray(value) && !isObject(value))) return undefined;
  const members = entriesOf(value as JsonObject);
  const inBranches = branchesOf(type)
    .filter((branch) => branch.matches(value))
    .map((branch) => {
      for (const [key, member] of members) {
        const inner = typeAt(branch, key);
        const unknown =
          member === undefined ? undefined : inner ? firstUnknownKey(inner, member) : key;
        if (unknown !== undefined) return unknown;
      }
      return undefined;
    });
  return inBranches.includes(undefined) ? undefined : inBranches[0];
}

/** The row that a transform was given, if it is of the same table as the one it made. */
export interface GivenRow {
  readonly batch: Batch;
  readonly row: number;
  readonly values: readonly unknown[];
  readonly isInferred: boolean;
}

/** Checks the last row of `output` against the record that it was made from. */
export function checkTransformed(
  output: Batch,
  record: object,
  given: GivenRow | undefined,
): LakeError | undefined {
  const row = output.rowCount - 1;
  const { columns } = output.table;
  for (let index = 0; index < columns.length; index++) {
    const column = columns[index]!;
    const { type } = column;
    if (isScalar(type) && !given?.isInferred) continue;
    const value = leafOf(record, column);
    if (value === null || value === undefined) continue;
    if (typeof value !== 'object' && value === given?.values[index]) {
      // A decimal and a string are the same in JavaScript, so the row's own branch is kept.
      if (type.kind === 'union')
        output.setText(row * output.width + index, type, given.batch.text(given.row, index)!);
      continue;
    }
    const unknown = firstUnknownKey(type, value);
    if (unknown !== undefined) return wouldBeLost(`${quote(unknown)} in ${quote(column.field)}`);
    const isKept = !given?.isInferred || type.kind === 'decimal' || valueFits(type, value);
    // A nested value that is left alone has its decimals as text, as it was given them.
    if (
      !isKept &&
      (isScalar(type) || output.text(row, index) !== given.batch.text(given.row, index))
    ) {
      return wouldBeLost(
        `the ${typeof value} ${quote(showValue(value))} for the inferred ${type.kind} ${quote(column.field)}`,
      );
    }
  }
  return undefined;
}
