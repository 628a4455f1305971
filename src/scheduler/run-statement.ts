import { err, errAsync, ok, Result } from 'neverthrow';
import { amended, fail, LakeError, messageOf, quote } from '../base/errors.js';
import { attempt, contained, inTurn, type Outcome, unexpected } from '../base/results.js';
import { suggest } from '../base/suggest.js';
import type { AnySource } from '../pipeline/any-source.js';
import { oneAtATime } from '../work/one-at-a-time.js';
import { baseOf, databaseOf } from './graph-access.js';
import { exportGraph, load, refreshView, type Surroundings } from './graph-statements.js';
import type { Handler, JobContext, ScheduledPipeline, SchedulerOptions } from './options.js';

const NAME = String.raw`\s*<([^<>]*)>`;
const form = (pattern: string): RegExp =>
  new RegExp(String.raw`^${pattern.replaceAll(' ', String.raw`\s+`)}[\s;]*$`, 'i');

const LOAD = form(
  String.raw`LOAD( SILENT)?(?: WITH '\w+')?((?:\s*<(?:file|dir):[^<>]*>)+)(?:\s*INTO GRAPH${NAME})?`,
);
const REFRESH = form(`REFRESH VIEW${NAME}`);
const RUN = form(String.raw`RUN PIPELINES?((?:[\s,]*<[^<>]*>)+)`);
const EXPORT = form(String.raw`EXPORT GRAPH${NAME}\s*TO${NAME}`);
/** The keyword LOAD and what follows it, or else a token that the word could stand in. */
const LOADS = new RegExp(
  String.raw`(?<![\w:?$])(LOAD)(?![\w-]*:)(?:\s*SILENT)?\s*(<https?://)?|('{3}|"{3})(?:\\[^]|[^\\])*?\3|(['"])(?:\\.|[^\\\n])*?\4|<[^<>\s"]*>|\\.|#.*`,
  'gi',
);
const FORMS = 'REFRESH VIEW <name>, RUN PIPELINE <name>, EXPORT GRAPH <name> TO <model/entity>';
const SPARQL = /^(?:BASE|PREFIX|INSERT|DELETE|WITH|LOAD|CLEAR|CREATE|DROP|COPY|MOVE|ADD)\b/i;

/** Whether an update could have the database read a file, however the address is spelled. */
function mayLoadLocally(update: string): boolean {
  const unescaped = update.replace(/\\(?:u|U0000)([\da-fA-F]{4})/g, (_, hex: string) =>
    String.fromCharCode(parseInt(hex, 16)),
  );
  return [update, unescaped].some((text) =>
    [...text.matchAll(LOADS)].some(([, keyword, web]) => keyword && !web),
  );
}

function namesIn(list: string): string[] {
  return Array.from(list.matchAll(/<([^<>]*)>/g), ([, name]) => name!);
}

function jobFailed(cause: unknown): LakeError {
  return cause instanceof LakeError
    ? cause
    : new LakeError('job-failed', messageOf(cause), { cause });
}

function callHandler(handler: Handler, rest: string, context: JobContext): Outcome<unknown> {
  return attempt(() => handler(rest, context), jobFailed).andThen((given) => {
    const result = given as Result<unknown, unknown> | undefined;
    return typeof result?.isErr === 'function' && result.isErr()
      ? err(jobFailed(result.error))
      : ok();
  });
}

export function findPipeline(
  name: string,
  { pipelines = {} }: SchedulerOptions,
): Result<ScheduledPipeline, LakeError> {
  return Object.hasOwn(pipelines, name)
    ? ok(pipelines[name]!)
    : fail(
        'invalid-statement',
        `The scheduler has no pipeline ${quote(name)}. ${suggest(name, Object.keys(pipelines))}`,
      );
}

/** The slot is in the run's id, so its data commits once. So is the name, since pipelines may share a data set. */
function runPipeline(
  name: string,
  { pipeline, source, destinations = [], options }: ScheduledPipeline,
  context: JobContext,
): Outcome<void> {
  const { graph, job, runId, signal } = context;
  const own = {
    runId: `${runId} ${JSON.stringify(name)}`,
    runSeries: JSON.stringify([graph, job, name]),
    signal,
  };
  const choose = Result.fromThrowable(
    () => options?.(context),
    (cause) => unexpected(cause, 'Its options function'),
  );
  const given: AnySource =
    typeof source === 'function' ? (progress) => source({ ...progress, ...context }) : source;
  // A conflict means that another run has committed, so this cannot go on for ever.
  const run = (): Outcome<unknown> =>
    choose()
      .asyncAndThen((chosen) => contained(() => pipeline.run(given, { ...chosen, ...own })))
      .orElse((error) => (error.code === 'conflict' ? run() : err(error)));
  return oneAtATime(pipeline, run).andThen(() =>
    eachOf(destinations, (destination) => pipeline.sync(destination, { signal })),
  );
}

/** One failure does not hold the others back. It gives the first. */
function eachOf<T>(items: readonly T[], step: (item: T) => Outcome<unknown>): Outcome<void> {
  let first: LakeError | undefined;
  return inTurn(items, (item) => step(item).orElse((error) => ok((first ??= error)))).andThen(() =>
    first ? err(first) : ok(),
  );
}

export function runStatement(given: string, around: Surroundings): Outcome<unknown> {
  const { options, context } = around;
  const statement = given.replace(/^(?:\s*#.*)*/, '').trim();
  const [word = ''] = statement.split(/[\s<]/, 1);
  const [, handler] =
    Object.entries(options.handlers ?? {}).find(
      ([name]) => name.toLowerCase() === word.toLowerCase(),
    ) ?? [];
  if (handler) return callHandler(handler, statement.slice(word.length).trim(), context);

  const [loading, refreshing, running, exporting] = [LOAD, REFRESH, RUN, EXPORT].map((one) =>
    one.exec(statement),
  );
  if (loading)
    return inTurn(namesIn(loading[2]!), (source) =>
      load(source, loading[3], around).orElse((error) => (loading[1] ? ok() : err(error))),
    );
  if (refreshing) return refreshView(refreshing[1]!, around);
  if (exporting) return exportGraph(exporting[1]!, exporting[2]!, around);
  if (running)
    return eachOf(namesIn(running[1]!), (name) =>
      findPipeline(name, options).asyncAndThen((found) =>
        runPipeline(name, found, context).mapErr((error) =>
          amended(error, { reason: `Pipeline ${quote(name)}: ${error.reason}` }),
        ),
      ),
    );
  if (mayLoadLocally(statement))
    return errAsync(
      new LakeError(
        'not-allowed',
        'A LOAD of local files has to be the whole statement, as in LOAD <file:/data/a.ttl> INTO GRAPH <g>. Any other needs a whole http or https address.',
      ),
    );
  if (!SPARQL.test(statement))
    return errAsync(
      new LakeError(
        'invalid-statement',
        `${quote(statement)} is not a SPARQL update, has no handler, and is none of ${FORMS}.`,
      ),
    );
  return databaseOf(options).asyncAndThen((database) =>
    database.update(`BASE <${baseOf(options)}>\n${statement}`, context.signal, false),
  );
}
