import { quote } from '../base/errors.js';
import type { Column, Table } from '../model/table.js';
import { fieldFor } from '../model/values/record.js';
import { branchesOf } from '../model/values/union.js';
import { isScalar, type ValueType } from '../model/values/value-type.js';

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
