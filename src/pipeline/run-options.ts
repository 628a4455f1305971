import * as v from 'valibot';
import { callback, flag, optionsOf, signalRule as signal, wholeNumber } from '../base/options.js';
import { type DateOrTimestamp, dateRule } from '../model/values/period.js';
import type { Progress } from '../work/progress.js';
import type { Fix } from './replay.js';

export interface WriteOptions {
  readonly signal?: AbortSignal;
  readonly onProgress?: (progress: Progress) => unknown;
}

export interface RunOptions extends WriteOptions {
  /** Lets a full refresh, or `deleteMissing`, shrink the data set by more than half. */
  readonly allowShrink?: boolean;
  /** Lets the input lack a column that earlier runs filled. */
  readonly allowMissingColumns?: boolean;
  /** Replaces the data set with this run's input, whatever earlier runs held or how they were defined. */
  readonly rebuild?: boolean;
  /** Reads the files that earlier runs have loaded, too. */
  readonly reload?: boolean;
  /** A run with an id that has been committed does nothing. */
  readonly runId?: string;
  /** Of the run ids that share this name, only the newest 1,000 are remembered. */
  readonly runSeries?: string;
  /** What an `incremental-drop-and-load` run replaces, such as a day. */
  readonly slice?: string;
  /** The date under which the input is landed in Raw. By default it is when the run starts. */
  readonly rawDate?: DateOrTimestamp;
}

export interface BackfillOptions extends Omit<
  RunOptions,
  'allowShrink' | 'rebuild' | 'runId' | 'runSeries' | 'slice' | 'rawDate'
> {
  /** Another id makes the steps that an earlier backfill has done run again. */
  readonly id?: string;
}

export interface DryRunOptions extends Pick<WriteOptions, 'signal'> {
  /** Default 5. */
  readonly rows?: number;
}

export interface ReplayOptions extends WriteOptions {
  readonly fix?: Fix;
}

const name = v.optional(
  v.pipe(
    v.string(),
    v.check(
      (text) => !/^\.*$/.test(text) && text.isWellFormed(),
      'must be a name, with more in it than dots.',
    ),
  ),
);
export const writeRules = {
  signal,
  onProgress: v.optional(callback<WriteOptions['onProgress']>()),
};

export const writeOptions = optionsOf<WriteOptions>(writeRules);
export const runOptions = optionsOf<RunOptions>({
  ...writeRules,
  allowShrink: flag,
  allowMissingColumns: flag,
  rebuild: flag,
  reload: flag,
  runId: name,
  runSeries: name,
  slice: name,
  rawDate: v.optional(dateRule),
});
export const backfillOptions = optionsOf<BackfillOptions>({
  ...writeRules,
  allowMissingColumns: flag,
  reload: flag,
  id: name,
});
export const dryRunOptions = optionsOf<DryRunOptions>({ signal, rows: v.optional(wholeNumber(1)) });
export const replayOptions = optionsOf<ReplayOptions>({
  ...writeRules,
  fix: v.optional(callback<Fix>()),
});
