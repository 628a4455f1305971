/** What became of the records that a run read. All but `missing` add up to `read`. */
export interface Counts {
  readonly read: number;
  readonly inserted: number;
  readonly updated: number;
  readonly unchanged: number;
  readonly deleted: number;
  readonly stale: number;
  readonly rejected: number;
  readonly filtered: number;
  /** The part of `deleted` that was removed for being absent from the input. */
  readonly missing: number;
}

export const NO_COUNTS: Counts = {
  read: 0,
  inserted: 0,
  updated: 0,
  unchanged: 0,
  deleted: 0,
  stale: 0,
  rejected: 0,
  filtered: 0,
  missing: 0,
};
