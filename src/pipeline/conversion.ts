import { ok, Result, safeTry } from 'neverthrow';
import { fail, type LakeError } from '../base/errors.js';
import { type DeleteTest, deleteTestOf, keyFieldsOf } from '../dedupe/key-columns.js';
import type { KeyOptions } from '../dedupe/key-options.js';
import type { Format } from '../formats/format-of.js';
import type { CsvOptions, TextOptions } from '../formats/reader.js';
import { primaryKeyOf, type Table } from '../model/table.js';
import { spellingOptionsIn } from '../model/values/spelling.js';
import {
  type PartitionBy,
  type Partitioning,
  partitioningOf,
} from '../partition/row-partitions.js';
import type { RdfMapping } from '../rdf/mapping.js';
import { planGraph } from '../rdf/plan-graph.js';
import { planRows, type RowPlan } from '../rows/row-plan.js';
import { tableOfSchema } from '../table/build-table.js';
import type { AvroSchema } from '../table/parse-schema.js';
import { cursorColumnOf, type CursorOptions } from './cursor.js';

export const STRATEGIES = [
  'full-refresh',
  'full-refresh-append',
  'incremental-dedupe',
  'incremental-drop-and-load',
] as const;

export type Strategy = (typeof STRATEGIES)[number];

export interface ReadOptions extends TextOptions {
  /** By default it follows from a file's extension, or else from its first bytes. */
  readonly format?: Format;
  /** A JSONPath to the records in each JSON document, or in each object of an iterable. */
  readonly records?: string;
  readonly csv?: CsvOptions;
  /** Whether a bad row fails the run (the default), or is stored aside. */
  readonly onBadRow?: 'fail' | 'quarantine';
  /** The most rows that one run may quarantine. Default 1,000. */
  readonly maxBadRows?: number;
}

/** How a source becomes rows and RDF. It is plain JSON, so that it can be part of a task. */
export interface Conversion extends ReadOptions, KeyOptions {
  readonly entity: string;
  readonly schema: AvroSchema;
  /** Whether a value that would have given another schema has to stop the task. */
  readonly isInferred?: boolean;
  /** The columns in which such a value is a bad row instead. */
  readonly fixedColumns?: readonly string[];
  /** The URLs of modules. Functions cannot be part of a task, and come with its host. */
  readonly filter?: string;
  readonly transform?: string;
  readonly outputSchema?: AvroSchema;
  readonly rdf?: RdfMapping;
  readonly strategy?: Strategy;
  readonly cursor?: CursorOptions;
  readonly partitionBy?: PartitionBy;
  /** Whether the subject's fields stand in for unique keys that are not given. */
  readonly isKeyedBySubject?: boolean;
}

export interface ConversionPlan {
  /** What the input is read by. */
  readonly table: Table;
  readonly output: RowPlan;
  readonly deleteTest: DeleteTest | undefined;
  readonly cursorColumn: number | undefined;
  readonly partitioning: Partitioning | undefined;
}

/** The unique keys if none are given. */
function impliedKeys(
  table: Table,
  { entity, rdf, strategy, uniqueKeys, isKeyedBySubject }: Conversion,
): Result<string[], LakeError> {
  if (uniqueKeys || (strategy !== 'incremental-dedupe' && !isKeyedBySubject)) return ok([]);
  const fields =
    rdf && isKeyedBySubject
      ? planGraph(table, entity, rdf).map(
          ({ subject }) => subject?.columns.map((column) => table.columns[column]!.field) ?? [],
        )
      : ok(primaryKeyOf(table));
  const reason = isKeyedBySubject
    ? 'The store has dedupePerExecutor, which needs uniqueKeys, a primaryKey in the schema, or a subject template.'
    : 'The strategy "incremental-dedupe" needs uniqueKeys, or a primaryKey in the schema.';
  return fields.andThen((found) =>
    found.length > 0 ? ok(found) : fail('invalid-definition', reason),
  );
}

/** Everything about the output that needs its table. It reports every mistake that does not hide another. */
export function planOutput(
  table: Table,
  conversion: Conversion,
): Result<Omit<ConversionPlan, 'table'>, LakeError[]> {
  const {
    entity,
    rdf,
    deleted,
    cursor,
    partitionBy,
    outputSchema,
    isInferred = false,
  } = conversion;
  const given = outputSchema ?? conversion.schema;
  const schema = typeof given === 'string' ? given : JSON.stringify(given);
  const keys = impliedKeys(table, conversion).andThen((implied) =>
    keyFieldsOf(table, conversion, implied),
  );
  const spelling = spellingOptionsIn(conversion);
  const usable = keys.map((found) => (found.unique.length > 0 ? found : undefined));
  return Result.combineWithAllErrors([
    usable,
    planRows({ entity, schema, keys: usable.unwrapOr(undefined), rdf, spelling }, table),
    deleted ? deleteTestOf(table, deleted, isInferred && !outputSchema, spelling) : ok(undefined),
    cursor ? cursorColumnOf(table, cursor) : ok(undefined),
    partitionBy ? partitioningOf(table, partitionBy) : ok(undefined),
  ]).map(([, output, deleteTest, cursorColumn, partitioning]) => ({
    output,
    deleteTest,
    cursorColumn,
    partitioning,
  }));
}

export function planConversion(conversion: Conversion): Result<ConversionPlan, LakeError> {
  return safeTry(function* () {
    const table = yield* tableOfSchema(conversion.schema);
    const output = conversion.outputSchema ? yield* tableOfSchema(conversion.outputSchema) : table;
    return planOutput(output, conversion)
      .map((planned) => ({ table, ...planned }))
      .mapErr(([first]) => first!);
  });
}
