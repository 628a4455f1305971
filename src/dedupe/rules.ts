// The rules for keys. IncrementalDeduper applies them to objects, and a pipeline to rows.

/** What a record did to its key. One that loses to another is `stale`. */
export type Verdict = 'inserted' | 'updated' | 'unchanged' | 'deleted' | 'stale';

/** What the rules need to know about the versions of a record. */
export interface Ranking<Version> {
  /** Positive if `a` wins by its sort keys, and 0 on a tie. */
  compare(a: Version, b: Version): number;
  isDelete(version: Version): boolean;
  lacksSortValue(version: Version): boolean;
}

/** Settles one key. Offer it the stored version first, and the others in their order of arrival. */
export class Contest<Version> {
  /** The last version that took effect. */
  winner: Version | undefined = undefined;
  /** The version whose sort values stand: the winner, unless that is a delete without any. */
  holder: Version | undefined = undefined;
  isDeleted = false;

  constructor(private readonly ranking: Ranking<Version>) {}

  get isLive(): boolean {
    return this.winner !== undefined && !this.isDeleted;
  }

  reset(): void {
    this.winner = this.holder = undefined;
    this.isDeleted = false;
  }

  offer(version: Version): void {
    const { ranking, holder } = this;
    const isDelete = ranking.isDelete(version);
    if (holder === undefined || ranking.compare(version, holder) >= 0) this.holder = version;
    else if (!isDelete || !ranking.lacksSortValue(version)) return;
    this.winner = version;
    this.isDeleted = isDelete;
  }
}

/** Judges a key's winner against what was stored. `isSame` matters only if both are live. */
export function verdictOf(
  wasLive: boolean,
  isLive: boolean,
  isSame: boolean,
): Exclude<Verdict, 'stale'> {
  if (!isLive) return wasLive ? 'deleted' : 'unchanged';
  return !wasLive ? 'inserted' : isSame ? 'unchanged' : 'updated';
}

/** Orders two values of one sort key, of which at least one is null. Null loses in either order. */
export function compareNulls(isFirstNull: boolean, isSecondNull: boolean): number {
  return Number(isSecondNull) - Number(isFirstNull);
}

export const NO_KEY = 'The record has no value in any of its unique keys.';
