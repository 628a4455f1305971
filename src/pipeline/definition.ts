import { err, ok, type Result } from 'neverthrow';
import * as v from 'valibot';
import { combineMistakes, LakeError } from '../base/errors.js';
import { checkOptions, type OptionRules, optionsOf, wholeNumber } from '../base/options.js';
import { FORMATS } from '../formats/format-of.js';
import { csvOptions, textRules } from '../formats/text-options.js';
import { parsePath } from '../jsonpath/parse-path.js';
import type { Table } from '../model/table.js';
import { mappingRules } from '../rdf/mapping-options.js';
import type { RdfMapping } from '../rdf/mapping.js';
import { planGraph } from '../rdf/plan-graph.js';
import { type DataSetName, nameRules } from '../store/layout.js';
import { tableOfSchema } from '../table/build-table.js';
import type { AvroSchema } from '../table/parse-schema.js';
import type { ReadOptions } from './conversion.js';
import type { Filter, Transform, UserFunctions } from './user-code.js';

const STRATEGIES = ['full-refresh', 'full-refresh-append'] as const;

export type Strategy = (typeof STRATEGIES)[number];

export interface PipelineDefinition extends DataSetName, ReadOptions {
  /** Inferred if it is left out. */
  readonly schema?: AvroSchema;
  /** Whether a run replaces the data set (`full-refresh`, the default) or adds to it. */
  readonly strategy?: Strategy;
  /** A function runs on the calling thread. The URL of a module that exports one runs on workers. */
  readonly filter?: Filter | URL;
  readonly transform?: Transform | URL;
  /** The schema of what `transform` returns, if that is not the input's. */
  readonly outputSchema?: AvroSchema;
  readonly rdf: RdfMapping;
}

/** A definition as plain JSON, which can be stored and sent to workers. */
export interface StoredDefinition extends Omit<
  PipelineDefinition,
  'schema' | 'filter' | 'transform'
> {
  readonly schema?: object;
  readonly filter?: string;
  readonly transform?: string;
}

export interface CheckedDefinition {
  /** A copy, which the caller cannot change under a run. */
  readonly definition: StoredDefinition;
  readonly functions: UserFunctions;
  readonly table: Table | undefined;
}

const mapping = optionsOf(mappingRules);
const anySchema = v.optional(v.custom<AvroSchema>(() => true));

function userCode<T>(): v.GenericSchema<unknown, T | URL | undefined> {
  return v.optional(
    v.custom<T | URL>(
      (code) => typeof code === 'function' || code instanceof URL,
      'must be a function, or the URL object of a module.',
    ),
  );
}

const definitionRules: OptionRules<PipelineDefinition> = {
  ...nameRules,
  ...textRules,
  schema: anySchema,
  strategy: v.optional(v.picklist(STRATEGIES)),
  format: v.optional(v.picklist(FORMATS)),
  records: v.optional(v.string()),
  csv: v.optional(csvOptions),
  onBadRow: v.optional(v.picklist(['fail', 'quarantine'])),
  maxBadRows: v.optional(wholeNumber(0)),
  filter: userCode<Filter>(),
  transform: userCode<Transform>(),
  outputSchema: anySchema,
  rdf: mapping,
};

function parsed(schema: AvroSchema | undefined): unknown {
  return typeof schema === 'string' ? JSON.parse(schema) : schema;
}

function functionOf<T>(code: T | URL | undefined): T | undefined {
  return code instanceof URL ? undefined : code;
}

/** Finds every mistake that does not hide behind another. */
export function checkDefinition(given: PipelineDefinition): Result<CheckedDefinition, LakeError> {
  const { schema, outputSchema, entity, rdf, records, filter, transform } = given ?? {};
  const [table, output] = [schema, outputSchema].map((one) =>
    one === undefined ? undefined : tableOfSchema(one),
  );
  const mapped = (output ?? table)?.unwrapOr(undefined);
  const results = [
    checkOptions(optionsOf(definitionRules), given, 'invalid-definition'),
    table,
    output,
    mapped && v.is(mapping, rdf)
      ? planGraph(mapped, v.is(nameRules.entity, entity) ? entity : 'entity', rdf)
      : undefined,
    typeof records === 'string' ? parsePath(records) : undefined,
    output && !transform
      ? err(new LakeError('invalid-definition', '"outputSchema" needs a "transform".'))
      : undefined,
  ];
  const mistakes = results.flatMap((result) => (result?.isErr() ? [result.error] : []));
  if (mistakes.length > 0) return err(combineMistakes(mistakes, 'invalid-definition'));
  // This drops functions, and turns each URL into its text.
  const definition = JSON.parse(
    JSON.stringify(
      { ...given, schema: parsed(schema), outputSchema: parsed(outputSchema) },
      (_, value: unknown) => (typeof value === 'bigint' ? String(value) : value),
    ),
  ) as StoredDefinition;
  return ok({
    definition,
    functions: { filter: functionOf(filter), transform: functionOf(transform) },
    table: table?.unwrapOr(undefined),
  });
}
