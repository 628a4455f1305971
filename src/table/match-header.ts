import { err, ok, type Result } from 'neverthrow';
import { fail, LakeError, quote, quoteAll } from '../base/errors.js';
import { MAX_COLUMNS } from '../base/limits.js';
import type { Column, Table } from '../model/table.js';

export const UNKNOWN_COLUMN = -1;

/** What stands for an empty cell of a header. */
export const UNNAMED = /^\(column \d+\)$/;

export interface HeaderMatch {
  /** For each cell of a record, the index of its column, or `UNKNOWN_COLUMN`. */
  readonly targets: readonly number[];
  /** Names in the header that the table does not have. */
  readonly skipped: readonly string[];
  /** The columns that the header lacks. */
  readonly absent: readonly number[];
}

/** From the strictest to the loosest, so that an exact name is never taken by a near one. */
const FOLDINGS: readonly ((name: string) => string)[] = [
  (name) => name,
  (name) => name.trim().normalize().toLowerCase(),
  (name) =>
    name
      .normalize()
      .toLowerCase()
      .replace(/[\s_.-]+/g, ''),
];

function namesOf({ name, field, label, path }: Column): string[] {
  return [label, field, name, path.map((step) => step.name).join('_'), ...path.at(-1)!.aliases];
}

export function withoutTrailingBlanks(cells: readonly string[]): readonly string[] {
  return cells.slice(0, cells.findLastIndex((cell) => cell.trim() !== '') + 1);
}

export function looseName(name: string): string {
  return FOLDINGS.at(-1)!(name) || name;
}

export function labelsOf(header: readonly string[]): string[] {
  return withoutTrailingBlanks(header).map((cell, index) => cell.trim() || `(column ${index + 1})`);
}

export function tooManyColumns(): LakeError {
  return new LakeError('limit-exceeded', `There are more than ${MAX_COLUMNS} columns.`);
}

export class HeaderMatcher {
  /** For each folding, the columns that answer to each name. */
  private readonly indexes: Map<string, number[]>[];

  constructor(private readonly table: Table) {
    this.indexes = FOLDINGS.map((fold) => {
      const index = new Map<string, number[]>();
      table.columns.forEach((column, position) => {
        for (const name of new Set(namesOf(column).map(fold)))
          index.getOrInsert(name, []).push(position);
      });
      index.delete('');
      return index;
    });
  }

  /** How many different columns a line names. */
  score(cells: readonly string[]): number {
    return new Set(cells.flatMap((cell) => this.candidates(cell, FOLDINGS.length - 1))).size;
  }

  /** The column of each label, or `UNKNOWN_COLUMN`. No column is given twice. */
  assign(labels: readonly string[]): number[] {
    const targets = labels.map(() => UNKNOWN_COLUMN);
    const taken = new Set<number>();
    for (let strictness = 0; strictness < FOLDINGS.length; strictness++) {
      labels.forEach((label, index) => {
        if (targets[index] !== UNKNOWN_COLUMN) return;
        const column = this.candidates(label, strictness).find(
          (candidate) => !taken.has(candidate),
        );
        if (column === undefined) return;
        targets[index] = column;
        taken.add(column);
      });
    }
    return targets;
  }

  match(header: readonly string[]): Result<HeaderMatch, LakeError> {
    const cells = labelsOf(header);
    if (cells.length > MAX_COLUMNS) return err(tooManyColumns());
    const targets = this.assign(cells);
    const taken = new Set(targets.filter((target) => target !== UNKNOWN_COLUMN));
    const unmatched = cells.filter((_, index) => targets[index] === UNKNOWN_COLUMN);
    const repeated = unmatched.find((cell) => this.candidates(cell, 1).length > 0);
    if (repeated !== undefined) {
      return fail(
        'bad-header',
        `The header names the column ${quote(repeated)} twice. Rename or remove one.`,
      );
    }
    const { columns } = this.table;
    const absent = columns.flatMap((_, index) => (taken.has(index) ? [] : [index]));
    const needed = absent
      .map((index) => columns[index]!)
      .filter(
        (column) =>
          taken.size === 0 || (!column.nullable && column.path.at(-1)!.default === undefined),
      );
    if (needed.length === 0) return ok({ targets, skipped: unmatched, absent });
    const advice =
      taken.size === 0
        ? 'Set csv.header to false if the file has none, csv.titleRows if it is further down, or csv.delimiter for another separator.'
        : 'Correct the header, give the field an alias, or add "null" to its type.';
    const names = quoteAll(needed.map((column) => column.label));
    return fail('bad-header', `The header lacks ${names}. It has ${quoteAll(cells)}. ${advice}`);
  }

  private candidates(cell: string, strictness: number): readonly number[] {
    return this.indexes[strictness]!.get(FOLDINGS[strictness]!(cell)) ?? [];
  }
}
