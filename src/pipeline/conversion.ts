import { Result } from 'neverthrow';
import type { LakeError } from '../base/errors.js';
import type { Format } from '../formats/format-of.js';
import type { CsvOptions, TextOptions } from '../formats/reader.js';
import type { Table } from '../model/table.js';
import type { RdfMapping } from '../rdf/mapping.js';
import { planGraph } from '../rdf/plan-graph.js';
import type { GraphPlan } from '../rdf/plan.js';
import { tableOfSchema } from '../table/build-table.js';
import type { AvroSchema } from '../table/parse-schema.js';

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

/** How a source becomes RDF. It is plain JSON, so that it can be part of a task. */
export interface Conversion extends ReadOptions {
  readonly entity: string;
  readonly schema: AvroSchema;
  /** Whether a value that would have given another schema has to stop the task. */
  readonly isInferred?: boolean;
  /** The URLs of modules. Functions cannot be part of a task, and come with its host. */
  readonly filter?: string;
  readonly transform?: string;
  readonly outputSchema?: AvroSchema;
  readonly rdf: RdfMapping;
}

export interface ConversionPlan {
  /** What the input is read by. */
  readonly table: Table;
  readonly graph: GraphPlan;
}

export function planConversion({
  schema,
  outputSchema,
  entity,
  rdf,
}: Conversion): Result<ConversionPlan, LakeError> {
  return Result.combine(
    [schema, ...(outputSchema === undefined ? [] : [outputSchema])].map((given) =>
      tableOfSchema(given),
    ),
  ).andThen((tables) =>
    planGraph(tables.at(-1)!, entity, rdf).map((graph) => ({ table: tables[0]!, graph })),
  );
}
