import { ok, type Result } from 'neverthrow';
import { fail, type LakeError, quote } from '../base/errors.js';
import { planDifferences } from '../rdf/plan-differences.js';
import type { Manifest } from '../store/manifest.js';
import { planConversion } from './conversion.js';
import type { CheckedDefinition, PipelineDefinition, Strategy } from './definition.js';
import type { Written } from './task.js';

/** What a pipeline keeps in each manifest for its next run. */
export interface PipelineState {
  readonly definition: PipelineDefinition;
  readonly strategy: Strategy;
  readonly keys: readonly string[];
  /** Fields that runs have filled, and that a header therefore has to keep. */
  readonly filledFields: readonly string[];
}

/** Undefined if the run was committed by hand. */
export function stateOf(manifest: Manifest | undefined): PipelineState | undefined {
  return (manifest?.state as { pipeline?: PipelineState } | undefined)?.pipeline;
}

function identityOf({
  definition,
  plan,
}: CheckedDefinition): Pick<PipelineState, 'strategy' | 'keys'> {
  const keys = plan.root.table.columns
    .filter((column) => column.primaryKey)
    .map((column) => column.field);
  return { strategy: definition.strategy ?? 'full-refresh', keys };
}

export function nextState(
  checked: CheckedDefinition,
  previous: PipelineState | undefined,
  written: Written,
): { pipeline: PipelineState } {
  const kept = (previous?.filledFields ?? []).filter(
    (field) => !written.absentFields.includes(field),
  );
  const filledFields = [...new Set([...kept, ...written.filledFields])];
  return { pipeline: { definition: checked.definition, ...identityOf(checked), filledFields } };
}

/** Refuses a run whose rows would not fit with those already in the data set. */
export function checkContinuity(
  checked: CheckedDefinition,
  previous: PipelineState | undefined,
): Result<void, LakeError> {
  if (previous === undefined) return ok();
  const { strategy, keys } = identityOf(checked);
  const differences: string[] = [];
  if (strategy !== previous.strategy)
    differences.push(
      `The strategy was ${quote(previous.strategy)}, and is now ${quote(strategy)}.`,
    );
  if (JSON.stringify(keys) !== JSON.stringify(previous.keys)) {
    differences.push(
      `The keys were ${JSON.stringify(previous.keys)}, and are now ${JSON.stringify(keys)}.`,
    );
  }
  return planConversion(previous.definition).andThen((plan) => {
    if (strategy === 'full-refresh-append')
      differences.push(...planDifferences(plan, checked.plan));
    if (differences.length === 0) return ok();
    return fail(
      'definition-changed',
      `${differences.join(' ')} To replace the data set under the new definition, run with rebuild.`,
    );
  });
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
