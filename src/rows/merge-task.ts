import { ok, okAsync, ResultAsync } from 'neverthrow';
import { finishing, type Outcome, repeat } from '../base/results.js';
import type { Batch } from '../model/batch.js';
import { type RowNames, RowEncoder } from '../rdf/row-encoder.js';
import type { RowFile, RowShape } from '../store/kept-rows.js';
import { labelPrefixOf, type PartFile, type PartTarget, PartWriter } from '../store/part-writer.js';
import type { Host } from '../work/host.js';
import { Pacer } from '../work/pacer.js';
import { Merger, type MergeRules, type Tally } from './merger.js';
import { planRows, type RowPlan } from './row-plan.js';
import { RowWindow } from './row-window.js';
import { type RowTarget, SegmentWriter } from './segment-writer.js';
import type { Sources, Span } from './sources.js';

/** Merges the versions in one span. It is plain JSON, and means the same on any thread or machine. */
export interface MergeTask {
  readonly shape: RowShape;
  readonly sources: Sources;
  readonly span: Span;
  readonly rules: MergeRules;
  /** Used if the rules ask for a graph, and for rows. */
  readonly parts: PartTarget;
  readonly rows: RowTarget;
  readonly names?: RowNames;
  /** About how much it reads, for progress. */
  readonly bytes: number;
}

export interface Merged {
  readonly tally: Readonly<Tally>;
  readonly files: readonly PartFile[];
  readonly removed: readonly PartFile[];
  readonly rowFiles: readonly RowFile[];
}

/** Turns a batch into RDF in parts, and empties it. */
function drain(
  batch: Batch,
  { graph, keys }: RowPlan,
  { parts: target, names }: MergeTask,
  parts: PartWriter,
): () => Outcome<void> {
  const encoder = graph && new RowEncoder(graph, labelPrefixOf(target), names);
  // A merged row has no place in a file any more, so errors name its key.
  batch.origin = {
    ...batch.origin,
    locate: (row) => (keys.unique.length > 0 ? { key: keys.keyText(batch, row) } : {}),
  };
  return () =>
    batch.rowCount === 0
      ? okAsync()
      : encoder!
          .encode(batch)
          .asyncAndThen((records) => parts.write(records))
          .map(() => void (batch.rowCount = 0));
}

function merge(task: MergeTask, plan: RowPlan, host: Host): Outcome<Merged> {
  const window = new RowWindow(host, plan, task.sources, task.span);
  const segment = task.rules.rows && new SegmentWriter(host, plan, task.rows);
  const merger = new Merger(window, plan, task.rules, segment);
  const added = new PartWriter(host, task.parts);
  const removed = new PartWriter(host, { ...task.parts, folder: 'removed' });
  const writeAdded = drain(merger.added, plan, task, added);
  const writeRemoved = drain(merger.removed, plan, task, removed);
  const pacer = new Pacer(host);
  let next = 0;
  const isWindowDone = (): boolean => next === window.versions.count;

  function step(): Outcome<void> {
    const bytes = Math.round(task.bytes * window.share);
    if (isWindowDone()) return window.next(pacer).andThen(() => ((next = 0), pacer.advance(bytes)));
    next = merger.advance(next);
    pacer.rows = merger.tally.live;
    return window
      .check()
      .asyncAndThen(writeAdded)
      .andThen(writeRemoved)
      .andThen(() => segment?.flush() ?? ok())
      .andThen(() => pacer.advance(bytes));
  }

  return finishing(
    () =>
      repeat(step, () => window.isAtEnd && isWindowDone())
        .andThen(() =>
          ResultAsync.combine([added.finish(), removed.finish(), segment?.finish() ?? okAsync([])]),
        )
        .andTee(() => ((pacer.bytes = task.bytes), pacer.report()))
        .map(([files, gone, rowFiles]) => ({
          tally: merger.tally,
          files,
          removed: gone,
          rowFiles,
        })),
    (outcome) => outcome.isErr() && Promise.all([added.abort(), removed.abort(), segment?.abort()]),
  );
}

/** If it fails, no file is left. */
export function runMerge(task: MergeTask, host: Host): Outcome<Merged> {
  return planRows(task.shape).asyncAndThen((plan) => merge(task, plan, host));
}
