import { ByteBuffer } from '../../base/byte-buffer.js';
import type { Commit } from '../../ports/destination.js';
import type { Solution } from '../../ports/graph-database.js';
import { subjectsIn } from '../../rdf/part-lines.js';
import { sparqlString } from '../../rdf/sparql-text.js';

// The SPARQL of a sync. A writer claims the graph, fills staging graphs of its own over any number of
// requests, and publishes them in one operation, which does nothing unless the claim still stands.

export const OWN_NAMESPACE = 'urn:turtlelake:';
const COMMITS = `<${OWN_NAMESPACE}commits>`;
const WRITER = `${OWN_NAMESPACE}writer`;
const PUBLISHER = `${OWN_NAMESPACE}publisher`;
const STAGING_OF = `${OWN_NAMESPACE}stagingOf`;
const COMMIT_KEYS = ['dataSet', 'dataSetId', 'commitToken', 'run'] as const;

export interface GraphState {
  readonly commit: Commit | undefined;
  /** A writer is known by its staging graph. */
  readonly writers: readonly string[];
  /** The writer of the commit. */
  readonly publisher: string | undefined;
  readonly stagings: readonly string[];
}

export function stagingGraph(id: string): string {
  return `${OWN_NAMESPACE}staging:${id}`;
}

/** Lists the subjects that are to go. */
export function goneGraph(staging: string): string {
  return `${staging}:gone`;
}

/** A part for the `goneGraph`. Subjects are matched, not triples, as a server may have rewritten literals. */
export function goneSubjects(part: Uint8Array): Uint8Array {
  const gone = new ByteBuffer();
  gone.appendText(`@prefix : <${OWN_NAMESPACE}> .\n`);
  for (const subject of subjectsIn(part)) gone.appendText(`<${subject}> a :Gone .\n`);
  return gone.filled();
}

export function anyTripleQuery(graph: string): string {
  return `SELECT ?s WHERE { GRAPH <${graph}> { ?s ?p ?o } } LIMIT 1`;
}

export function stateQuery(graph: string): string {
  return `SELECT ?key ?value WHERE { GRAPH ${COMMITS} {
  { <${graph}> ?key ?value } UNION { ?value ?key <${graph}> }
} }`;
}

export function stateIn(solutions: readonly Solution[]): GraphState {
  const valuesOf = (wanted: string): string[] =>
    solutions.filter(({ key }) => key === wanted).map(({ value }) => value!);
  const commit = Object.fromEntries(
    COMMIT_KEYS.map((key) => [key, valuesOf(OWN_NAMESPACE + key)[0]]),
  ) as Partial<Commit>;
  return {
    commit: COMMIT_KEYS.every((key) => commit[key] !== undefined) ? (commit as Commit) : undefined,
    writers: valuesOf(WRITER),
    publisher: valuesOf(PUBLISHER)[0],
    stagings: valuesOf(STAGING_OF),
  };
}

export function claimUpdate(graph: string, staging: string): string {
  return `DELETE WHERE { GRAPH ${COMMITS} { <${graph}> <${WRITER}> ?writer } } ;
INSERT DATA { GRAPH ${COMMITS} { <${graph}> <${WRITER}> <${staging}> . <${staging}> <${STAGING_OF}> <${graph}> } }`;
}

/** What goes from the graph: all of it, the subjects in the `goneGraph`, or nothing. */
export type Removal = 'all' | 'listed' | 'none';

/** Data and commit change in one operation, since Virtuoso commits after each. It ends the claim, so a repeat does nothing. */
export function publishUpdate(
  graph: string,
  staging: string,
  removal: Removal,
  commit: Commit,
): string {
  const token = COMMIT_KEYS.map((key) => `<${OWN_NAMESPACE}${key}> ${sparqlString(commit[key])}`);
  const listed = removal === 'listed' ? `GRAPH <${goneGraph(staging)}> { ?s a ?gone } ` : '';
  const old = removal === 'none' ? '' : `{ ${listed}GRAPH <${graph}> { ?s ?p ?o } } UNION`;
  const solutions = `{
  GRAPH ${COMMITS} { <${graph}> <${WRITER}> <${staging}> }
  ${old}
  { GRAPH <${staging}> { ?s2 ?p2 ?o2 } } UNION
  { GRAPH ${COMMITS} { ?target ?key ?value FILTER (?target = <${graph}>) } }
}`;
  // Oxigraph applies one solution after another, and so would drop a triple that stays if it came to it second.
  const deletionsFirst = `{ { SELECT ?s ?p ?o ?s2 ?p2 ?o2 ?target ?key ?value WHERE ${solutions} ORDER BY (BOUND(?s2)) } }`;
  return `DELETE { GRAPH <${graph}> { ?s ?p ?o } GRAPH ${COMMITS} { ?target ?key ?value } }
INSERT { GRAPH <${graph}> { ?s2 ?p2 ?o2 } GRAPH ${COMMITS} { ?target <${PUBLISHER}> <${staging}> ; ${token.join(' ; ')} } }
WHERE ${removal === 'none' ? solutions : deletionsFirst}`;
}

export function dropStagingUpdate(graph: string, staging: string): string {
  return `DELETE DATA { GRAPH ${COMMITS} { <${graph}> <${WRITER}> <${staging}> } } ;
DROP SILENT GRAPH <${staging}> ; DROP SILENT GRAPH <${goneGraph(staging)}> ;
DELETE DATA { GRAPH ${COMMITS} { <${staging}> <${STAGING_OF}> <${graph}> } }`;
}
