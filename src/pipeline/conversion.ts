import type { Result } from 'neverthrow';
import type { LakeError } from '../base/errors.js';
import type { CsvOptions, TextOptions } from '../formats/reader.js';
import type { RdfMapping } from '../rdf/mapping.js';
import { planGraph } from '../rdf/plan-graph.js';
import type { GraphPlan } from '../rdf/plan.js';
import { tableOfSchema } from '../table/build-table.js';
import type { AvroSchema } from '../table/parse-schema.js';

/** How a source becomes RDF. It is plain JSON, so that it can be part of a task. */
export interface Conversion extends TextOptions {
  readonly entity: string;
  readonly schema: AvroSchema;
  readonly rdf: RdfMapping;
  readonly csv?: CsvOptions;
}

export function planConversion({ schema, entity, rdf }: Conversion): Result<GraphPlan, LakeError> {
  return tableOfSchema(schema).andThen((table) => planGraph(table, entity, rdf));
}
