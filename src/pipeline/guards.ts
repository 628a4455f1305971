import { err, ok, type Result } from 'neverthrow';
import { fail, type LakeError, quote } from '../base/errors.js';
import { planDifferences } from '../rdf/plan-differences.js';
import type { Manifest } from '../store/manifest.js';
import type { StoredFile } from '../store/stored-file.js';
import { missingColumns } from './column-notes.js';
import { type ConversionPlan, planConversion } from './conversion.js';
import type { StoredDefinition, Strategy } from './definition.js';
import type { Written } from './task.js';

/** What a pipeline keeps in each manifest for its next run. */
export interface PipelineState {
  /** With the schema that the run used, whether given or inferred. */
  readonly definition: StoredDefinition & { readonly schema: object };
  /** Fields that runs have filled, and that the input therefore has to keep. */
  readonly filledFields: readonly string[];
  /** The bad rows of the runs that make up the graph, less those that were replayed. */
  readonly badRowFiles: readonly StoredFile[];
}

/** Undefined if the run was committed by hand. */
export function stateOf(manifest: Manifest | undefined): PipelineState | undefined {
  return (manifest?.state as { pipeline?: PipelineState } | undefined)?.pipeline;
}

export function strategyOf({ strategy = 'full-refresh' }: StoredDefinition): Strategy {
  return strategy;
}

export function stillFilled(
  previous: PipelineState | undefined,
  { absentFields, unmetFields = [], filledFields }: Written,
  isAllowed: boolean,
): string[] {
  const gone = isAllowed ? [...absentFields, ...unmetFields] : [];
  return [
    ...new Set([
      ...(previous?.filledFields ?? []).filter((field) => !gone.includes(field)),
      ...filledFields,
    ]),
  ];
}

function keysOf({ graph }: ConversionPlan): string {
  return JSON.stringify(
    graph.root.table.columns.filter((column) => column.primaryKey).map((column) => column.field),
  );
}

/** Refuses a run whose rows would not fit with those already in the data set. */
export function checkContinuity(
  definition: StoredDefinition,
  plan: ConversionPlan,
  previous: PipelineState | undefined,
  appends: boolean,
): Result<void, LakeError> {
  if (previous === undefined) return ok();
  return planConversion(previous.definition).andThen((before) => {
    const [was, is] = [strategyOf(previous.definition), strategyOf(definition)];
    const differences = [
      ...(was === is ? [] : [`The strategy was ${quote(was)}, and is now ${quote(is)}.`]),
      ...(keysOf(before) === keysOf(plan)
        ? []
        : [`The keys were ${keysOf(before)}, and are now ${keysOf(plan)}.`]),
      ...(appends ? planDifferences(before.graph, plan.graph) : []),
    ];
    if (differences.length === 0) return ok();
    const isByInput =
      definition.schema === undefined &&
      JSON.stringify({ ...definition, schema: 0 }) ===
        JSON.stringify({ ...previous.definition, schema: 0 });
    return fail(
      isByInput ? 'schema-changed' : 'definition-changed',
      `${differences.join(' ')} To replace the data set, run with rebuild.`,
    );
  });
}

/**
 * Records with keys have no header, and may leave a field out. It counts as gone if no record of a
 * full refresh has it, or if an append brings a new one in its stead.
 */
export function checkKeysKept(
  written: Written,
  expectedFields: readonly string[],
  appends: boolean,
): Result<void, LakeError> {
  const { unmetFields = [], filledFields, skippedColumns } = written;
  const lost = unmetFields.filter(
    (field) => expectedFields.includes(field) && !filledFields.includes(field),
  );
  const fresh = [
    ...skippedColumns,
    ...filledFields.filter((field) => !expectedFields.includes(field)),
  ];
  return lost.length === 0 || (appends && fresh.length === 0)
    ? ok()
    : err(missingColumns(lost, fresh));
}

/** A cut-off export must not wipe out a data set. */
export function checkShrinking(
  rows: number,
  previous: Manifest | undefined,
): Result<void, LakeError> {
  const before = previous?.totals.rows ?? 0;
  if (rows * 2 >= before) return ok();
  return fail(
    'shrink-refused',
    `The data set would shrink from ${before} rows to ${rows}. Check that the input is complete, or run with allowShrink.`,
  );
}
