import { err, ok } from 'neverthrow';
import { type ErrorCode, fail } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import { inferSchema } from '../infer/infer-schema.js';
import { type Findings, mergeFindings, Survey } from '../infer/survey.js';
import type { Conversion } from './conversion.js';
import type { StoredDefinition } from './definition.js';
import { type Call, execute } from './execute.js';
import { fixedColumns, withKeyTypes } from './inferred-keys.js';
import type { Input } from './open-source.js';
import { readInput } from './read-input.js';
import { survey } from './run-task.js';

/** A wrong guess from the first rows costs a second pass, but for a stream it fails the run. */
const SAMPLE_ROWS = 1000;
const SAMPLE_ROWS_OF_A_STREAM = 10_000;

function surveyInline(
  input: Input,
  options: StoredDefinition,
  { ports, interrupt }: Call,
  into: Survey,
  isSample: boolean,
): Outcome<Findings> {
  return survey(
    { options },
    { ...ports, interrupt },
    (reading) => readInput(input, reading, interrupt, isSample),
    into,
  );
}

function surveyAll(input: Input, options: StoredDefinition, call: Call): Outcome<Findings> {
  if (input.kind === 'stream') return surveyInline(input, options, call, new Survey(), false);
  const all: Findings[] = [];
  return execute<Findings>(
    input,
    options,
    { ...call, functions: {} },
    { work: () => ({ kind: 'survey', options }), accept: (findings) => void all.push(findings) },
  ).map(() => mergeFindings(all));
}

function schemaOf(
  definition: StoredDefinition,
  findings: Outcome<Findings>,
  stored: object | undefined,
): Outcome<object> {
  return findings.andThen((found) =>
    inferSchema(definition.entity, found, stored).andThen((schema) =>
      schema
        ? ok(withKeyTypes(schema, definition, stored, found.columns.members !== undefined))
        : fail(
            'nothing-to-infer',
            'The input has no fields to infer a schema from. Give a schema, or check the source.',
          ),
    ),
  );
}

/** The schema that holds every record of the input, and all that `stored` does. */
export function inferFromAll(
  input: Input,
  definition: StoredDefinition,
  stored: object | undefined,
  call: Call,
): Outcome<object> {
  return schemaOf(definition, surveyAll(input, definition, call), stored);
}

export function inferredConversion(
  definition: StoredDefinition,
  schema: object,
  stored: object | undefined,
): Conversion {
  const fixed = fixedColumns(definition, stored).map(({ name }) => name);
  return { ...definition, schema, isInferred: true, fixedColumns: fixed };
}

/** What more rows could mend: a mapping or a key may name a late field, and a late word makes #N/A text. */
const MAY_BE_TOO_FEW_ROWS: readonly ErrorCode[] = [
  'invalid-mapping',
  'invalid-path',
  'invalid-schema',
  'no-input',
  'nothing-to-infer',
  'bad-row',
];

/**
 * Calls `attempt` with the definition's schema or, if it has none, with one inferred from the first
 * rows. If later rows outgrow that, and can be read again, it infers from all and tries once more.
 */
export function withSchema<T>(
  input: Input,
  definition: StoredDefinition,
  stored: object | undefined,
  call: Call,
  attempt: (conversion: Conversion) => Outcome<T>,
): Outcome<T> {
  if (definition.schema !== undefined) return attempt({ ...definition, schema: definition.schema });
  let tried: string | undefined;
  const withInferred = (schema: object): Outcome<T> => {
    tried = JSON.stringify(schema);
    return attempt(inferredConversion(definition, schema, stored));
  };
  // The host's code may keep state, so it must not see any record twice.
  const hasUserCode =
    (definition.filter ??
      definition.transform ??
      call.functions.filter ??
      call.functions.transform) !== undefined;
  if (hasUserCode && input.canRepeat)
    return inferFromAll(input, definition, stored, call).andThen(withInferred);

  const sample = new Survey(input.canRepeat ? SAMPLE_ROWS : SAMPLE_ROWS_OF_A_STREAM);
  return schemaOf(definition, surveyInline(input, definition, call, sample, true), stored)
    .andThen(withInferred)
    .orElse((error) => {
      const mayWiden =
        error.code === 'outgrown-schema' ||
        (sample.isFull && MAY_BE_TOO_FEW_ROWS.includes(error.code));
      if (!mayWiden || !input.canRepeat) return err(error);
      return inferFromAll(input, definition, stored, call).andThen((schema) =>
        JSON.stringify(schema) === tried ? err(error) : withInferred(schema),
      );
    });
}
