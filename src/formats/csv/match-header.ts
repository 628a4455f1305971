import { ok, type Result } from 'neverthrow';
import { fail, type LakeError, quote, quoteAll } from '../../base/errors.js';
import { MAX_COLUMNS } from '../../base/limits.js';
import type { Column, Table } from '../../model/table.js';

export const UNKNOWN_COLUMN = -1;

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

export class HeaderMatcher {
  /** For each folding, the columns that answer to each name. */
  private readonly indexes: Map<string, number[]>[];

  constructor(private readonly table: Table) {
    this.indexes = FOLDINGS.map((fold) => {
      const index = new Map<string, number[]>();
      table.columns.forEach((column, position) => {
        for (const name of new Set(namesOf(column).map(fold))) {
          if (!index.get(name)?.push(position)) index.set(name, [position]);
        }
      });
      index.delete('');
      return index;
    });
  }

  /** How many different columns a line names. */
  score(cells: readonly string[]): number {
    return new Set(cells.flatMap((cell) => this.candidates(cell, FOLDINGS.length - 1))).size;
  }

  match(header: readonly string[]): Result<HeaderMatch, LakeError> {
    const cells = withoutTrailingBlanks(header);
    if (cells.length > MAX_COLUMNS)
      return fail('limit-exceeded', `The header has more than ${MAX_COLUMNS} columns.`);
    const targets = cells.map(() => UNKNOWN_COLUMN);
    const taken = new Set<number>();
    for (let strictness = 0; strictness < FOLDINGS.length; strictness++) {
      cells.forEach((cell, index) => {
        if (targets[index] !== UNKNOWN_COLUMN) return;
        const column = this.candidates(cell, strictness).find((candidate) => !taken.has(candidate));
        if (column === undefined) return;
        targets[index] = column;
        taken.add(column);
      });
    }

    const unmatched = cells.flatMap((cell, index) =>
      targets[index] === UNKNOWN_COLUMN ? [cell || `(column ${index + 1})`] : [],
    );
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
        ? 'If the file has no header, set csv.header to false. If it has another separator, set csv.delimiter.'
        : 'Correct the header, give the field an alias, or add "null" to its type.';
    const names = quoteAll(needed.map((column) => column.label));
    return fail('bad-header', `The header lacks ${names}. It has ${quoteAll(cells)}. ${advice}`);
  }

  private candidates(cell: string, strictness: number): readonly number[] {
    return this.indexes[strictness]!.get(FOLDINGS[strictness]!(cell)) ?? [];
  }
}
