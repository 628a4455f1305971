import { ok, Result } from 'neverthrow';
import { combineMistakes, fail, type LakeError, quote, quoteAll } from '../base/errors.js';
import { suggest } from '../base/suggest.js';
import { type Batch, cellTest } from '../model/batch.js';
import { type Column, findColumn, type Table } from '../model/table.js';
import { booleanType } from '../model/values/boolean.js';
import {
  spellingOf,
  spellingOfHost,
  type SpellingOptions,
  STANDARD_SPELLING,
} from '../model/values/spelling.js';
import { isScalar, Refusal } from '../model/values/value-type.js';
import { type DeleteMarker, inFull, isDescending, type KeyOptions } from './key-options.js';
import { splitKeyPaths } from './key-paths.js';
import type { KeyFields } from './row-keys.js';

// Key paths as the columns of a table.

export interface DeleteTest {
  readonly column: number;
  isDelete(batch: Batch, row: number): boolean;
}

function fieldAt(path: string): Result<string, LakeError> {
  return splitKeyPaths([path]).andThen(({ routes }) => {
    const route = routes.get(path)!;
    return route.every((turn) => typeof turn === 'string')
      ? ok(route.join('.'))
      : fail(
          'invalid-path',
          `${quote(path)} leads into an array, and a key has to be a column. Copy the value to a field in a transform.`,
        );
  });
}

export function columnAt(table: Table, path: string): Result<Column, LakeError> {
  return fieldAt(path).andThen((name) => {
    const column = table.columns[findColumn(table, name)];
    if (column && isScalar(column.type)) return ok(column);
    const fields = table.columns.map(({ field }) => field);
    const inner = fields.filter((field) => field.startsWith(`${name}.`));
    const reason = column
      ? `It is of the type ${column.type.kind}, and has to be a single value of one type.`
      : inner.length > 0
        ? `It is a record. Name its fields: ${quoteAll(inner)}.`
        : `There is no field ${quote(name)}. ${suggest(name, fields)}`;
    return fail('invalid-path', `${quote(path)} does not name a column. ${reason}`);
  });
}

/** `fallback` names the unique keys if the options do not. */
export function keyFieldsOf(
  table: Table,
  { uniqueKeys = [], sortKeys = [] }: KeyOptions,
  fallback: readonly string[],
): Result<KeyFields, LakeError> {
  const sortsBy = sortKeys.map(inFull);
  const paths = [...uniqueKeys, ...sortsBy.map(({ path }) => path)];
  return Result.combineWithAllErrors(paths.map((path) => columnAt(table, path)))
    .mapErr((mistakes) => combineMistakes(mistakes, 'invalid-path'))
    .map((columns) => {
      const fields = columns.map(({ field }) => field);
      const unique = fields.splice(0, uniqueKeys.length);
      return {
        unique: [...new Set(unique.length > 0 ? unique : fallback)],
        sort: fields.map((field, index) => ({
          field,
          isDescending: isDescending(sortsBy[index]!),
        })),
      };
    });
}

/** Inference takes flags such as 0 and 1, or Y and N, for numbers or text. */
function flagTest(column: number, equals: boolean): DeleteTest['isDelete'] {
  return (batch, row) =>
    booleanType.fromText(batch.text(row, column) ?? '', STANDARD_SPELLING) === String(equals);
}

/** Undefined if no row can be a delete: inferred schemas get the marker only with the first. */
export function deleteTestOf(
  table: Table,
  { path, equals }: DeleteMarker,
  isInferred: boolean,
  options: SpellingOptions,
): Result<DeleteTest | undefined, LakeError> {
  const isYetToCome = (name: string): boolean =>
    isInferred && (table.columns[findColumn(table, name)]?.type.kind ?? 'null') === 'null';
  return fieldAt(path).andThen((name) =>
    isYetToCome(name)
      ? ok(undefined)
      : columnAt(table, path).andThen((column) => {
          const index = table.columns.indexOf(column);
          if (isInferred && typeof equals === 'boolean' && column.type.kind !== 'boolean')
            return ok({ column: index, isDelete: flagTest(index, equals) });
          const isSpelled =
            typeof equals === 'string' && equals.includes(',') && options.decimalSeparator === ',';
          const text = column.type.fromValue(
            equals,
            (isSpelled ? spellingOf : spellingOfHost)(options),
            0,
          );
          if (!(text instanceof Refusal))
            return ok({ column: index, isDelete: cellTest(index, text) });
          return isInferred
            ? ok(undefined)
            : fail(
                'invalid-definition',
                `"deleted.equals" does not fit ${quote(path)}. ${text.reason}`,
              );
        }),
  );
}
