import { err, ok, okAsync, safeTry } from 'neverthrow';
import { amended, type LakeError } from '../base/errors.js';
import { checkOptions, flag, optionsOf } from '../base/options.js';
import type { Outcome } from '../base/results.js';
import type { TextOptions } from '../formats/reader.js';
import { textRules } from '../formats/text-options.js';
import type { DataStore } from '../lake/data-store.js';
import { rawSource, type RawSource } from '../raw/raw-source.js';
import { type DateRange, dateRangeRules, RawZone } from '../raw/raw-zone.js';
import { Ledger } from '../store/ledger.js';
import type { Manifest } from '../store/manifest.js';
import type { RunReport } from './commit-run.js';
import { type StoredDefinition, strategyOf } from './definition.js';
import {
  checkNoneReplaced,
  planAsItWas,
  planOfRange,
  type RebuildPlan,
  type Step,
} from './plan-rebuild.js';
import { type RunOptions, type WriteOptions, writeRules } from './run-options.js';
import { stateOf, unfilledFieldsOf } from './state.js';

export interface RebuildOptions extends WriteOptions, DateRange, Pick<RunOptions, 'allowShrink'> {
  /** Lets a range take a slice back to a landing that a later one has replaced. */
  readonly withReplaced?: boolean;
}

/** What a run has to know as a step of a rebuild. */
export interface Restored extends Pick<RebuildPlan, 'ledger' | 'cursor'> {
  /** The run that it has to follow. Any other has records that the rebuild does not know. */
  readonly parent: string | undefined;
  /** Whether it deletes the keys that its input lacks, as the run that it stands for did. */
  readonly isComplete: boolean;
  /** How many runs it stands for. */
  readonly landings: number;
  /** The data set that it is not to halve. */
  readonly before: Manifest | undefined;
  /** What inference starts from, if the run has no other to build on. */
  readonly schema: object | undefined;
  /** Fields that the source could lack before, and so still may, though older landings fill them. */
  readonly unfilledFields: readonly string[];
}

/** What a rebuild calls on its pipeline. */
export interface Rebuilder {
  run(source: RawSource, options: RunOptions, restored: Restored): Outcome<RunReport>;
  inferSchema(source: RawSource, options: WriteOptions): Outcome<object>;
}

const rebuildOptions = optionsOf<RebuildOptions>({
  ...writeRules,
  ...dateRangeRules,
  allowShrink: flag,
  withReplaced: flag,
});

/** All of a definition that has a say in the types which are inferred for its input. */
function typingOf(definition: StoredDefinition): string {
  const { format, records, csv, strategy, uniqueKeys, sortKeys, deleted, cursor } = definition;
  const text = Object.keys(textRules).map((name) => definition[name as keyof TextOptions]);
  return JSON.stringify([
    text,
    format,
    records,
    csv,
    strategy,
    uniqueKeys,
    sortKeys,
    deleted,
    cursor,
  ]);
}

/** A rebuild that stops part of the way is rolled back, unless that would take another writer's run with it. */
async function undone(
  store: DataStore,
  definition: StoredDefinition,
  error: LakeError,
  before: string | undefined,
  reached: string,
): Promise<LakeError> {
  const isOurs = (await store.beginRun(definition)).unwrapOr(undefined)?.previous?.run === reached;
  const isUndone =
    isOurs && before !== undefined && (await store.rollback(definition, before)).isOk();
  const state = isUndone
    ? 'The rebuild was rolled back.'
    : 'The rebuild stopped part of the way, so the data set is incomplete. Call it again.';
  return amended(error, { reason: `${error.reason} ${state}` });
}

/** Reads again what a data set was made of, or else what was landed in a range of dates. */
export function rebuildFromRaw(
  store: DataStore,
  definition: StoredDefinition,
  given: RebuildOptions,
  pipeline: Rebuilder,
): Outcome<RunReport[]> {
  const { ports } = store;
  const zone = new RawZone(ports);
  const isSliced = strategyOf(definition) === 'incremental-drop-and-load';
  return safeTry(async function* () {
    const { from, to, withReplaced, ...options } = yield* checkOptions(rebuildOptions, given);
    const { previous } = yield* store.beginRun(definition);
    const hasRange = (from ?? to) !== undefined;
    const ledger = yield* Ledger.open(ports, previous?.ledger);
    const { steps, ...plan } = yield* previous && !hasRange
      ? planAsItWas(zone, definition, ledger, previous.cursor)
      : planOfRange(zone, definition, ledger, { from, to });
    if (isSliced && hasRange && !withReplaced) yield* checkNoneReplaced(zone, ledger, steps);

    const sourceOf = (landings: Step['landings']): RawSource =>
      rawSource(ports, () => okAsync({ landings }));
    const state = stateOf(previous);
    const unfilledFields = state ? unfilledFieldsOf(state) : [];
    const replacesAll = !(isSliced && hasRange);
    const isTypedAlike = state && !hasRange && typingOf(state.definition) === typingOf(definition);
    let schema = isTypedAlike ? state.definition.schema : undefined;
    // Types that were inferred from one landing could change its values before the next widens them.
    if ((schema ?? definition.schema) === undefined && steps.length > 1 && (replacesAll || !state))
      schema = yield* pipeline.inferSchema(sourceOf(steps.flatMap(({ landings }) => landings)), {
        signal: options.signal,
      });

    const reports: RunReport[] = [];
    for (const { slice, landings, isComplete = false } of steps) {
      const isFirst = reports.length === 0;
      const parent = (reports.at(-1) ?? previous)?.run;
      const isLast = reports.length === steps.length - 1;
      const outcome = await pipeline.run(
        sourceOf(landings),
        {
          ...options,
          slice,
          reload: true,
          allowMissingColumns: true,
          allowShrink: options.allowShrink || isSliced || !isLast,
          rebuild: isFirst && replacesAll,
        },
        {
          ...plan,
          ledger: isFirst ? plan.ledger : [],
          parent,
          isComplete,
          landings: landings.length,
          before: previous,
          schema,
          unfilledFields,
        },
      );
      if (outcome.isErr())
        return err(
          isFirst
            ? outcome.error
            : await undone(store, definition, outcome.error, previous?.run, parent!),
        );
      reports.push(outcome.value);
    }
    return ok(reports);
  });
}
