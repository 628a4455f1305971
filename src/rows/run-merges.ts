import type { Outcome } from '../base/results.js';
import { sumOf } from '../base/sum-of.js';
import type { Executor } from '../ports/executor.js';
import type { RowNames } from '../rdf/row-encoder.js';
import type { RowShape } from '../store/kept-rows.js';
import type { PartTarget } from '../store/part-writer.js';
import { executorOf, type Site } from '../work/crew.js';
import { runAll } from '../work/run-all.js';
import { type Merged, type MergeTask, runMerge } from './merge-task.js';
import { type MergeRules, NO_TALLY, type Tally } from './merger.js';
import type { RowTarget } from './segment-writer.js';
import { sizeOf, type Sources, spansOfHashes, within } from './sources.js';

/** Less than this is merged sooner than a worker starts. */
const LEAST_WORK_PER_WORKER = 4_000_000;
/** Copying rows as they are, and looking a key up in a block, are this much quicker than a full merge. */
const COPIED_BYTES_PER_BYTE = 4;
const PROBED_BYTES_PER_BYTE = 16;
const MOST_TASKS = 1024;

export interface MergeShare extends Pick<MergeTask, 'sources' | 'span' | 'rules' | 'bytes'> {
  readonly names?: RowNames;
}

/** Where the merges of one step write. */
export interface MergeTarget {
  readonly shape: RowShape;
  readonly parts: Omit<PartTarget, 'index' | 'count'>;
  readonly rows: RowTarget;
}

/** The executor, if this much work on stored rows is worth it. */
export function executorFor(site: Site, bytes: number): Executor | undefined {
  return site.crew.isAtWork || bytes > 2 * LEAST_WORK_PER_WORKER ? executorOf(site) : undefined;
}

/** Shares out a merge of rows with keys, by ranges of hashes. */
export function shareByHash(site: Site, sources: Sources, rules: MergeRules): MergeShare[] {
  const { scanned, probed } = sizeOf(sources);
  if (scanned === 0) return [];
  const isCopy = rules.graph === undefined && !sources.spills;
  const work = scanned / (isCopy ? COPIED_BYTES_PER_BYTE : 1) + probed / PROBED_BYTES_PER_BYTE;
  const most = executorOf(site)?.workers ?? 1;
  const workers = Math.max(1, Math.min(most, Math.floor(work / LEAST_WORK_PER_WORKER)));
  const rows = sumOf(sources.spills ?? [], (spill) => spill.rows) || Infinity;
  const rounds = Math.ceil(Math.min(work / site.splitBytes, rows, MOST_TASKS) / workers);
  const spans = spansOfHashes(site.ports.files, sources, rounds * workers);
  const bytes = Math.ceil(work / spans.length);
  return spans.map((span) => ({ sources: within(sources, span), span, rules, bytes }));
}

/** Runs merges on the executor, if that is worth starting, and gives their outcomes in order. */
export function runMerges(
  site: Site,
  { shape, parts, rows }: MergeTarget,
  shares: readonly MergeShare[],
): Outcome<Merged[]> {
  const tasks = shares.map((share, index): MergeTask => ({
    ...share,
    shape,
    parts: { ...parts, index, count: shares.length },
    rows: { ...rows, stem: `${rows.stem}-${String(index).padStart(5, '0')}` },
  }));
  const bytes = sumOf(tasks, (task) => task.bytes);
  const executor = executorFor(site, bytes);
  return runAll(site, { tasks, executor, phase: 'merging', bytes, runHere: runMerge });
}

export function joinMerges(all: readonly Merged[]): Merged {
  const tally = { ...NO_TALLY };
  for (const name of Object.keys(tally) as (keyof Tally)[])
    tally[name] = sumOf(all, (merged) => merged.tally[name]);
  return {
    tally,
    files: all.flatMap(({ files }) => files),
    removed: all.flatMap(({ removed }) => removed),
    rowFiles: all.flatMap(({ rowFiles }) => rowFiles),
  };
}

export function mergeByHash(
  site: Site,
  target: MergeTarget,
  sources: Sources,
  rules: MergeRules,
): Outcome<Merged> {
  return runMerges(site, target, shareByHash(site, sources, rules)).map(joinMerges);
}
