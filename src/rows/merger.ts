import { Kind } from '../dedupe/packed-rows.js';
import { Contest, verdictOf } from '../dedupe/rules.js';
import { ARRIVING, type Versions } from '../dedupe/versions.js';
import { Batch } from '../model/batch.js';
import type { RowPlan } from './row-plan.js';
import type { RowWindow } from './row-window.js';
import type { SegmentWriter } from './segment-writer.js';

/** Whether an output gets what the merge changes, or all that there is afterwards. */
export type Scope = 'change' | 'whole';

export interface MergeRules {
  /** Whether stored keys that did not arrive are deleted. */
  readonly deletesMissing?: boolean;
  /** Whether what arrives wins over what is stored, whatever its sort keys. No tombstone is kept. */
  readonly replaces?: boolean;
  readonly rows?: Scope;
  readonly graph?: Scope;
}

export interface Tally {
  inserted: number;
  updated: number;
  unchanged: number;
  deleted: number;
  missing: number;
  /** The records that exist afterwards, among those met. */
  live: number;
}

export const NO_TALLY: Readonly<Tally> = {
  inserted: 0,
  updated: 0,
  unchanged: 0,
  deleted: 0,
  missing: 0,
  live: 0,
};

/** Settles the keys in a window: it judges each against what is stored, and sends the rows on. */
export class Merger {
  readonly tally = { ...NO_TALLY };
  /** The rows to add to the graph and to take out of it. The caller empties them. */
  readonly added: Batch;
  readonly removed: Batch;
  private readonly versions: Versions;
  private readonly contest: Contest<number>;
  /** Holds a row that is only to be stored. */
  private readonly passing: Batch;
  private readonly isOfThisSchema: readonly boolean[];

  constructor(
    private readonly window: RowWindow,
    { table, shape }: RowPlan,
    private readonly rules: MergeRules,
    private readonly segment: SegmentWriter | undefined,
  ) {
    const versions = (this.versions = window.versions);
    this.added = new Batch(table, versions.data);
    this.removed = new Batch(table, versions.data);
    this.passing = new Batch(table, versions.data);
    this.contest = new Contest(versions);
    this.isOfThisSchema = window.segments.map(({ schema }) => schema === shape.schema);
  }

  /** Settles the keys whose versions start from `from` up to `stop`, and returns the next version. */
  advance(from: number, stop: number): number {
    const { versions } = this;
    let first = from;
    versions.prefetch(from, stop);
    while (first < stop) {
      const end = versions.endOfHash(first);
      if (end - first > 1) {
        versions.open(first, end);
        while (first < end) this.settle(first, (first = versions.endOfKey(first)));
      } else if (versions.origin(first) === ARRIVING && versions.kind(first) === Kind.Put) {
        this.tally.inserted++;
        this.put(first++);
      } else {
        this.settle(first, ++first);
      }
    }
    return first;
  }

  private settle(first: number, end: number): void {
    const { versions, contest, rules, tally } = this;
    let next = first;
    contest.reset();
    while (next < end && versions.origin(next) !== ARRIVING) contest.offer(next++);
    const { winner: stored, isLive: wasLive } = contest;
    const isMissing = next === end && wasLive && rules.deletesMissing === true;
    if (rules.replaces) contest.reset();
    for (; next < end; next++) if (versions.kind(next) !== Kind.Present) contest.offer(next);
    const { winner, holder, isLive } = contest;

    if (isMissing) {
      tally.missing++;
      tally.deleted++;
      this.remove(stored!);
      return this.bury(stored!);
    }
    if (winner === undefined || winner === stored) return this.keep(stored);
    const verdict = verdictOf(
      wasLive,
      isLive,
      wasLive && isLive && versions.isSameRow(stored!, winner),
    );
    tally[verdict]++;
    if (verdict === 'updated' || verdict === 'deleted') this.remove(stored!);
    if (isLive) return verdict === 'unchanged' ? this.keep(stored) : this.put(winner);
    const isBuried = stored !== undefined && !wasLive && versions.compare(holder!, stored) === 0;
    return isBuried ? this.keep(stored) : this.bury(holder!);
  }

  /** Adds a version to a batch, and returns its row. */
  private read(version: number, into: Batch): number {
    if (into === this.passing) into.rowCount = 0;
    this.versions.read(version, into);
    return into.rowCount - 1;
  }

  private put(version: number): void {
    const batch = this.rules.graph === undefined ? this.passing : this.added;
    const row = this.read(version, batch);
    this.segment?.add(batch, row, this.versions.hash(version), false);
    this.tally.live++;
  }

  private remove(version: number): void {
    if (this.rules.graph === 'change') this.read(version, this.removed);
  }

  /** Leaves a tombstone with the version's keys. */
  private bury(version: number): void {
    const { passing, segment, versions } = this;
    if (!this.rules.replaces)
      segment?.add(passing, this.read(version, passing), versions.hash(version), true);
  }

  /** Passes on a stored version as it is. */
  private keep(version: number | undefined): void {
    const { versions, rules, passing, segment } = this;
    if (version === undefined) return;
    if (!versions.isDelete(version)) {
      this.tally.live++;
      if (rules.graph === 'whole') this.read(version, this.added);
    }
    if (rules.rows !== 'whole') return;
    if (this.isOfThisSchema[versions.origin(version)])
      return segment!.addStored(versions.data, versions.start(version));
    const row = this.read(version, passing);
    const sequence = this.window.sequenceOf(version);
    segment!.add(passing, row, versions.hash(version), versions.isDelete(version), sequence);
  }
}
