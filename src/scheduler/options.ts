import * as v from 'valibot';
import { callback, dictionaryOf, optionsOf, wholeNumber } from '../base/options.js';
import type { CronJob } from '../cron/job.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import type { RunOptions } from '../pipeline/run-options.js';
import type { SourceContext } from '../pipeline/source-progress.js';
import type { Destination } from '../ports/destination.js';
import type { GraphDatabase } from '../ports/graph-database.js';
import type { CronSource, LoadableFiles, Timer } from '../ports/scheduling.js';
import type { Source } from '../ports/source.js';
import { absoluteIri } from '../rdf/mapping-options.js';
import { nameRules } from '../store/layout.js';

/** What a statement knows of its run. */
export interface JobContext {
  readonly graph: string;
  readonly job: string;
  /** The time for which it was scheduled, which is the same for each attempt. */
  readonly slot: Date;
  readonly attempt: number;
  /** Graph, job and slot together. */
  readonly runId: string;
  /** Aborted at a time-out, at a stop that cancels, and when another process has taken the slot over. */
  readonly signal: AbortSignal;
}

/** Gets the statement after its first word. It fails by throwing, or by giving a Result that is an error. */
export type Handler = (rest: string, context: JobContext) => unknown;

export interface ScheduledPipeline {
  readonly pipeline: Pipeline;
  /** A function is asked anew for each attempt, as a stream has to be. */
  readonly source: Source | ((context: SourceContext & JobContext) => Source | Promise<Source>);
  readonly destinations?: readonly Destination[];
  /** Such as the `slice` that a slot stands for. */
  readonly options?: (context: JobContext) => Omit<RunOptions, 'runId' | 'runSeries' | 'signal'>;
}

export type GraphList = readonly (string | CronSource)[];

export interface SchedulerOptions {
  /** Cron graphs: the names of graphs in `database`, or files. A function is asked at each recheck. */
  readonly graphs?: GraphList | (() => GraphList | Promise<GraphList>);
  readonly jobs?: readonly CronJob[];
  /** Default 60,000. */
  readonly recheckMillis?: number;
  readonly database?: GraphDatabase;
  /** What relative names in statements and in `database` stand under. Default `turtlelake:/`. */
  readonly base?: string;
  /** The files that LOAD may read. By default none. */
  readonly files?: LoadableFiles;
  /** CONSTRUCT queries, by the name of the graph that each fills. */
  readonly views?: Readonly<Record<string, string>>;
  readonly pipelines?: Readonly<Record<string, ScheduledPipeline>>;
  /** By the first word of their statements, in any case. */
  readonly handlers?: Readonly<Record<string, Handler>>;
  /** In this process. Default 4. */
  readonly maxConcurrentJobs?: number;
  /** How long after a process has died its run is taken over. Default 30,000. */
  readonly leaseMillis?: number;
  /** How many events are kept. Default 1,000. */
  readonly historySize?: number;
  /** Schedulers of one name on one store share their state. Default `default`. */
  readonly name?: string;
  readonly clock?: Timer;
}

function having<T>(member: string, what: string): v.GenericSchema<unknown, T> {
  return v.custom<T>(
    (given) => typeof given === 'object' && given !== null && member in given,
    `must be ${what}.`,
  );
}

export const graphList = v.array(
  v.union(
    [v.string(), having<CronSource>('read', 'a name or a cronFile')],
    'must be a name or a cronFile.',
  ),
);

const scheduledPipeline = optionsOf<ScheduledPipeline>({
  pipeline: having('run', 'a Pipeline, and not its Result'),
  source: v.custom<ScheduledPipeline['source']>(
    (source) => typeof source === 'object' || typeof source === 'function',
    'must be a source.',
  ),
  destinations: v.optional(v.array(having<Destination>('inspect', 'a destination'))),
  options: v.optional(callback<ScheduledPipeline['options']>()),
});

export const schedulerOptions = optionsOf<SchedulerOptions>({
  graphs: v.optional(
    v.lazy((given) => (typeof given === 'function' ? callback<() => GraphList>() : graphList)),
  ),
  jobs: v.optional(v.array(v.custom<CronJob>(() => true))),
  recheckMillis: v.optional(wholeNumber(1)),
  database: v.optional(
    having<GraphDatabase>('select', 'a GraphDatabase, such as oxigraphDatabase(store)'),
  ),
  base: v.optional(absoluteIri),
  files: v.optional(having<LoadableFiles>('list', 'what allowedFolders gives')),
  views: v.optional(
    dictionaryOf(v.pipe(v.string(), v.regex(/\bCONSTRUCT\b/i, 'must be a CONSTRUCT query.'))),
  ),
  pipelines: v.optional(
    v.pipe(
      dictionaryOf(scheduledPipeline),
      v.check(
        (all) => !/[<>]/.test(Object.keys(all).join()),
        'cannot have a name with < or > in it.',
      ),
    ),
  ),
  handlers: v.optional(dictionaryOf(callback<Handler>())),
  maxConcurrentJobs: v.optional(wholeNumber(1)),
  leaseMillis: v.optional(wholeNumber(30)),
  historySize: v.optional(wholeNumber(1)),
  name: v.optional(nameRules.model),
  clock: v.optional(having<Timer>('sleep', 'an object with now and sleep')),
});
