import { ok, okAsync, type Result } from 'neverthrow';
import { concatBytes } from '../base/bytes.js';
import { fail, type LakeError, quote } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import type { PartReader } from '../ports/destination.js';
import type { GraphDatabase } from '../ports/graph-database.js';
import { encodeQuads } from '../rdf/encode-quads.js';
import type { RdfQuad } from '../rdf/group-quads.js';
import { isAbsoluteIri } from '../rdf/iri.js';
import type { SchedulerOptions } from './options.js';

export function baseOf({ base = 'turtlelake:/' }: SchedulerOptions): string {
  return base;
}

export function iriOf(name: string, options: SchedulerOptions): Result<string, LakeError> {
  const iri = isAbsoluteIri(name) ? name : baseOf(options) + name;
  return isAbsoluteIri(iri)
    ? ok(iri)
    : fail('invalid-statement', `${quote(name)} cannot name a graph.`);
}

export function databaseOf({ database }: SchedulerOptions): Result<GraphDatabase, LakeError> {
  return database
    ? ok(database)
    : fail(
        'invalid-options',
        'This needs a graph database. Give the scheduler a "database". A cron graph in a file is cronFile(path).',
      );
}

/** All of a graph, as Turtle. */
export function graphText(
  database: GraphDatabase,
  graph: string,
  signal?: AbortSignal,
): Outcome<string> {
  return database.construct(
    `CONSTRUCT { ?s ?p ?o } WHERE { GRAPH <${graph}> { ?s ?p ?o } }`,
    signal,
  );
}

/** The triples as one part, which keeps their blank nodes together. */
export function partOf(quads: readonly RdfQuad[]): Result<PartReader[], LakeError> {
  return encodeQuads(quads, { mergeGraphs: true }).map(({ header, bytes }) => [
    () => okAsync(concatBytes([header, bytes])),
  ]);
}
