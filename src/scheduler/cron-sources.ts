import { ok, okAsync } from 'neverthrow';
import type { LakeError } from '../base/errors.js';
import { checkOptions } from '../base/options.js';
import { attempt, type Outcome } from '../base/results.js';
import { CronGraphParser } from '../cron/cron-graph-parser.js';
import type { CronJob } from '../cron/job.js';
import type { CronSource } from '../ports/scheduling.js';
import { graphList, type SchedulerOptions } from './options.js';
import { PlannedJob } from './planned-job.js';
import { baseOf, databaseOf, graphText, iriOf } from './graph-access.js';

/** The graph of the jobs that the host gave in code. */
const IN_CODE = 'code';

interface Loaded {
  /** What was last read, good or bad. */
  readonly text?: string;
  readonly problem?: string;
  readonly jobs: readonly PlannedJob[];
}

/** What a recheck found. */
export interface News {
  /** The sources that have other jobs now, and have any. */
  readonly changed: readonly string[];
  readonly problems: readonly { readonly graph?: string; readonly error: LakeError }[];
}

/** The last good jobs of each cron graph. */
export class CronSources {
  private loaded = new Map<string, Loaded>();
  private listProblem: string | undefined;
  private readonly own: readonly PlannedJob[];
  private isNew = true;

  constructor(
    private readonly options: SchedulerOptions,
    jobs: readonly CronJob[],
  ) {
    this.own = jobs.map((job) => new PlannedJob(job, IN_CODE));
  }

  get jobs(): PlannedJob[] {
    return [...this.own, ...[...this.loaded.values()].flatMap(({ jobs }) => jobs)];
  }

  /** Each problem is told once, until it changes. */
  async recheck(signal?: AbortSignal): Promise<News> {
    const { graphs = [] } = this.options;
    const news = {
      changed: this.isNew && this.own.length > 0 ? [IN_CODE] : [],
      problems: [] as News['problems'][number][],
    };
    this.isNew = false;
    const list = await attempt(() => (typeof graphs === 'function' ? graphs() : graphs)).andThen(
      (given) => checkOptions(graphList, given),
    );
    if (list.isErr() && list.error.message !== this.listProblem)
      news.problems.push({ error: list.error });
    this.listProblem = list.isErr() ? list.error.message : undefined;
    if (list.isErr()) return news;

    const loaded = new Map<string, Loaded>();
    for (const source of list.value.map((one) =>
      typeof one === 'string' ? this.inDatabase(one, signal) : one,
    )) {
      const before = this.loaded.get(source.name) ?? { jobs: [] };
      const read = await attempt(() => source.read())
        .andThen((outcome) => outcome)
        .andThen((text = '') =>
          text === before.text ? ok(before) : this.parse(source.name, text),
        );
      if (read.isErr() && read.error.message !== before.problem && !signal?.aborted)
        news.problems.push({ graph: source.name, error: read.error });
      const now = read.match(
        (good): Loaded => ({ ...good, problem: undefined }),
        ({ message }) => ({ ...before, problem: message }),
      );
      if (now.jobs !== before.jobs && now.jobs.length > 0) news.changed.push(source.name);
      loaded.set(source.name, now);
    }
    this.loaded = loaded;
    return news;
  }

  private parse(source: string, text: string): Outcome<Loaded> {
    const base = baseOf(this.options);
    const short = (job: CronJob): CronJob =>
      job.name.startsWith(base) ? { ...job, name: job.name.slice(base.length) } : job;
    return CronGraphParser.parse(text).asyncAndThen((jobs) =>
      okAsync({
        text,
        jobs: jobs.map((job) => new PlannedJob(short(job), source)),
      }),
    );
  }

  private inDatabase(name: string, signal: AbortSignal | undefined): CronSource {
    const { options } = this;
    return {
      name,
      read: () =>
        databaseOf(options).asyncAndThen((database) =>
          iriOf(name, options).asyncAndThen((graph) => graphText(database, graph, signal)),
        ),
    };
  }
}
