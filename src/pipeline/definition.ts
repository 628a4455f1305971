import { err, ok, type Result } from 'neverthrow';
import * as v from 'valibot';
import { combineMistakes, LakeError } from '../base/errors.js';
import { checkOptions, flag, type OptionRules, optionsOf, wholeNumber } from '../base/options.js';
import { keyRules, sortKeyRules } from '../dedupe/check-key-options.js';
import { type KeyOptions, pathsOf } from '../dedupe/key-options.js';
import { splitKeyPaths } from '../dedupe/key-paths.js';
import { FORMATS } from '../formats/format-of.js';
import { csvOptions, textRules } from '../formats/text-options.js';
import { parsePath } from '../jsonpath/parse-path.js';
import type { Table } from '../model/table.js';
import { DATE_UNITS, type PartitionBy, pathOfPartitions } from '../partition/row-partitions.js';
import { dateFoldersRule, rawNameRules } from '../raw/raw-path.js';
import { mappingRules } from '../rdf/mapping-options.js';
import type { RdfMapping } from '../rdf/mapping.js';
import { type DataSetName, nameRules } from '../store/layout.js';
import type { StoreSettings } from '../store/settings.js';
import { tableOfSchema } from '../table/build-table.js';
import type { AvroSchema } from '../table/parse-schema.js';
import { planOutput, type ReadOptions, STRATEGIES, type Strategy } from './conversion.js';
import type { CursorOptions, Period } from './cursor.js';
import type { RawOptions } from './land.js';
import type { Filter, Transform, UserFunctions } from './user-code.js';

export interface PipelineDefinition extends DataSetName, ReadOptions, KeyOptions {
  /** Inferred if it is left out. */
  readonly schema?: AvroSchema;
  /** What a run does to the data set. The default, `full-refresh`, replaces it. */
  readonly strategy?: Strategy;
  /** Takes each run's input as complete, and deletes the keys that it lacks. */
  readonly deleteMissing?: boolean;
  /** Keeps typed rows beside the graph. The incremental strategies always do. */
  readonly keepRows?: boolean;
  /** Keeps the rows by the values of a field too, so that those of one can be read alone. */
  readonly partitionBy?: PartitionBy;
  /** Lands each run's input in Raw, as it came. */
  readonly raw?: RawOptions;
  readonly cursor?: CursorOptions;
  /** A function runs on the calling thread. The URL of a module that exports one runs on workers. */
  readonly filter?: Filter | URL;
  readonly transform?: Transform | URL;
  /** The schema of what `transform` returns, if that is not the input's. */
  readonly outputSchema?: AvroSchema;
  /** Without it, only rows are kept. */
  readonly rdf?: RdfMapping;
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

const amount = v.optional(wholeNumber(0));
const period = optionsOf<Period>({ days: amount, hours: amount, minutes: amount, seconds: amount });

const cursorOptions = optionsOf<CursorOptions>({
  path: v.string(),
  lookBack: v.optional(v.lazy((given) => (typeof given === 'number' ? wholeNumber(0) : period))),
});

const keys = keyRules(sortKeyRules);

const partitionOptions = optionsOf<Exclude<PartitionBy, string>>({
  path: v.string(),
  by: v.optional(v.picklist(DATE_UNITS)),
});
const rawOptions = optionsOf<RawOptions>({
  sourceType: rawNameRules.sourceType,
  sourceSystem: rawNameRules.sourceSystem,
  hourly: flag,
  folders: dateFoldersRule,
});

const definitionRules: OptionRules<PipelineDefinition> = {
  ...nameRules,
  ...textRules,
  ...keys,
  deleteMissing: flag,
  keepRows: flag,
  partitionBy: v.optional(
    v.lazy((given) =>
      typeof given === 'string' || Array.isArray(given)
        ? v.string('must name one field.')
        : partitionOptions,
    ),
  ),
  raw: v.optional(rawOptions),
  cursor: v.optional(cursorOptions),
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
  rdf: v.optional(mapping),
};

function parsed(schema: AvroSchema | undefined): unknown {
  return typeof schema === 'string' ? JSON.parse(schema) : schema;
}

function functionOf<T>(code: T | URL | undefined): T | undefined {
  return code instanceof URL ? undefined : code;
}

export function strategyOf({
  strategy = 'full-refresh',
}: Pick<PipelineDefinition, 'strategy'>): Strategy {
  return strategy;
}

/** Options that are right alone, but not together. */
function clashesIn(given: PipelineDefinition, isKeyedBySubject: boolean): string[] {
  const { uniqueKeys, sortKeys, deleted, cursor } = given;
  const strategy = strategyOf(given);
  const isDedupe = strategy === 'incremental-dedupe';
  const hasKeys = uniqueKeys !== undefined || isDedupe || isKeyedBySubject;
  const clashes: [unknown, string][] = [
    [given.outputSchema && !given.transform, '"outputSchema" needs a "transform".'],
    [
      uniqueKeys && !isDedupe && strategy !== 'full-refresh',
      `The strategy "${strategy}" is for data without keys. With "uniqueKeys", use "incremental-dedupe".`,
    ],
    [
      isDedupe && !uniqueKeys && !given.schema && !given.outputSchema,
      'The strategy "incremental-dedupe" needs "uniqueKeys".',
    ],
    [sortKeys?.length && !hasKeys, '"sortKeys" needs "uniqueKeys".'],
    [deleted && !hasKeys, '"deleted" needs "uniqueKeys".'],
    [given.deleteMissing && !isDedupe, '"deleteMissing" needs the strategy "incremental-dedupe".'],
    [
      given.keepRows === false &&
        (strategy.startsWith('incremental') || !given.rdf || given.partitionBy),
      '"keepRows" cannot be false with an incremental strategy, with "partitionBy", or without "rdf".',
    ],
    [
      cursor?.lookBack !== undefined && strategy === 'full-refresh-append',
      '"cursor.lookBack" would append rows twice. Use the strategy "incremental-dedupe".',
    ],
    [
      isKeyedBySubject &&
        !uniqueKeys &&
        !given.schema &&
        !given.outputSchema &&
        !given.rdf?.subject,
      'The store has dedupePerExecutor, which needs "uniqueKeys" or a subject template.',
    ],
  ];
  return clashes.flatMap(([isClash, reason]) => (isClash ? [reason] : []));
}

/** The part of a definition that is of the right kinds, which further checks can rely on. */
function soundPart(given: PipelineDefinition | undefined): PipelineDefinition {
  const rules = Object.entries<v.GenericSchema>(definitionRules);
  const entries = rules.map(([key, rule]) => {
    const value: unknown = given?.[key as keyof PipelineDefinition];
    return [key, v.is(rule, value) ? value : undefined];
  });
  return Object.fromEntries(entries) as PipelineDefinition;
}

/** Finds every mistake that does not hide behind another. */
export function checkDefinition(
  given: PipelineDefinition,
  { dedupePerExecutor }: StoreSettings,
): Result<CheckedDefinition, LakeError> {
  const sound = soundPart(given);
  const { schema, outputSchema, entity = 'entity', records, cursor, filter, transform } = sound;
  const [table, output] = [schema, outputSchema].map((one) =>
    one === undefined ? undefined : tableOfSchema(one),
  );
  const mapped = (output ?? table)?.unwrapOr(undefined);
  const others = [cursor?.path, sound.partitionBy && pathOfPartitions(sound.partitionBy)];
  const paths = splitKeyPaths(
    [...pathsOf(sound), ...others.filter((path) => path !== undefined)],
    records,
  );
  const hasSoundKeys =
    paths.isOk() &&
    (['strategy', 'uniqueKeys'] as const).every((key) => sound[key] === given?.[key]);
  const isKeyedBySubject = dedupePerExecutor && strategyOf(sound) === 'full-refresh';
  const keyed = hasSoundKeys && {
    ...sound,
    filter: undefined,
    transform: undefined,
    isKeyedBySubject,
  };
  const planned = mapped && planOutput(mapped, { rdf: sound.rdf, ...keyed, entity, schema: '' });
  const results = [
    checkOptions(optionsOf(definitionRules), given, 'invalid-definition'),
    table,
    output,
    records === undefined ? undefined : parsePath(records),
    paths,
    ...(planned?.isErr() ? planned.error.map((mistake) => err(mistake)) : []),
    ...(hasSoundKeys ? clashesIn(sound, isKeyedBySubject) : []).map((reason) =>
      err(new LakeError('invalid-definition', reason)),
    ),
  ];
  const mistakes = results.flatMap((result) => (result?.isErr() ? [result.error] : []));
  if (mistakes.length > 0) return err(combineMistakes(mistakes, 'invalid-definition'));
  // This drops functions, and turns each URL into its text.
  const definition = JSON.parse(
    JSON.stringify(
      {
        ...given,
        schema: parsed(schema),
        outputSchema: parsed(outputSchema),
        records: paths._unsafeUnwrap().records,
      },
      (_, value: unknown) => (typeof value === 'bigint' ? String(value) : value),
    ),
  ) as StoredDefinition;
  return ok({
    definition,
    functions: { filter: functionOf(filter), transform: functionOf(transform) },
    table: table?.unwrapOr(undefined),
  });
}
