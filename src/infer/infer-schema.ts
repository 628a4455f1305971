import { ok, type Result } from 'neverthrow';
import { fail, type LakeError } from '../base/errors.js';
import type { Table } from '../model/table.js';
import { tableOfSchema } from '../table/build-table.js';
import { HeaderMatcher, UNKNOWN_COLUMN, UNNAMED } from '../table/match-header.js';
import { withAvroNames } from './field-names.js';
import { fits } from './fits.js';
import { emptyShape, memberShape, mergeInto, Seen, type Shape } from './shape.js';
import type { Findings } from './survey.js';
import { SchemaWriter } from './write-schema.js';

/** Puts CSV columns where a record would have them, matching them as a reader of the table will. */
function asRecord({ columns, records }: Findings, table: Table | undefined): Shape {
  const shape = mergeInto(emptyShape(), records, true);
  const found = Object.values(columns.members ?? {}).filter(
    (column) => !UNNAMED.test(column.label!) || (column.seen & ~Seen.Cell) !== 0,
  );
  const targets = table
    ? new HeaderMatcher(table).assign(found.map((column) => column.label!))
    : [];
  found.forEach((column, index) => {
    const names = table?.columns[targets[index] ?? UNKNOWN_COLUMN]?.path.map((field) => field.name);
    if (names === undefined) {
      const id =
        shape.members?.[`:${column.label}`]?.isNew === undefined
          ? `:${column.label}`
          : `::${index}`;
      mergeInto(memberShape(shape, id, column.label!, true), column).isNew = true;
    } else {
      mergeInto(
        names.reduce((outer, name) => memberShape(outer, `:${name}`, name, true), shape),
        column,
      );
    }
  });
  return shape;
}

/**
 * The schema for what a survey found. It starts from `stored`, or else from a schema that the input
 * declares, and differs from that only by new fields and wider types. Undefined if nothing was found.
 */
export function inferSchema(
  name: string,
  findings: Findings,
  stored: object | undefined,
): Result<object | undefined, LakeError> {
  const base = stored ?? (findings.declared && withAvroNames(findings.declared));
  const known: Result<Table | undefined, LakeError> =
    base === undefined ? ok(undefined) : tableOfSchema(base);
  return known.andThen((table) => {
    const shape = asRecord(findings, table);
    const members = Object.values(shape.members ?? {});
    const isFitting =
      table === undefined
        ? members.length === 0
        : fits(table.record, shape) && !members.some(({ isNew }) => isNew);
    // A field that a stored schema requires may be gone from this input, so all become nullable.
    const isLoose = stored === undefined || table!.columns.every(({ nullable }) => nullable);
    if (isFitting && isLoose) return ok(base);
    const writer = new SchemaWriter();
    const schema = writer.top(name, table?.record, shape);
    if (stored === undefined || writer.changes.length === 0)
      return ok(JSON.parse(JSON.stringify(schema)) as object);
    return fail(
      'schema-changed',
      `${writer.changes.join(' ')} Give a schema, or run with rebuild to infer a new one.`,
    );
  });
}
