export const ERROR_POLICIES = ['Ignore', 'Disable', 'AbortDatabase'] as const;
export const MISSED_RUNS = ['Collapse', 'Skip', 'CatchUp'] as const;
export const OVERLAPS = ['Wait', 'Skip', 'Allow'] as const;

/** Plain JSON. It has one of `schedule`, `delay` and `cron`. Durations are ISO 8601, or such as `1Day`. */
export interface CronJob {
  /** An IRI, or a relative name. */
  readonly name: string;
  /** The named graph that it stood in, if any. */
  readonly graph?: string;
  readonly statement: string;
  /** A fixed rate, counted from `baseTime`. */
  readonly schedule?: string;
  /** Counts from the end of the previous run. */
  readonly delay?: string;
  readonly cron?: string;
  /** No run is earlier. Without an offset it is in `timeZone`. */
  readonly baseTime?: string;
  /** Default UTC. */
  readonly timeZone?: string;
  /** What happens once the retries are spent. In code, the default is `Ignore`. */
  readonly errorPolicy?: (typeof ERROR_POLICIES)[number];
  /** Default one minute. */
  readonly retryInterval?: string;
  /** Default 0, or 1 if there is a `retryInterval`. */
  readonly retryCount?: number;
  readonly runAfterStartup?: boolean;
  /** For each attempt. */
  readonly timeout?: string;
  /** Of the runs that wait for the scheduler's limit, the highest starts first. Default 0. */
  readonly priority?: number;
  /** Default `Collapse`. */
  readonly missedRuns?: (typeof MISSED_RUNS)[number];
  /** Default `Wait`. */
  readonly overlap?: (typeof OVERLAPS)[number];
}
