import type { Batch } from '../model/batch.js';
import type { Names } from './names.js';
import type { SqlColumn, SqlTable } from './table-plan.js';

// The statements that move rows from temporary tables into the real ones.

/**
 * The ways in which keys have been null, each a "0" or "1" for each part. Keys are matched one way at
 * a time, since a comparison that takes null for null cannot use an index.
 */
export class NullPatterns {
  readonly found = new Set<string>();

  constructor(private readonly key: readonly SqlColumn[]) {}

  note(batch: Batch): void {
    const { key } = this;
    const rows = key.every(({ isRequired }) => isRequired) ? 1 : batch.rowCount;
    for (let row = 0; row < rows; row++)
      this.found.add(
        key.map(({ index }) => Number(batch.isNull(row * batch.width + index))).join(''),
      );
  }
}

/** Deletes the rows of `table` that belong to the keys in `stage` which are null in this way. */
export function deleteKeys(
  table: SqlTable,
  stage: string,
  stagedKey: readonly SqlColumn[],
  pattern: string,
  names: Names,
): string {
  const parts = (key: readonly SqlColumn[], flag: string): SqlColumn[] =>
    key.filter((_, place) => pattern[place] === flag);
  const nullTests = (key: readonly SqlColumn[]): string =>
    parts(key, '1')
      .map(({ name }) => ` AND ${names.quote(name)} IS NULL`)
      .join('');
  const keys = `SELECT ${names.list(parts(stagedKey, '0'))} FROM ${stage} WHERE true${nullTests(stagedKey)}`;
  return `DELETE FROM ${names.table(table.name)} WHERE (${names.list(parts(table.key, '0'))}) IN (${keys})${nullTests(table.key)}`;
}

/** Deletes the rows whose keys `stage` lacks, and those with a null in theirs. */
export function deleteMissing({ name, key }: SqlTable, stage: string, names: Names): string[] {
  const matches = key.map(
    (part) => `${stage}.${names.quote(part.name)} = target.${names.quote(part.name)}`,
  );
  return [
    `CREATE INDEX ${stage}_key ON ${stage} (${names.list(key)})`,
    `DELETE FROM ${names.table(name)} AS target WHERE NOT EXISTS (SELECT 1 FROM ${stage} WHERE ${matches.join(' AND ')})`,
  ];
}

export function insertFrom(
  { name, columns, key, isUnique }: SqlTable,
  stage: string,
  names: Names,
): string {
  const list = names.list(columns);
  // In the order of the key, each page of its index is visited once.
  const order = isUnique ? ` ORDER BY ${names.list(key)}` : '';
  // Without the alias, a table named "excluded" would stand for the new row in an upsert.
  return `INSERT INTO ${names.table(name)} AS target (${list}) SELECT ${list} FROM ${stage}${order}`;
}

/** A row is updated in place, so it keeps the user's own columns, and rows that refer to it. */
export function upsertFrom(table: SqlTable, stage: string, names: Names): string {
  const key = names.list(table.key);
  const updates = table.columns
    .filter((column) => !table.key.includes(column))
    .map(({ name }) => `${names.quote(name)} = excluded.${names.quote(name)}`);
  const action = updates.length > 0 ? `UPDATE SET ${updates.join(', ')}` : 'NOTHING';
  return `${insertFrom(table, stage, names)} ON CONFLICT (${key}) DO ${action}`;
}
