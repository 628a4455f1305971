import { quote } from '../base/errors.js';
import type { Column, Table } from '../model/table.js';
import { type DecimalNumber, parseNumber } from '../model/values/number-text.js';
import { parseJson } from '../model/values/parse-json.js';
import { fieldFor } from '../model/values/record.js';
import { STANDARD_SPELLING } from '../model/values/spelling.js';
import { branchesOf, branchOf } from '../model/values/union.js';
import { type Canonical, isScalar, Refusal, type ValueType } from '../model/values/value-type.js';

// How rows that were stored under one table are read under another.

/** Equal for types that hold the same values as the same text. */
function signatureOf(type: ValueType, above: readonly unknown[] = []): unknown {
  const inner = (slot: { type: ValueType; nullable?: boolean }): unknown => [
    slot.nullable,
    signatureOf(slot.type, type.kind === 'record' ? [...above, type.fields] : above),
  ];
  if (isScalar(type)) return [type.avro, type.maxLength];
  if (type.kind === 'union')
    return [type.branches.map((branch) => inner({ type: branch })), type.maxLength];
  if (type.kind !== 'record') return [type.kind, inner(type.element), type.maxLength];
  const depth = above.indexOf(type.fields);
  return depth >= 0
    ? depth
    : [type.fields.map((field) => [field.name, inner(field)]), type.maxLength];
}

/** Whether every value of `before` is one of `now`, with the same text. */
export function keepsText(before: ValueType, now: ValueType): boolean {
  if (before.kind === 'null') return true;
  if ((now.maxLength ?? Infinity) < (before.maxLength ?? Infinity)) return false;
  if (isScalar(before) && isScalar(now) && before.kind === now.kind) {
    const [was, is] = [before.avro, now.avro];
    if (now.kind === 'string' || (now.kind === 'integer' && is.type === 'long')) return true;
    if (now.kind === 'decimal')
      return was.scale === is.scale && Number(was.precision) <= Number(is.precision);
    if (now.kind === 'enum')
      return (was.symbols as string[]).every((name, at) => (is.symbols as string[])[at] === name);
    if (now.scale !== undefined) return before.scale! <= now.scale;
  }
  return JSON.stringify(signatureOf(before)) === JSON.stringify(signatureOf(now));
}

/** The column of `before` that a column goes on from, by its field or an alias. -1 if it is new. */
export function formerColumn(before: Table, { field, path }: Column): number {
  const same = before.columns.findIndex((column) => column.field === field);
  return same >= 0
    ? same
    : before.columns.findIndex(
        (column) =>
          column.path.length === path.length &&
          column.path.every(
            ({ name }, depth) => name === path[depth]!.name || path[depth]!.aliases.includes(name),
          ),
      );
}

/** The fields inside a nested value that its new type has no place for. */
function lostWithin(
  before: ValueType,
  now: ValueType,
  path: string,
  above: readonly unknown[] = [],
): string[] {
  return branchesOf(before).flatMap((was): string[] => {
    const [is, ...others] = branchesOf(now).filter(({ kind }) => kind === was.kind);
    if (is === undefined || others.length > 0) return [];
    if ('element' in was && 'element' in is)
      return lostWithin(was.element.type, is.element.type, path, above);
    if (was.kind !== 'record' || is.kind !== 'record' || above.includes(was.fields)) return [];
    return was.fields.flatMap(({ name, type }) => {
      const next = fieldFor(is, name);
      if (next) return lostWithin(type, next.type, `${path}.${name}`, [...above, was.fields]);
      return type.kind === 'null' ? [] : [`${path}.${name}`];
    });
  });
}

export interface ColumnChanges {
  /** Why the stored rows cannot be read under the new table. */
  readonly obstacles: readonly string[];
  /** Whether each stored value has to be converted, and may be refused. */
  readonly converts: boolean;
}

export function columnChanges(before: Table, now: Table): ColumnChanges {
  const formers = now.columns.map((column) => formerColumn(before, column));
  const dropped = before.columns.flatMap(({ type, field }, index) => {
    const next = now.columns[formers.indexOf(index)];
    return next ? lostWithin(type, next.type, field) : type.kind === 'null' ? [] : [field];
  });
  const required = now.columns.filter(
    ({ nullable, path }, index) =>
      formers[index] === -1 && !nullable && path.at(-1)!.default === undefined,
  );
  return {
    obstacles: [
      ...dropped.map(
        (field) =>
          `The stored rows would lose ${quote(field)}. Keep it in the schema, or name it in the aliases of its successor.`,
      ),
      ...required.map(
        ({ field }) =>
          `The stored rows have no ${quote(field)}. Add "null" to its type, or give it a default.`,
      ),
    ],
    converts: now.columns.some(({ type, nullable, field }, index) => {
      const former = before.columns[formers[index]!];
      if (!nullable && (former?.nullable ?? true)) return true;
      // Rows that kept an old name would lose their value once the alias is dropped.
      return former !== undefined && (former.field !== field || !keepsText(former.type, type));
    }),
  };
}

function isSameNumber(a: string, b: string): boolean {
  const [first, second] = [a, b].map(
    (text) => parseNumber(text, STANDARD_SPELLING, '') as DecimalNumber,
  );
  return first!.digits === second!.digits && first!.exponent === second!.exponent;
}

/** Canonical text of one type as that of another. It refuses a value that would change. */
export function convertText(text: string, from: ValueType, to: ValueType): Canonical {
  if (from.kind === 'union') {
    const [branch, own] = branchOf(from, text);
    return convertText(own, branch, to);
  }
  if (to.kind === 'string') return to.fromText(text + (from.suffix ?? ''), STANDARD_SPELLING);
  const isKeptAsValue = from.kind === 'bytes' || from.kind === 'fixed';
  const value = isKeptAsValue ? from.toValue(text) : parseJson(from.toJson(text));
  const converted = to.fromValue(value, { ...STANDARD_SPELLING, decimalSeparator: '.' }, 0);
  const isRounded =
    typeof converted === 'string' &&
    (to.kind === 'double' || to.kind === 'float') &&
    !isSameNumber(text, converted);
  return isRounded ? new Refusal(`A ${to.kind} would round it.`) : converted;
}
