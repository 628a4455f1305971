import * as v from 'valibot';
import { callback, optionsOf, wholeNumber } from '../base/options.js';
import type { Fix } from './replay.js';
import type { WriteOptions } from './write-source.js';

export interface RunOptions extends WriteOptions {
  /** Lets a full refresh shrink the data set by more than half. */
  readonly allowShrink?: boolean;
  /** Lets the input lack a column that earlier runs filled. */
  readonly allowMissingColumns?: boolean;
  /** Replaces the data set with this run's input, whatever earlier runs held or how they were defined. */
  readonly rebuild?: boolean;
}

export interface DryRunOptions extends Pick<WriteOptions, 'signal'> {
  /** Default 5. */
  readonly rows?: number;
}

export interface ReplayOptions extends WriteOptions {
  readonly fix?: Fix;
}

const flag = v.optional(v.boolean());
const signal = v.optional(
  v.custom<AbortSignal>(
    (value) => typeof (value as AbortSignal | null)?.addEventListener === 'function',
    'must be an AbortSignal.',
  ),
);
const writeRules = { signal, onProgress: v.optional(callback<WriteOptions['onProgress']>()) };

export const writeOptions = optionsOf<WriteOptions>(writeRules);
export const runOptions = optionsOf<RunOptions>({
  ...writeRules,
  allowShrink: flag,
  allowMissingColumns: flag,
  rebuild: flag,
});
export const dryRunOptions = optionsOf<DryRunOptions>({ signal, rows: v.optional(wholeNumber(1)) });
export const replayOptions = optionsOf<ReplayOptions>({
  ...writeRules,
  fix: v.optional(callback<Fix>()),
});
