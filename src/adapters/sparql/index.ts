/** @module turtlelake/sparql */

import { ok, Result, safeTry } from 'neverthrow';
import * as v from 'valibot';
import { toBytes } from '../../base/bytes.js';
import { LakeError } from '../../base/errors.js';
import { checkOptions, optionsOf } from '../../base/options.js';
import { inTurn, type Outcome } from '../../base/results.js';
import type { Destination } from '../../ports/destination.js';
import type { GraphDatabase, Solution } from '../../ports/graph-database.js';
import { linesOf, prefixesIn } from '../../rdf/part-lines.js';
import { toSparqlTriples } from '../../rdf/sparql-text.js';
import { destinationOr } from '../../sync/destination-checks.js';
import { graphDestination, type GraphOptions } from '../../sync/graph/graph-destination.js';
import { type Cut, cutPart, type Cutting } from './cut-part.js';
import { type EndpointOptions, endpointRules } from './options.js';
import { post, type Post } from './post.js';
import { checkForVirtuoso, checkWhole, isVirtuoso } from './virtuoso.js';

export type { EndpointOptions } from './options.js';

export interface SparqlOptions extends EndpointOptions, GraphOptions {}

const UPDATE = 'application/sparql-update';
/** Virtuoso's parser runs out of stack at about five times as many. */
const MOST_STATEMENTS_IN_AN_UPDATE = 1000;

const endpointOptions = optionsOf(endpointRules);
const sparqlOptions = optionsOf<SparqlOptions>({ ...endpointRules, graph: v.string() });

/** One way to send a part's statements. */
interface Protocol extends Omit<Cutting, 'mostBytes'>, Pick<Post, 'url' | 'contentType'> {
  readonly bodyOf: (cut: Cut) => string;
}

function byGraphStore(endpoint: string | URL, graph: string, header: string): Protocol {
  const url = new URL(endpoint);
  url.searchParams.set('graph', graph);
  return {
    url,
    contentType: 'text/turtle',
    mostStatements: Infinity,
    rewrite: (statement) => statement,
    bodyOf: ({ text }) => header + text,
  };
}

function byUpdate(url: string | URL, graph: string, header: string): Protocol {
  const prologue = prefixesIn(header)
    .map(([name, namespace]) => `PREFIX ${name} <${namespace}>\n`)
    .join('');
  return {
    url,
    contentType: UPDATE,
    mostStatements: MOST_STATEMENTS_IN_AN_UPDATE,
    rewrite: toSparqlTriples,
    // Virtuoso refuses blank nodes in INSERT DATA.
    bodyOf: ({ text, hasBlankNodes }) =>
      hasBlankNodes
        ? `${prologue}INSERT { GRAPH <${graph}> {\n${text}} } WHERE {}`
        : `${prologue}INSERT DATA { GRAPH <${graph}> {\n${text}} }`,
  };
}

const solutionsIn = Result.fromThrowable(
  (text: string): Solution[] =>
    (
      JSON.parse(text) as { results: { bindings: Record<string, { value: string }>[] } }
    ).results.bindings.map((terms) =>
      Object.fromEntries(Object.entries(terms).map(([name, { value }]) => [name, value])),
    ),
  () =>
    new LakeError(
      'database-failed',
      'The reply to a query is not SPARQL results in JSON. Check that "endpoint" is the address for queries.',
    ),
);

function databaseAt(options: EndpointOptions): GraphDatabase {
  const { endpoint, updateEndpoint = endpoint, graphStoreEndpoint } = options;
  const { maxRequestBytes = 1_000_000 } = options;
  // Known from the replies to the queries with which every sync starts.
  let toVirtuoso = false;

  function loadPart(graph: string, part: Uint8Array, signal?: AbortSignal): Outcome<void> {
    const { header, statements } = linesOf(part);
    const protocol = graphStoreEndpoint
      ? byGraphStore(graphStoreEndpoint, graph, header)
      : byUpdate(updateEndpoint, graph, header);
    const { url, contentType, bodyOf } = protocol;
    const mostBytes = maxRequestBytes - toBytes(bodyOf({ text: '', hasBlankNodes: true })).length;
    return safeTry(async function* () {
      for (const next of cutPart(statements, { ...protocol, mostBytes })) {
        const cut = yield* next;
        if (toVirtuoso) yield* checkForVirtuoso(cut, contentType === UPDATE);
        const isRepeatable = !cut.hasBlankNodes;
        yield* post({ url, contentType, body: bodyOf(cut), isRepeatable, signal }, options);
      }
      return ok();
    });
  }

  function ask(query: string, accept: string, signal?: AbortSignal): Outcome<string> {
    const body = new URLSearchParams({ query }).toString();
    const contentType = 'application/x-www-form-urlencoded';
    return post(
      { url: endpoint, contentType, body, accept, isRepeatable: true, signal },
      options,
    ).andThen(({ text, headers }) => {
      toVirtuoso = isVirtuoso(headers);
      return checkWhole(headers).map(() => text);
    });
  }

  return {
    loadsAtomically: false,
    select: (query, signal) =>
      ask(query, 'application/sparql-results+json', signal).andThen(solutionsIn),
    construct: (query, signal) => ask(query, 'text/turtle', signal),
    update: (body, signal, isRepeatable = true) =>
      post({ url: updateEndpoint, contentType: UPDATE, body, isRepeatable, signal }, options).map(
        () => {},
      ),
    load: (graph, parts, signal) =>
      inTurn(parts, (read) => read().andThen((part) => loadPart(graph, part, signal))),
  };
}

export function sparqlDatabase(options: EndpointOptions): Result<GraphDatabase, LakeError> {
  return checkOptions(endpointOptions, options).map(databaseAt);
}

/** A named graph of any server that speaks SPARQL 1.1 over HTTP. */
export function sparql(options: SparqlOptions): Destination {
  return destinationOr(
    checkOptions(sparqlOptions, options).map(({ graph, ...endpoint }) =>
      graphDestination(databaseAt(endpoint), { graph }),
    ),
  );
}
