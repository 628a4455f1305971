import { ok, type Result } from 'neverthrow';
import { toList } from '../base/arguments.js';
import { fail, LakeError, okUnlessMistaken, quote } from '../base/errors.js';
import { isQuad } from '../rdf/encode-quads.js';
import type { RdfQuad } from '../rdf/group-quads.js';
import { isAbsoluteIri } from '../rdf/iri.js';
import { parseTurtle } from '../rdf/parse-turtle.js';
import { XSD } from '../rdf/vocabulary.js';
import { IN_CODE, IN_RDF, JOB_KEYS, NAMESPACES, PROPERTIES, readJob } from './job-properties.js';
import type { CronJob } from './job.js';
import { parseSettings } from './settings-conf.js';
import { timetableOf } from './timetable.js';

interface Subject {
  readonly identity: Pick<CronJob, 'name' | 'graph'>;
  readonly properties: Map<string, string[]>;
}

const PREFIXES = Object.entries(NAMESPACES);

/** Under a mistyped prefix, a graph would seem to have no jobs. */
const NEAR_MISS = /anzo.*Statement$/i;

/** A subject is a job if it has any property in either namespace. Other triples are passed over. */
function jobsIn(quads: readonly RdfQuad[]): Result<CronJob[], LakeError> {
  if (!quads.every(isQuad))
    return fail('invalid-options', 'Expected Turtle, TriG or RDF/JS quads.');
  const subjects = new Map<string, Subject>();
  const mistakes: LakeError[] = [];
  for (const { subject, predicate, object, graph } of quads) {
    const [prefix, namespace] = PREFIXES.find(([, iri]) => predicate.value.startsWith(iri)) ?? [];
    if (namespace === undefined) {
      if (NEAR_MISS.test(predicate.value))
        return fail(
          'unknown-property',
          `${quote(predicate.value)} is not a property of a job. The prefix azg: has to be <${NAMESPACES.azg}>.`,
          { location: { job: subject.value } },
        );
      continue;
    }
    const key = `${graph?.value ?? ''} ${subject.value}`;
    if (!subjects.has(key)) {
      const identity = { name: subject.value, ...(graph?.value && { graph: graph.value }) };
      subjects.set(key, { identity, properties: new Map() });
      if (subject.termType !== 'NamedNode')
        mistakes.push(
          new LakeError(
            'invalid-property',
            'A job is a blank node. Name it, as in <job1>, so that its state can be kept.',
          ),
        );
    }
    const { properties } = subjects.get(key)!;
    const name = `${prefix}:${predicate.value.slice(namespace.length)}`;
    const texts = properties.get(name) ?? [];
    if (!texts.includes(object.value)) properties.set(name, [...texts, object.value]);
  }
  const jobs = Array.from(subjects.values(), ({ identity, properties }) =>
    readJob(identity, properties, IN_RDF, mistakes),
  );
  return okUnlessMistaken(jobs, mistakes, 'invalid-cron-graph');
}

function isName(name: unknown): boolean {
  return (
    typeof name === 'string' &&
    name !== '' &&
    (isAbsoluteIri(name) ||
      (!/^[^/]*:|(?:^|\/)\.\.?(?:\/|$)/.test(name) && isAbsoluteIri(`a:/${name}`)))
  );
}

/** Checks jobs that were built in code, and gives them as `parse` would. */
export function checkJobs(given: Iterable<CronJob>): Result<CronJob[], LakeError> {
  return toList(given, 'jobs').andThen((all) => {
    const mistakes: LakeError[] = [];
    const seen = new Set<string>();
    const jobs = all.map((one) => {
      const { name, graph, ...rest } = one ?? {};
      const refuse = (reason: string): unknown =>
        mistakes.push(new LakeError('invalid-property', reason, { location: { job: name } }));
      if (!isName(name) || (graph !== undefined && !isName(graph)))
        refuse(
          'Its name and graph have to be IRIs, or relative names such as "nightly", without spaces.',
        );
      if (seen.size === seen.add(`${graph} ${name}`).size)
        refuse(`Two jobs are named ${quote(String(name))}.`);
      const texts = Object.entries(
        rest as Record<string, string | number | boolean | Date | undefined>,
      ).flatMap(([key, value]) =>
        value === undefined || value === null
          ? []
          : [[key, [value instanceof Date ? String(value.toJSON()) : String(value)]] as const],
      );
      if (
        Object.values(rest).some(
          (value: unknown) => typeof value === 'object' && value && !(value instanceof Date),
        )
      )
        refuse('A value is an object. Give texts, numbers, booleans and Dates.');
      if (!texts.every(([, [text]]) => text.isWellFormed())) refuse('A text has a lone surrogate.');
      return readJob(
        { name, ...(graph !== undefined && { graph }) },
        new Map(texts),
        IN_CODE,
        mistakes,
      );
    });
    return okUnlessMistaken(jobs, mistakes, 'invalid-cron-graph');
  });
}

function writeJob(job: CronJob): string {
  const statements = JOB_KEYS.flatMap((key) => {
    const { name, datatype } = PROPERTIES[key];
    const text = job[key] === undefined ? undefined : String(job[key]);
    // A database would turn a duration of 24 hours into one day, which is another schedule.
    const isTyped = datatype !== undefined && !/T(?:2[4-9]|[3-9]\d|\d{3,})H/.test(text ?? '');
    return text === undefined
      ? []
      : `${name} ${JSON.stringify(text)}${isTyped ? `^^xsd:${datatype}` : ''}`;
  });
  const triples = `<${job.name}> ${statements.join(' ;\n  ')} .\n`;
  return job.graph === undefined ? triples : `GRAPH <${job.graph}> {\n${triples}}\n`;
}

export interface PreviewOptions {
  readonly after: Date | number;
  /** Default 1. */
  readonly count?: number;
}

/** A delay's runs are shown as if they took no time. It throws for a job that `parse` or `build` would refuse. */
export function nextRuns(job: CronJob, { after, count = 1 }: PreviewOptions): Date[] {
  const checked = checkJobs([job]);
  let time = new Date(after).getTime();
  if (checked.isErr()) throw checked.error;
  if (Number.isNaN(time)) throw new LakeError('invalid-options', '"after" must be a Date.');
  const timetable = timetableOf(checked.value[0]!);
  return Array.from({ length: count }, () => new Date((time = timetable(time))));
}

/** Reads and writes jobs as AnzoGraph's cron graphs. */
export const CronGraphParser = {
  /** The jobs, or one error whose `mistakes` are all that is wrong with them. Relative names stay relative. */
  parse(source: string | Iterable<RdfQuad>): Result<CronJob[], LakeError> {
    return (typeof source === 'string' ? parseTurtle(source) : toList(source, 'quads')).andThen(
      jobsIn,
    );
  },

  /** Checks a job that was made in code. */
  build(job: CronJob): Result<CronJob, LakeError> {
    return checkJobs([job]).andThen(([checked]) => ok(checked!));
  },

  /** Standard Turtle, or TriG if a job has a `graph`. */
  write(jobs: Iterable<CronJob>): Result<string, LakeError> {
    const header = [...PREFIXES, ['xsd', XSD]]
      .map(([prefix, iri]) => `@prefix ${prefix}: <${iri}> .\n`)
      .join('');
    return checkJobs(jobs).map((checked) => [header, ...checked.map(writeJob)].join('\n'));
  },

  nextRuns,
  parseSettings,
};
