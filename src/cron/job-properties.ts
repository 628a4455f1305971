import { type ErrorCode, LakeError, quote } from '../base/errors.js';
import { suggest } from '../base/suggest.js';
import { TimeZone } from '../base/time-zone.js';
import { booleanType } from '../model/values/boolean.js';
import { STANDARD_SPELLING } from '../model/values/spelling.js';
import { timestampType } from '../model/values/timestamp.js';
import { Refusal } from '../model/values/value-type.js';
import { parseCron } from './cron-expression.js';
import { formatDuration, parseDuration } from './duration.js';
import { type CronJob, ERROR_POLICIES, MISSED_RUNS, OVERLAPS } from './job.js';

export const NAMESPACES = { azg: 'http://www.anzograph.com/', tl: 'urn:turtlelake:cron:' } as const;

export type JobKey = Exclude<keyof CronJob, 'name' | 'graph'>;

interface Property {
  /** With its prefix. */
  readonly name: string;
  /** The local name of its datatype in XML Schema, if it is not a string. */
  readonly datatype?: string;
  readonly read: (text: string) => string | number | boolean | Refusal;
}

const LOCAL_TIME = timestampType(3, true);
const INSTANT = timestampType(3, false);

function duration(name: string): Property {
  const read = (text: string): string | Refusal => {
    const parsed = parseDuration(text);
    return parsed instanceof Refusal ? parsed : formatDuration(parsed);
  };
  return { name, datatype: 'duration', read };
}

function choice(name: string, choices: readonly string[]): Property {
  const read = (text: string): string | Refusal =>
    choices.find((one) => one.toLowerCase() === text.trim().toLowerCase()) ??
    new Refusal(suggest(text, choices));
  return { name, read };
}

function integer(name: string, form: RegExp, what: string): Property {
  return {
    name,
    datatype: 'integer',
    read: (text) => (form.test(text) ? Number(text) : new Refusal(`Write ${what}.`)),
  };
}

function readBaseTime(given: string): string | Refusal {
  // AnzoGraph has a colon in place of the T.
  const text = given.trim().replace(/^(\d{4}-\d\d-\d\d):/, '$1T');
  const type = [LOCAL_TIME, INSTANT].find(
    (one) => typeof one.fromText(text, STANDARD_SPELLING) === 'string',
  );
  return type && /^\d{4}-/.test(text)
    ? (type.fromText(text, STANDARD_SPELLING) as string) + type.suffix!
    : new Refusal('Write a time such as "2027-01-04T02:30:00".');
}

function readCron(text: string): string | Refusal {
  const parsed = parseCron(text);
  return parsed instanceof Refusal ? parsed : text.trim();
}

function readFlag(text: string): boolean | Refusal {
  const flag = booleanType.fromText(text, STANDARD_SPELLING);
  return flag instanceof Refusal ? flag : flag === 'true';
}

export const PROPERTIES: Readonly<Record<JobKey, Property>> = {
  statement: {
    name: 'azg:Statement',
    read: (text) => (text.trim() ? text : new Refusal('Write a statement.')),
  },
  schedule: duration('azg:Schedule'),
  delay: duration('azg:Delay'),
  cron: { name: 'tl:Cron', read: readCron },
  baseTime: { name: 'azg:BaseTime', datatype: 'dateTime', read: readBaseTime },
  timeZone: {
    name: 'tl:TimeZone',
    read: (text) =>
      TimeZone.exists(text) ? text : new Refusal('Name an IANA zone, such as "Europe/Berlin".'),
  },
  errorPolicy: choice('azg:ErrorPolicy', ERROR_POLICIES),
  retryInterval: duration('azg:RetryInterval'),
  retryCount: integer('azg:RetryCount', /^\+?\d{1,9}$/, 'a whole number from 0 up'),
  runAfterStartup: { name: 'azg:RunAfterStartup', datatype: 'boolean', read: readFlag },
  timeout: duration('tl:Timeout'),
  priority: integer('tl:Priority', /^[+-]?\d{1,9}$/, 'a whole number'),
  missedRuns: choice('tl:MissedRuns', MISSED_RUNS),
  overlap: choice('tl:Overlap', OVERLAPS),
};

export const JOB_KEYS = Object.keys(PROPERTIES) as JobKey[];
const TIMINGS = ['schedule', 'delay', 'cron'] as const;

/** How a job's properties are spelled where it comes from. */
export interface Vocabulary {
  readonly keys: ReadonlyMap<string, JobKey>;
  readonly nameOf: (key: JobKey) => string;
  readonly required: readonly JobKey[];
}

function vocabulary(nameOf: Vocabulary['nameOf'], required: readonly JobKey[]): Vocabulary {
  return { keys: new Map(JOB_KEYS.map((key) => [nameOf(key), key])), nameOf, required };
}

export const IN_RDF = vocabulary((key) => PROPERTIES[key].name, ['statement', 'errorPolicy']);
export const IN_CODE = vocabulary((key) => key, ['statement']);

/** Makes a job of the texts of its properties, and adds all that is wrong with it to `mistakes`. */
export function readJob(
  identity: Pick<CronJob, 'name' | 'graph'>,
  properties: ReadonlyMap<string, readonly string[]>,
  { keys, nameOf, required }: Vocabulary,
  mistakes: LakeError[],
): CronJob {
  const job: Record<string, unknown> = { name: identity.name };
  if (identity.graph !== undefined) job.graph = identity.graph;
  const refuse = (code: ErrorCode, reason: string): unknown =>
    mistakes.push(new LakeError(code, reason, { location: { job: identity.name } }));
  for (const [name, texts] of properties) {
    const key = keys.get(name);
    if (key === undefined) {
      refuse(
        'unknown-property',
        `${name} is not a property of a job. ${suggest(name, [...keys.keys()])}`,
      );
      continue;
    }
    if (texts.length > 1)
      refuse('repeated-property', `It has ${texts.length} values of ${name}. Keep one.`);
    const value = (job[key] = PROPERTIES[key].read(texts[0]!));
    if (value instanceof Refusal)
      refuse('invalid-property', `${name} cannot be ${quote(texts[0]!)}. ${value.reason}`);
  }
  for (const key of required) if (!(key in job)) refuse('missing-property', `Add ${nameOf(key)}.`);
  const timings = TIMINGS.filter((key) => key in job).map(nameOf);
  if (timings.length === 0)
    refuse('missing-property', `Add one of ${TIMINGS.map(nameOf).join(', ')}.`);
  if (timings.length > 1)
    refuse('conflicting-properties', `It has ${timings.join(' and ')}. Keep one.`);
  if (job.missedRuns === 'CatchUp' && job.overlap === 'Skip')
    refuse(
      'conflicting-properties',
      `Its ${nameOf('overlap')} would skip the runs that it is to catch up. Use "Wait".`,
    );
  job.errorPolicy ??= 'Ignore';
  return job as unknown as CronJob;
}
