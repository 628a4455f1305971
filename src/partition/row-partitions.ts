import { ok, Result } from 'neverthrow';
import { toBytes } from '../base/bytes.js';
import { fail, type LakeError, quote } from '../base/errors.js';
import { columnAt } from '../dedupe/key-columns.js';
import { badCell } from '../model/batch.js';
import type { Table } from '../model/table.js';
import { type DateOrTimestamp, isDate } from '../model/values/period.js';
import type { Spelling } from '../model/values/spelling.js';
import { isTemporal } from '../model/values/temporal.js';
import { timestampType } from '../model/values/timestamp.js';
import { Refusal, showValue } from '../model/values/value-type.js';

/** How much of a time's canonical text names its year, and so on. */
const LENGTHS = { year: 4, month: 7, day: 10, hour: 13 } as const;
const START_OF_TIME = '0001-01-01T00:00:00';

export type DateUnit = keyof typeof LENGTHS;
export const DATE_UNITS = Object.keys(LENGTHS) as DateUnit[];

/** The path of a field. A timestamp goes by its day in UTC, unless `by` says otherwise. */
export type PartitionBy = string | { readonly path: string; readonly by?: DateUnit };

/** The same, for one table. It is plain JSON. */
export interface Partitioning {
  readonly field: string;
  readonly by?: DateUnit;
}

/** A value's canonical text, or the start of a time's. Null has a partition of its own. */
export type Partition = string | null;

/** What Hive, Spark and DuckDB take for null in a folder's name. */
const NULL = '__HIVE_DEFAULT_PARTITION__';
const MOST_NAME_BYTES = 255;

export function pathOfPartitions(given: PartitionBy): string {
  return typeof given === 'string' ? given : given.path;
}

export function partitioningOf(table: Table, given: PartitionBy): Result<Partitioning, LakeError> {
  const path = pathOfPartitions(given);
  const by = typeof given === 'string' ? undefined : given.by;
  return columnAt(table, path).andThen(({ field, type: { kind } }) => {
    if (kind.endsWith('timestamp')) return ok({ field, by: by ?? 'day' });
    return by === undefined || kind === 'null' || (kind === 'date' && by !== 'hour')
      ? ok({ field, by })
      : fail(
          'invalid-definition',
          `${quote(path)} is of the type ${kind}, which has no ${by} to partition by. If the schema is inferred, one value that is no date makes it text; with a schema, that is a bad row.`,
        );
  });
}

export function partitionOf(text: string | null, { by }: Partitioning): Partition {
  return by && text !== null ? text.slice(0, LENGTHS[by]) : text;
}

/** The partition that the host means: by its name, or by any value that lies in it. */
export function partitionNamed(
  given: unknown,
  table: Table,
  partitioning: Partitioning,
  spelling: Spelling,
): Result<Partition, LakeError> {
  if (given === null) return ok(null);
  const { field, by } = partitioning;
  const { type, name } = table.columns.find((column) => column.field === field)!;
  const start = by && (typeof given === 'string' || typeof given === 'number') ? String(given) : '';
  const isName = by && start.length === LENGTHS[by] && /^\d{4}(?:-|$)/.test(start);
  if (by && !isName && /^\d{4}(?:-\d\d){0,2}$/.test(start) && start.length < LENGTHS[by])
    return fail(
      'invalid-options',
      `${quote(start)} is more than one partition, since each is one ${by}.`,
    );
  // Partitions are of days in UTC, so a date is one of those.
  const isDay =
    by && (typeof given === 'string' || isTemporal(given)) && isDate(given as DateOrTimestamp);
  const text = isName
    ? timestampType(3, false).fromText(start + START_OF_TIME.slice(start.length), {})
    : type.fromValue(given, isDay ? { ...spelling, zone: undefined } : spelling, 0);
  return text instanceof Refusal
    ? fail('invalid-options', badCell(text, name, showValue(given)).message)
    : ok(partitionOf(text, partitioning));
}

function escaped(text: string): string {
  return text.replace(/[^\p{L}\p{N}_. -]|[. ]$|^_(?=_HIVE_)/gu, (letter) =>
    Array.from(
      toBytes(letter),
      (byte) => `%${byte.toString(16).padStart(2, '0').toUpperCase()}`,
    ).join(''),
  );
}

/** The name of a partition's folder, such as `country=DE`. */
export function partitionFolder(field: string, partition: Partition): Result<string, LakeError> {
  const name = `${escaped(field)}=${partition === null ? NULL : escaped(partition)}`;
  return toBytes(name).length <= MOST_NAME_BYTES && (field + partition).isWellFormed()
    ? ok(name)
    : fail(
        'limit-exceeded',
        `It cannot name a partition, whose folder has up to ${MOST_NAME_BYTES} bytes. Partition by a field with short values.`,
        { location: { column: field, value: partition ?? undefined } },
      );
}

/** The inverse of `partitionFolder`. */
export function parsePartitionFolder(
  name: string,
): Result<{ field: string; partition: Partition }, LakeError> {
  const parse = Result.fromThrowable(() => {
    const [field = '', value = ''] = name.split('=');
    return {
      field: decodeURIComponent(field),
      partition: value === NULL ? null : decodeURIComponent(value),
    };
  });
  const found = parse().unwrapOr(undefined);
  return found && partitionFolder(found.field, found.partition).unwrapOr(undefined) === name
    ? ok(found)
    : fail('invalid-name', `${quote(String(name))} is not the name of a partition's folder.`);
}
