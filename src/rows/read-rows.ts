import { err, ok, type Result } from 'neverthrow';
import type { LakeError } from '../base/errors.js';
import { Contest } from '../dedupe/rules.js';
import { Batch } from '../model/batch.js';
import { nestValues, type PlainRecord, valuesAt } from '../model/records.js';
import type { Host } from '../work/host.js';
import { Pacer } from '../work/pacer.js';
import type { RowPlan } from './row-plan.js';
import { RowWindow } from './row-window.js';
import type { Sources, Span } from './sources.js';

/** Batches of things, or an error, which is then the last. */
export type Batches<T> = AsyncIterable<Result<T[], LakeError>>;

/** Few enough that making their objects does not stall the host. */
const VALUES_PER_BATCH = 16 * 1024;

/** The stored versions of one key, from `first` up to `end`, as the host's reads see them. */
export class StoredKey {
  first = 0;
  end = 0;
  private readonly contest: Contest<number>;
  private readonly batch: Batch;

  constructor(
    readonly window: RowWindow,
    { table }: RowPlan,
  ) {
    this.contest = new Contest(window.versions);
    this.batch = new Batch(table, window.versions.data);
  }

  /** The version that is live according to the segments from `from` up to `to`, if any. */
  liveIn(from = 0, to = Infinity): number | undefined {
    const { contest } = this;
    contest.reset();
    for (let version = this.first; version < this.end; version++) {
      const origin = this.window.versions.origin(version);
      if (origin >= from && origin < to) contest.offer(version);
    }
    return contest.isLive ? contest.winner : undefined;
  }

  /** A batch whose only row is the version, valid until the next call. */
  rowOf(version: number): Batch {
    this.batch.rowCount = 0;
    this.window.versions.read(version, this.batch);
    return this.batch;
  }

  recordOf(version: number): PlainRecord {
    return nestValues(this.batch.table, valuesAt(this.rowOf(version), 0));
  }
}

/** Shows each key in a span to `pick`, on the calling thread, and gives all that it returns. */
export async function* scan<T>(
  host: Host,
  plan: RowPlan,
  { sources, span }: { sources: Sources; span: Span },
  pick: (key: StoredKey) => T | undefined,
): Batches<T> {
  const window = new RowWindow(host, plan, sources, span);
  const { versions } = window;
  const key = new StoredKey(window, plan);
  const pacer = new Pacer(host);
  const mostVersions = Math.ceil(VALUES_PER_BATCH / plan.table.columns.length);
  let next = 0;

  function pickSome(): T[] {
    const picked: T[] = [];
    for (const stop = Math.min(versions.count, next + mostVersions); next < stop;) {
      const end = versions.endOfHash(next);
      const isShared = end - next > 1;
      if (isShared) versions.open(next, end);
      for (; next < end; next = key.end) {
        key.first = next;
        key.end = isShared ? versions.endOfKey(next) : end;
        const item = pick(key);
        if (item !== undefined) picked.push(item);
      }
    }
    return picked;
  }

  while (!window.isAtEnd || next < versions.count) {
    const loaded: Result<void, LakeError> =
      next < versions.count ? ok() : await window.next(pacer).map(() => void (next = 0));
    const picked = await loaded
      .map(pickSome)
      .andThrough(() => (window.problem ? err(window.problem) : ok()))
      .asyncAndThrough(() => pacer.advance());
    if (picked.isErr() || picked.value.length > 0) yield picked;
    if (picked.isErr()) return;
  }
}

/** One series after another, up to the first error. */
export async function* chained<T>(series: Iterable<Batches<T>>): Batches<T> {
  for (const batches of series) {
    for await (const batch of batches) {
      yield batch;
      if (batch.isErr()) return;
    }
  }
}

/** The batches that a Result holds, or its error. */
export async function* unwrapped<T>(
  opening: () => PromiseLike<Result<Batches<T>, LakeError>>,
): Batches<T> {
  const opened = await opening();
  if (opened.isErr()) yield err(opened.error);
  else yield* opened.value;
}
