import { ok, okAsync } from 'neverthrow';
import { LakeError, quote } from '../base/errors.js';
import { checkOptions } from '../base/options.js';
import { attempt, contained, type Outcome } from '../base/results.js';
import { CronGraphParser } from '../cron/cron-graph-parser.js';
import type { CronJob } from '../cron/job.js';
import type { CronSource } from '../ports/scheduling.js';
import { Interrupt } from '../work/interrupt.js';
import { baseOf, databaseOf, graphText, iriOf } from './graph-access.js';
import { graphList, type SchedulerOptions } from './options.js';
import { PlannedJob } from './planned-job.js';

/** The graph of the jobs that the host gave in code. */
const IN_CODE = 'code';

interface Loaded {
  /** What the jobs were read from. */
  readonly text?: string;
  readonly problem?: string;
  readonly jobs: readonly PlannedJob[];
}

/** What a recheck found. */
export interface News {
  /** The sources that have other jobs now, and have any. */
  readonly changed: string[];
  readonly problems: { readonly graph?: string; readonly error: LakeError }[];
}

function repeated(names: readonly string[], what: string): LakeError | undefined {
  const seen = new Set<string>();
  const name = names.find((one) => seen.size === seen.add(one).size);
  return name === undefined
    ? undefined
    : new LakeError(
        'invalid-cron-graph',
        `Two ${what} are named ${quote(name)}, and only one is run. Rename one; cronFile takes a name.`,
      );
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
    const news: News = {
      changed: this.isNew && this.own.length > 0 ? [IN_CODE] : [],
      problems: [],
    };
    this.isNew = false;
    const interrupt = new Interrupt(signal);
    const listed = await interrupt
      .race(attempt(() => (typeof graphs === 'function' ? graphs() : graphs)))
      .andThen((given) => checkOptions(graphList, given))
      .map((list) =>
        list.map((one) => (typeof one === 'string' ? this.inDatabase(one, signal) : one)),
      );
    const problem = listed.isOk()
      ? await this.readAll(listed.value, interrupt, news)
      : listed.error;
    interrupt.release();
    if (problem && problem.message !== this.listProblem && !signal?.aborted)
      news.problems.push({ error: problem });
    this.listProblem = problem?.message;
    return news;
  }

  /** Gives an error if two graphs, or two jobs, have one name. */
  private async readAll(
    sources: readonly CronSource[],
    interrupt: Interrupt,
    news: News,
  ): Promise<LakeError | undefined> {
    const loaded = new Map<string, Loaded>();
    for (const source of sources)
      if (!loaded.has(source.name))
        loaded.set(source.name, await this.read(source, interrupt, news));
    this.loaded = loaded;
    const names = sources.map(({ name }) => name);
    const keys = this.jobs.map(({ key }) => key);
    return repeated(names, 'cron graphs') ?? repeated(keys, 'jobs');
  }

  private async read(source: CronSource, interrupt: Interrupt, news: News): Promise<Loaded> {
    const before = this.loaded.get(source.name) ?? { jobs: [] };
    const read = await interrupt
      .race(contained(() => source.read()))
      .andThen((text = '') => (text === before.text ? ok(before) : this.parse(source.name, text)));
    if (read.isOk()) {
      if (read.value.jobs !== before.jobs && read.value.jobs.length > 0)
        news.changed.push(source.name);
      return { ...read.value, problem: undefined };
    }
    const { error } = read;
    if (error.message !== before.problem && error.code !== 'cancelled')
      news.problems.push({ graph: source.name, error });
    return { ...before, problem: error.message };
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
