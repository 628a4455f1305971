/** @module turtlelake/oxigraph */

import { ok } from 'neverthrow';
import { checkKind } from '../../base/arguments.js';
import { attempt, inTurn, type Outcome } from '../../base/results.js';
import type { Destination } from '../../ports/destination.js';
import type { GraphDatabase, Solution } from '../../ports/graph-database.js';
import { destinationOr } from '../../sync/destination-checks.js';
import { databaseFailed } from '../../sync/errors.js';
import { graphDestination, type GraphOptions } from '../../sync/graph/graph-destination.js';
import { oneAtATime } from '../../work/one-at-a-time.js';

/** What is used of a `Store` from the package oxigraph. */
export interface OxigraphStore {
  query(query: string, options?: { results_format: string }): unknown;
  update(update: string): void;
  load(input: never, options: never): void;
}

function call<T>(work: () => T): Outcome<T> {
  return attempt(work, (cause) => databaseFailed('Oxigraph', cause));
}

function solutionOf(terms: Map<string, { value: string }>): Solution {
  return Object.fromEntries(Array.from(terms, ([name, { value }]) => [name, value]));
}

export function oxigraphDatabase(store: OxigraphStore): GraphDatabase {
  // All parts go in within one turn of the event loop, so no reader can come between them.
  function loadAll(graph: string, parts: readonly Uint8Array[]): void {
    const target = { termType: 'NamedNode', value: graph };
    for (const part of parts)
      store.load(part as never, { format: 'text/turtle', to_graph_name: target } as never);
  }

  return {
    loadsAtomically: true,
    select: (query) =>
      call(() => (store.query(query) as Map<string, { value: string }>[]).map(solutionOf)),
    construct: (query) =>
      call(() => store.query(query, { results_format: 'application/n-triples' }) as string),
    update: (update) => call(() => store.update(update)),
    load(graph, readers) {
      const parts: Uint8Array[] = [];
      return inTurn(readers, (read) => read().map((part) => parts.push(part))).andThen(() =>
        call(() => loadAll(graph, parts)),
      );
    },
  };
}

/** A named graph of an Oxigraph store in this process. */
export function oxigraph(store: OxigraphStore, options: GraphOptions): Destination {
  return destinationOr(
    checkKind(store, 'load', "a Store from 'oxigraph'").andThen(() => {
      const destination = graphDestination(oxigraphDatabase(store), options);
      return ok<Destination>({
        label: destination.label,
        inspect: () => oneAtATime(store, () => destination.inspect()),
        apply: (delivery) => oneAtATime(store, () => destination.apply(delivery)),
      });
    }),
  );
}
