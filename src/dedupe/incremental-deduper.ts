import { err, ok, Result } from 'neverthrow';
import * as v from 'valibot';
import { toList } from '../base/arguments.js';
import { LakeError, messageOf } from '../base/errors.js';
import { checkOptions, optionsOf } from '../base/options.js';
import { parsePath } from '../jsonpath/parse-path.js';
import { hasStem, nothingAtPath, type RecordsPath, selectRecords } from '../jsonpath/select.js';
import { type Counts, NO_COUNTS } from '../model/counts.js';
import type { PlainRecord } from '../model/records.js';
import { copyValue } from '../model/values/copy-value.js';
import { keyRules, pathList, sortKeyRules } from './check-key-options.js';
import { inFull, type KeyOptions, pathsOf } from './key-options.js';
import { type KeyPaths, splitKeyPaths } from './key-paths.js';
import { LargeMap } from './large-map.js';
import {
  type ObjectKey,
  ObjectKeys,
  type ObjectVersion,
  type TypedSortKey,
} from './object-keys.js';
import { fromSaved, isSameValue, type Saved, toSaved } from './plain-values.js';
import { Contest, type Verdict, verdictOf } from './rules.js';
import { SORT_TYPES } from './sort-values.js';

export interface DeduperOptions extends KeyOptions<TypedSortKey> {
  readonly uniqueKeys: readonly string[];
  /** A JSONPath to the records in each document, if the keys' shared prefix is not that. */
  readonly records?: string;
}

/** `record` is the new version or, for a delete, the one that is gone. */
export type RecordChange<T = PlainRecord> =
  | { readonly kind: 'inserted' | 'deleted'; readonly record: T }
  | { readonly kind: 'updated'; readonly record: T; readonly before: T };

export interface PushReport<T = PlainRecord> {
  readonly counts: Counts;
  /** One for each record, in their order. */
  readonly verdicts: readonly Verdict[];
  readonly changes: readonly RecordChange<T>[];
}

/** Plain JSON. */
export interface DeduperState {
  readonly formatVersion: 1;
  readonly options: Saved;
  /** The key, the sort values and the record of each winner and tombstone. */
  readonly entries: readonly Saved[];
}

interface Entry extends ObjectVersion {
  readonly key: ObjectKey;
  /** During a push, the position of the record that is winning. Otherwise -1. */
  winner: number;
}

const deduperOptions = optionsOf<DeduperOptions>({
  ...keyRules<TypedSortKey>({ ...sortKeyRules, type: v.optional(v.picklist(SORT_TYPES)) }),
  uniqueKeys: pathList,
  records: v.optional(v.string()),
});
const savedState = optionsOf<DeduperState>({
  formatVersion: v.literal(1),
  options: v.unknown(),
  entries: v.custom<Saved[]>(Array.isArray, 'must be an array.'),
});

/** Keeps the winning version of each record in memory, and tells what each push changed. */
export class IncrementalDeduper<T extends object = PlainRecord> {
  private readonly entries = new LargeMap<ObjectKey, Entry>();
  private readonly keys: ObjectKeys;
  private liveCount = 0;

  private constructor(
    private readonly options: DeduperOptions,
    paths: KeyPaths,
    private readonly path: RecordsPath | undefined,
  ) {
    this.keys = new ObjectKeys(options, paths);
  }

  static create<T extends object = PlainRecord>(
    options: DeduperOptions,
  ): Result<IncrementalDeduper<T>, LakeError> {
    return checkOptions(deduperOptions, options).andThen((checked) =>
      splitKeyPaths(pathsOf(checked), checked.records).andThen((paths) =>
        parsePath(paths.records ?? '$').map((steps) => {
          const path = paths.records === undefined ? undefined : { text: paths.records, steps };
          return new IncrementalDeduper<T>(checked, paths, path);
        }),
      ),
    );
  }

  /** A deduper that goes on from what `save` gave. */
  static restore<T extends object = PlainRecord>(
    state: DeduperState,
  ): Result<IncrementalDeduper<T>, LakeError> {
    const revive = Result.fromThrowable(
      ({ options, entries }: DeduperState) =>
        IncrementalDeduper.create<T>(fromSaved(options) as DeduperOptions).map((deduper) => {
          for (const saved of entries) deduper.addSaved(saved);
          return deduper;
        }),
      (cause) => new LakeError('corrupt', 'The saved state is damaged.', { cause }),
    );
    return checkOptions(savedState, state)
      .andThen(revive)
      .andThen((made) => made);
  }

  /** How many records there are, without the deleted. */
  get size(): number {
    return this.liveCount;
  }

  /** Takes all of the documents or, if any record is bad, none. */
  push(documents: Iterable<object>): Result<PushReport<T>, LakeError> {
    const fixedTypes = [...this.keys.sortTypes];
    return toList(documents, 'documents')
      .andThen((list) => this.recordsIn(list))
      .andThen((records) => this.read(records))
      .map((arrivals) => this.settle(arrivals))
      .orTee(() => (this.keys.sortTypes = fixedTypes));
  }

  /** The winners, in the order in which their keys first came. */
  *records(): IterableIterator<T> {
    for (const { record } of this.entries.values()) if (record) yield record as T;
  }

  save(): Result<DeduperState, LakeError> {
    const { options, keys } = this;
    const sortKeys = options.sortKeys?.map((key, index) => ({
      ...inFull(key),
      type: keys.sortTypes[index],
    }));
    return Result.fromThrowable(
      (): DeduperState => ({
        formatVersion: 1,
        options: toSaved({ ...options, sortKeys }),
        entries: Array.from(this.entries.values(), ({ key, sortValues, record }) =>
          toSaved([key, sortValues, record]),
        ),
      }),
      (cause) =>
        new LakeError(
          cause instanceof RangeError ? 'limit-exceeded' : 'bad-row',
          `A record cannot be saved. ${messageOf(cause)}`,
        ),
    )();
  }

  private addSaved(saved: Saved): void {
    const [key, sortValues, record] = fromSaved(saved) as [
      ObjectKey,
      Entry['sortValues'],
      object | null,
    ];
    if (sortValues.length !== this.keys.sortTypes.length)
      throw new Error('An entry lacks its sort values.');
    this.entries.add(key, { key, sortValues, record: record ?? undefined, winner: -1 });
    if (record) this.liveCount++;
  }

  private recordsIn(documents: readonly unknown[]): Result<readonly unknown[], LakeError> {
    const { path } = this;
    if (path === undefined) return ok(documents);
    return documents.every((document) => hasStem(path.steps, document))
      ? ok(documents.flatMap((document) => selectRecords(path.steps, document)))
      : err(nothingAtPath(path));
  }

  private read(records: readonly unknown[]): Result<Entry[], LakeError> {
    const arrivals: Entry[] = [];
    try {
      for (const record of records) {
        const key = this.keys.keyOf(record);
        const version = key instanceof LakeError ? key : this.keys.versionOf(record as object);
        if (version instanceof LakeError) return err(version.at({ record: arrivals.length + 1 }));
        const { record: kept, sortValues } = version;
        arrivals.push({ key: key as ObjectKey, sortValues, record: kept, winner: -1 });
      }
    } catch (cause) {
      const location = { record: arrivals.length + 1 };
      const reason = `A key cannot be read. ${messageOf(cause)}`;
      return err(new LakeError('bad-row', reason, { location, cause }));
    }
    return ok(arrivals);
  }

  private settle(arrivals: readonly Entry[]): PushReport<T> {
    const contest = new Contest<ObjectVersion>(this.keys);
    const won: Entry[] = [];
    const stored: (object | undefined)[] = [];
    arrivals.forEach((arrival, position) => {
      const known = this.entries.get(arrival.key);
      contest.reset();
      if (known) contest.offer(known);
      else this.entries.add(arrival.key, arrival);
      contest.offer(arrival);
      if (contest.winner !== arrival) return;
      const entry = known ?? arrival;
      if (entry.winner < 0) {
        won.push(entry);
        stored.push(known?.record);
      }
      entry.sortValues = contest.holder!.sortValues;
      entry.record = arrival.record;
      entry.winner = position;
    });

    const counts = { ...NO_COUNTS, read: arrivals.length, stale: arrivals.length - won.length };
    const verdicts = new Array<Verdict>(arrivals.length).fill('stale');
    const changes: RecordChange<T>[] = [];
    won.forEach((entry, index) => {
      const before = stored[index] as T;
      const isLive = entry.record !== undefined;
      const kind = verdictOf(before !== undefined, isLive, isSameValue(before, entry.record));
      counts[(verdicts[entry.winner] = kind)]++;
      entry.winner = -1;
      const record = (entry.record =
        kind === 'unchanged' ? before : (copyValue(entry.record, true) as T));
      if (kind === 'updated') changes.push({ kind, record, before });
      else if (kind !== 'unchanged') changes.push({ kind, record: record ?? before });
    });
    this.liveCount += counts.inserted - counts.deleted;
    return { counts, verdicts, changes };
  }
}
