import { err, ok, type Result } from 'neverthrow';
import * as v from 'valibot';
import { combineMistakes, type LakeError } from '../base/errors.js';
import { checkOptions, type OptionRules, optionsOf } from '../base/options.js';
import { csvOptions, textRules } from '../formats/text-options.js';
import { mappingRules } from '../rdf/mapping-options.js';
import { planGraph } from '../rdf/plan-graph.js';
import type { GraphPlan } from '../rdf/plan.js';
import { type DataSetName, nameRules } from '../store/layout.js';
import { tableOfSchema } from '../table/build-table.js';
import type { AvroSchema } from '../table/parse-schema.js';
import type { Conversion } from './conversion.js';

const STRATEGIES = ['full-refresh', 'full-refresh-append'] as const;

export type Strategy = (typeof STRATEGIES)[number];

export interface PipelineDefinition extends DataSetName, Conversion {
  /** Whether a run replaces the data set (`full-refresh`, the default) or adds to it. */
  readonly strategy?: Strategy;
}

const mapping = optionsOf(mappingRules);

const definitionRules: OptionRules<PipelineDefinition> = {
  ...nameRules,
  ...textRules,
  schema: v.custom<AvroSchema>((schema) => schema !== undefined, 'is missing.'),
  strategy: v.optional(v.picklist(STRATEGIES)),
  csv: v.optional(csvOptions),
  rdf: mapping,
};

export interface CheckedDefinition {
  /** A copy as plain JSON, which the caller cannot change under a run. */
  readonly definition: PipelineDefinition;
  readonly plan: GraphPlan;
}

/** Finds every mistake that does not hide behind another. */
export function checkDefinition(given: PipelineDefinition): Result<CheckedDefinition, LakeError> {
  const options = checkOptions(optionsOf(definitionRules), given, 'invalid-definition');
  const table = given?.schema === undefined ? undefined : tableOfSchema(given.schema);
  const entity = v.is(nameRules.entity, given?.entity) ? given.entity : 'entity';
  const plan = table?.andThen((checked) =>
    v.is(mapping, given.rdf) ? planGraph(checked, entity, given.rdf) : ok(undefined),
  );
  const mistakes = [options, plan].flatMap((result) => (result?.isErr() ? [result.error] : []));
  if (mistakes.length > 0) return err(combineMistakes(mistakes, 'invalid-definition'));
  const schema: unknown =
    typeof given.schema === 'string' ? JSON.parse(given.schema) : given.schema;
  const definition = JSON.parse(JSON.stringify({ ...given, schema })) as PipelineDefinition;
  return ok({ definition, plan: plan!._unsafeUnwrap()! });
}
