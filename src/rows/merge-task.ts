import { errAsync, ok, okAsync, ResultAsync } from 'neverthrow';
import { TRANSFER_BYTES } from '../base/chunks.js';
import type { LakeError } from '../base/errors.js';
import { finishing, type Outcome, repeat } from '../base/results.js';
import type { RowNames } from '../rdf/row-encoder.js';
import type { RowFile, RowShape } from '../store/kept-rows.js';
import type { PartFile, PartTarget } from '../store/part-writer.js';
import type { Host } from '../work/host.js';
import { Pacer } from '../work/pacer.js';
import { GraphOutput } from './graph-output.js';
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

/** Enough rows for their loads to overlap, and few enough to stay in the nearest cache until they are encoded. */
const ROWS_AT_ONCE = 64;

function merge(task: MergeTask, plan: RowPlan, host: Host): Outcome<Merged> {
  const window = new RowWindow(host, plan, task.sources, task.span);
  const segment = task.rules.rows && new SegmentWriter(host, plan, task.rows);
  const merger = new Merger(window, plan, task.rules, segment);
  const { parts, names } = task;
  const added = new GraphOutput(host, plan, merger.added, parts, names);
  const removed = new GraphOutput(
    host,
    plan,
    merger.removed,
    { ...parts, folder: 'removed' },
    names,
  );
  const pacer = new Pacer(host);
  let next = 0;
  const isWindowDone = (): boolean => next === window.versions.count;

  const heldBytes = (): number => added.heldBytes + removed.heldBytes;

  function settleStep(): LakeError | undefined {
    const { count } = window.versions;
    let error: LakeError | undefined;
    do {
      next = merger.advance(next, Math.min(next + ROWS_AT_ONCE, count));
      error = window.problem ?? added.catchUp() ?? removed.catchUp();
    } while (!error && next < count && heldBytes() < TRANSFER_BYTES && !pacer.isDue);
    return error;
  }

  function step(): Outcome<void> {
    const bytes = Math.round(task.bytes * window.share);
    if (isWindowDone()) return window.next(pacer).andThen(() => ((next = 0), pacer.advance(bytes)));
    const error = settleStep();
    if (error) return errAsync(error);
    pacer.rows = merger.tally.live;
    return added
      .flush()
      .andThen(() => removed.flush())
      .andThen(() => segment?.flush() ?? ok())
      .andThen(() => pacer.advance(bytes));
  }

  return finishing(
    () =>
      repeat(step, () => window.isAtEnd && isWindowDone())
        .andThen(() =>
          ResultAsync.combine([
            added.parts.finish(),
            removed.parts.finish(),
            segment?.finish() ?? okAsync([]),
          ]),
        )
        .andTee(() => ((pacer.bytes = task.bytes), pacer.report()))
        .map(([files, gone, rowFiles]) => ({
          tally: merger.tally,
          files,
          removed: gone,
          rowFiles,
        })),
    (outcome) =>
      outcome.isErr() &&
      Promise.all([added.parts.abort(), removed.parts.abort(), segment?.abort()]),
  );
}

/** If it fails, no file is left. */
export function runMerge(task: MergeTask, host: Host): Outcome<Merged> {
  return planRows(task.shape).asyncAndThen((plan) => merge(task, plan, host));
}
