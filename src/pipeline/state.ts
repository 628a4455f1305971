import type { Manifest } from '../store/manifest.js';
import type { StoredFile } from '../store/stored-file.js';
import { type ConversionPlan, planConversion } from './conversion.js';
import type { StoredDefinition } from './definition.js';

/** What a pipeline keeps in each manifest for its next run. */
export interface PipelineState {
  /** With the schema that the run used, whether given or inferred. */
  readonly definition: StoredDefinition & { readonly schema: object };
  /** Fields that runs have filled, and that the input therefore has to keep. */
  readonly filledFields: readonly string[];
  /** Fields whose key some record has left out. */
  readonly optionalFields: readonly string[];
  /** The bad rows of the runs that make up the data set, less those that were replayed. */
  readonly badRowFiles: readonly (StoredFile & { readonly slice?: string })[];
}

/** Undefined if the run was committed by hand. */
export function stateOf(manifest: Manifest | undefined): PipelineState | undefined {
  return (manifest?.state as { pipeline?: PipelineState } | undefined)?.pipeline;
}

/** How a run converted its rows. Its delete marker may not have had a column yet. */
export function planOf({ definition }: PipelineState): ConversionPlan {
  return planConversion({ ...definition, deleted: undefined })._unsafeUnwrap();
}

/** The fields of its input that a run may lack. */
export function unfilledFieldsOf(state: PipelineState): string[] {
  const filled = new Set(state.filledFields);
  return planOf(state).table.columns.flatMap(({ field }) => (filled.has(field) ? [] : field));
}
