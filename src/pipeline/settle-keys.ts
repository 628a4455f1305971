import { okAsync } from 'neverthrow';
import type { Outcome } from '../base/results.js';
import { compact } from '../rows/compact.js';
import type { Merged } from '../rows/merge-task.js';
import type { MergeRules, Scope } from '../rows/merger.js';
import { joinMerges, mergeByHash, runMerges, shareByHash } from '../rows/run-merges.js';
import type { Segment } from '../store/kept-rows.js';
import type { Conversion } from './conversion.js';
import type { Sharing } from './execute.js';
import { presentKeys } from './present-keys.js';
import { mergeTarget, type Settled, type Settling } from './settle.js';
import type { Written } from './task.js';

function outputsOf({ plan, course }: Settling, scope: Scope): MergeRules {
  return { rows: course.keepsRows ? scope : undefined, graph: plan.graph && scope };
}

function segmentsOf({ plan }: Settling, { rowFiles }: Merged): Segment[] {
  return rowFiles.length > 0 ? [{ schema: plan.shape.schema, files: rowFiles }] : [];
}

/** `accepted` is how many rows went into the spills. Those that won no key are stale. */
function countsOf({ tally }: Merged, accepted: number): Settled['counts'] {
  const { inserted, updated, unchanged, deleted, missing } = tally;
  const stale = accepted - (inserted + updated + unchanged + deleted - missing);
  return { inserted, updated, unchanged, deleted, missing, stale };
}

/** Picks each key's winner among the stored rows and the spills. */
export function settleKeys(
  settling: Settling,
  { spills, rows }: Pick<Written, 'spills' | 'rows'>,
  { replaces, deletesMissing, compactsAll }: MergeRules & { compactsAll?: boolean },
): Outcome<Settled> {
  const { run, call, plan, course, builds } = settling;
  const stored = course.stored?.segments ?? [];
  const kind = builds && !course.remaps ? 'change' : 'whole';
  const sources =
    kind === 'change' && !deletesMissing
      ? { probed: stored, spills }
      : { segments: stored, spills };
  const rules = { ...outputsOf(settling, kind), replaces, deletesMissing };

  return mergeByHash(call, mergeTarget(settling, 'rows'), sources, rules).andThen((merged) => {
    const { files, removed, tally } = merged;
    const own = segmentsOf(settling, merged);
    const all = kind === 'change' ? [...stored, ...own] : own;
    return compact(call, mergeTarget(settling, 'compacted'), all, compactsAll).map(
      (segments): Settled => {
        const written = kind === 'change' ? own[0] : undefined;
        return {
          kind,
          files,
          removed,
          kept: course.keepsRows
            ? { shape: plan.shape, segments, written, isConverted: course.converts }
            : undefined,
          rows:
            kind === 'whole'
              ? tally.live
              : run.previous!.totals.rows + tally.inserted - tally.deleted,
          counts: countsOf(merged, rows),
        };
      },
    );
  });
}

/** The input is all that there is to be, but for the records of its quarantined rows. */
export function settleComplete(
  settling: Settling,
  { spills, rows, badRows }: Written,
  conversion: Conversion,
  replaces: boolean,
  sparePath: string,
): Outcome<Settled> {
  const { call, plan } = settling;
  // The key of a row is that of the record which a transform would have made of it.
  const isTransformed = (conversion.transform ?? call.functions.transform) !== undefined;
  const finding =
    badRows.length === 0 || isTransformed
      ? okAsync(badRows.length === 0 ? [] : undefined)
      : presentKeys(badRows, conversion, plan, call.ports, sparePath);
  return finding.andThen((present) =>
    settleKeys(
      settling,
      { spills: [...spills, ...(present ?? [])], rows },
      { replaces, deletesMissing: present !== undefined },
    ).map((settled) => ({ ...settled, deletionsBlocked: present === undefined })),
  );
}

/** Picks the winners within each executor's share of the spills, which never meets another's. */
export function settlePerExecutor(
  settling: Settling,
  { spills, rows, workers }: Written & Sharing,
): Outcome<Settled> {
  const executors = Math.max(workers, 1);
  const { call, plan } = settling;
  const rules = { ...outputsOf(settling, 'whole'), replaces: true };
  const edge = (executor: number): number => Math.floor((spills.length * executor) / executors);
  const shares = Array.from({ length: executors }, (_, executor) =>
    shareByHash(call, { spills: spills.slice(edge(executor), edge(executor + 1)) }, rules),
  );
  return runMerges(call, mergeTarget(settling, 'rows'), shares.flat()).map((all): Settled => {
    const merged = joinMerges(all);
    const segments = shares.flatMap(({ length }) =>
      segmentsOf(settling, joinMerges(all.splice(0, length))),
    );
    return {
      kind: 'whole',
      files: merged.files,
      kept: { shape: plan.shape, segments, hasCopies: segments.length > 1 },
      rows: merged.tally.live,
      counts: countsOf(merged, rows),
    };
  });
}
