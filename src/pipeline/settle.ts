import type { Counts } from '../model/counts.js';
import type { RowPlan } from '../rows/row-plan.js';
import type { MergeTarget } from '../rows/run-merges.js';
import type { OpenRun, RunContent } from '../store/open-run.js';
import type { Course } from './course.js';
import type { Call } from './execute.js';

// A run first reads its input, and then settles what it read with what is stored.

export interface Settling {
  readonly run: OpenRun;
  readonly call: Call;
  readonly plan: RowPlan;
  readonly course: Course;
  /** Whether the previous run's records stay, unless the input changes them. */
  readonly builds: boolean;
}

export interface Settled extends Pick<RunContent, 'files' | 'removed' | 'kept'> {
  readonly kind: 'whole' | 'change';
  /** How many the data set has afterwards. */
  readonly rows: number;
  readonly counts: Partial<Counts>;
  readonly deletionsBlocked?: boolean;
}

/** `stem` starts the names of the row files. */
export function mergeTarget({ run, plan }: Settling, stem: string): MergeTarget {
  const rows = { stem: `${run.enriched}/${stem}`, sequence: run.sequence };
  return { shape: plan.shape, parts: run.partTarget(), rows };
}
