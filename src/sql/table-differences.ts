import { ok, type Result } from 'neverthrow';
import { fail, type LakeError, quote, quoteAll } from '../base/errors.js';
import type { ScalarType } from '../model/values/value-type.js';
import type { Dialect } from './dialect.js';
import { foldName } from './names.js';
import type { DeclaredColumn, SqlColumn, SqlTable } from './table-plan.js';

/** A column as the database describes it. */
export interface FoundColumn extends DeclaredColumn {
  readonly hasDefault: boolean;
  readonly isInPrimaryKey: boolean;
  /** Whether a foreign key refers to its table. */
  readonly isReferenced: boolean;
  /** Whether the database can drop its NOT NULL, as the table now is. */
  readonly canTakeNull: boolean;
}

/** What turtlelake last made of a table. It tells a change of the schema from an edit of the table. */
export interface Layout {
  /** The type of each column that it has written. */
  readonly types: readonly (readonly [name: string, type: string])[];
  /** What is in each column that it writes now. */
  readonly contents: readonly (readonly [name: string, content: string])[];
  readonly field?: string;
  readonly key: readonly string[];
  readonly isUnique: boolean;
}

export interface Differences {
  readonly added: readonly DeclaredColumn[];
  /** Columns of turtlelake's that need another type, or have to take null. */
  readonly altered: readonly DeclaredColumn[];
  readonly hasOtherKey: boolean;
  /** Whether the rows that are there lack some field, or have it in another place or form than new ones would. */
  readonly isRearranged: boolean;
  /** Columns that someone else added, and that would be lost with the table. */
  readonly foreign: readonly string[];
}

/** A time that is kept as text has as many digits as its type. */
function contentOf({ field, valueType }: SqlColumn): string {
  return valueType.kind.includes('time') ? `${field} ${(valueType as ScalarType).scale}` : field;
}

export function layoutOf(
  { columns, key, isUnique, field }: SqlTable,
  before: Layout | undefined,
): Layout {
  const own = columns.map(({ name, type }) => [name, type] as const);
  return {
    types: [...new Map([...(before?.types ?? []), ...own])],
    contents: columns.map((column) => [column.name, contentOf(column)]),
    field,
    key: key.map(({ name }) => name),
    isUnique,
  };
}

/** A field can leave the schema only in a whole run, so one that is not where it was has moved. */
function isRearranged({ columns, field }: SqlTable, layout: Layout): boolean {
  const now = new Map(columns.map((column) => [column.name, contentOf(column)]));
  return (
    layout.field !== field || layout.contents.some(([name, content]) => now.get(name) !== content)
  );
}

export function mismatch(table: string, reasons: readonly string[]): Result<never, LakeError> {
  return fail(
    'table-mismatch',
    `The table ${quote(table)} does not fit the data. ${reasons.join(' ')}`,
  );
}

/** How a table that exists has to change, or every way in which it does not fit. */
export function differencesOf(
  wanted: SqlTable,
  found: readonly FoundColumn[],
  layout: Layout | undefined,
  dialect: Dialect,
): Result<Differences, LakeError> {
  const fold = (name: string): string => foldName(name, dialect);
  const classOf = dialect.classOf ?? ((type: string) => type);
  const needed = new Map(wanted.columns.map((column) => [fold(column.name), column]));
  const declared = new Map(layout?.types.map(([name, type]) => [fold(name), classOf(type)]));
  const reasons: string[] = [];
  const altered: DeclaredColumn[] = [];

  for (const column of found) {
    const { name, type, isRequired, hasDefault } = column;
    const own = needed.get(fold(name));
    const isOurs = declared.get(fold(name)) === classOf(type);
    const hasOtherType = own !== undefined && classOf(own.type) !== classOf(type);
    const refusesNull = isRequired && (own ? !own.isRequired : !hasDefault);
    const shown = `Its column ${quote(name)}`;
    if (isOurs && (hasOtherType || refusesNull))
      altered.push(own ?? { name, type, isRequired: false });
    else if (hasOtherType)
      reasons.push(`${shown} is ${type || 'untyped'}, and has to be ${own.type}.`);
    else if (refusesNull)
      reasons.push(`${shown} is NOT NULL, and the data may have no value for it.`);
    needed.delete(fold(name));
  }
  const foreign = found.map(({ name }) => name).filter((name) => !declared.has(fold(name)));
  for (const { name } of needed.values()) {
    const alike = foreign.find((other) => other.toLowerCase() === name.toLowerCase());
    if (alike) reasons.push(`Its column ${quote(alike)} has to be spelled ${quote(name)}.`);
  }

  const key = wanted.key.map(({ name }) => name);
  const sameKey = (names: readonly string[]): boolean =>
    names.map(fold).sort().join('\0') === key.map(fold).sort().join('\0');
  const primary = found.filter((column) => column.isInPrimaryKey).map(({ name }) => name);
  if (layout === undefined && primary.length > 0 && key.length > 0 && !sameKey(primary))
    reasons.push(`Its primary key is ${quoteAll(primary)}, and has to be ${quoteAll(key)}.`);
  if (reasons.length > 0) return mismatch(wanted.name, reasons);
  const losesPrimaryKey = altered.some(
    ({ name, isRequired }) => !isRequired && primary.includes(name),
  );
  return ok({
    added: [...needed.values()],
    altered,
    hasOtherKey:
      layout !== undefined &&
      (!sameKey(layout.key) || layout.isUnique !== wanted.isUnique || losesPrimaryKey),
    isRearranged:
      layout !== undefined &&
      (isRearranged(wanted, layout) || layout.contents.some(([name]) => needed.has(fold(name)))),
    foreign,
  });
}
