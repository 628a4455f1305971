import { errAsync, ok, okAsync } from 'neverthrow';
import * as v from 'valibot';
import { checkKind } from '../../base/arguments.js';
import { LakeError } from '../../base/errors.js';
import { checkOptions, optionsOf } from '../../base/options.js';
import { finishing, inTurn, type Outcome, steps } from '../../base/results.js';
import {
  type DeliveredGraph,
  type Delivery,
  type Destination,
  type Holding,
  isSameCommit,
  type PartReader,
} from '../../ports/destination.js';
import type { GraphDatabase } from '../../ports/graph-database.js';
import { absoluteIri } from '../../rdf/mapping-options.js';
import { holdsStatements } from '../../rdf/part-lines.js';
import { checkOwner, destinationOr } from '../destination-checks.js';
import { overtaken } from '../errors.js';
import {
  anyTripleQuery,
  claimUpdate,
  dropStagingUpdate,
  goneGraph,
  goneSubjects,
  type GraphState,
  OWN_NAMESPACE,
  publishUpdate,
  type Removal,
  stagingGraph,
  stateIn,
  stateQuery,
} from './graph-updates.js';

export interface GraphOptions {
  /** The IRI of the named graph that the data set owns. */
  readonly graph: string;
}

const graphOptions = optionsOf<GraphOptions>({
  graph: v.pipe(
    absoluteIri,
    v.check((iri) => !iri.startsWith(OWN_NAMESPACE), `cannot start with ${OWN_NAMESPACE}`),
  ),
});

class GraphDestination implements Destination {
  readonly label: string;

  constructor(
    private readonly database: GraphDatabase,
    private readonly graph: string,
  ) {
    this.label = `The graph <${graph}>`;
  }

  inspect(signal?: AbortSignal): Outcome<Holding> {
    // In this order, data that another caller publishes meanwhile is never seen without its commit.
    return this.isEmpty(this.graph, signal).andThen((isEmpty) =>
      this.state(signal).map(({ commit }) => ({ commit, isEmpty })),
    );
  }

  apply(delivery: Delivery): Outcome<'applied'> {
    const { database, graph } = this;
    const { kind, commit, signal } = delivery;
    return steps(this, async function* () {
      const parts = yield* delivery.graph();
      if (kind === 'change' || !database.loadsAtomically || !(yield* this.isEmpty(graph))) {
        const removal = kind === 'whole' ? 'all' : parts.removed.length > 0 ? 'listed' : 'none';
        return this.commit(delivery, removal, (staging) => this.stage(staging, parts, signal));
      }
      // A first load needs no staging. Until it is committed, a token of no run marks it as ours.
      const mark = { ...commit, commitToken: `${commit.dataSetId}:0` };
      yield* this.commit({ ...delivery, commit: mark }, 'none', () => okAsync());
      return this.commit({ ...delivery, after: mark }, 'none', () =>
        database.load(graph, parts.added, signal),
      );
    });
  }

  private commit(
    { after, commit, signal, takeOver }: Delivery,
    removal: Removal,
    stage: (staging: string) => Outcome<void>,
  ): Outcome<'applied'> {
    const { database, graph, label } = this;
    const staging = stagingGraph(crypto.randomUUID());
    let unused = [staging];
    const attempt = (): Outcome<'applied'> =>
      steps(this, async function* () {
        yield* database.update(claimUpdate(graph, staging), signal);
        const claimed = yield* this.state(signal);
        if (!claimed.stagings.includes(staging)) return this.unseen('an update');
        if (claimed.writers.join() !== staging || !isSameCommit(claimed.commit, after))
          return overtaken(label);
        yield* stage(staging);
        if (after?.dataSetId !== commit.dataSetId) {
          const isEmpty = yield* this.isEmpty(graph, signal);
          yield* checkOwner(this, { commit: after, isEmpty }, commit.dataSetId, takeOver);
        }
        // A request that seems to fail may still be running, and reading the staging graph.
        unused = [];
        yield* database.update(publishUpdate(graph, staging, removal, commit), signal);
        const published = yield* this.state(signal);
        const isApplied = published.publisher === staging;
        unused = isApplied ? [...claimed.stagings] : [staging];
        if (published.writers.includes(staging)) return this.unseen('an update');
        return isApplied ? ok('applied' as const) : overtaken(label);
      });
    return finishing(
      attempt, // Whatever stays is on record, and goes with the next commit.
      () => inTurn(unused, (one) => database.update(dropStagingUpdate(graph, one), signal)),
    );
  }

  private stage(
    staging: string,
    { removed, added }: DeliveredGraph,
    signal: AbortSignal | undefined,
  ): Outcome<void> {
    const gone = removed.map((read) => () => read().map(goneSubjects));
    return this.fill(goneGraph(staging), gone, signal).andThen(() =>
      this.fill(staging, added, signal),
    );
  }

  /** Publishing a graph that a load did not reach would pass for a deletion. */
  private fill(
    graph: string,
    parts: readonly PartReader[],
    signal: AbortSignal | undefined,
  ): Outcome<void> {
    let hasStatements = false;
    const watched = parts.map(
      (read) => () => read().andTee((part) => (hasStatements ||= holdsStatements(part))),
    );
    return this.database
      .load(graph, watched, signal)
      .andThen(() => (hasStatements ? this.isEmpty(graph, signal) : ok(false)))
      .andThen((isLost) => (isLost ? this.unseen('a load') : ok()));
  }

  private unseen(what: string): Outcome<never> {
    const reason = `${this.label}: the database accepted ${what}, but a query does not show it. Check that all endpoints lead to the same data, without a cache or a replica.`;
    return errAsync(new LakeError('database-failed', reason));
  }

  private state(signal?: AbortSignal): Outcome<GraphState> {
    return this.database.select(stateQuery(this.graph), signal).map(stateIn);
  }

  private isEmpty(graph: string, signal?: AbortSignal): Outcome<boolean> {
    return this.database.select(anyTripleQuery(graph), signal).map((found) => found.length === 0);
  }
}

/** A named graph of any database behind the `GraphDatabase` port. */
export function graphDestination(database: GraphDatabase, options: GraphOptions): Destination {
  return destinationOr(
    checkKind(database, 'select', 'a GraphDatabase')
      .andThen(() => checkOptions(graphOptions, options))
      .map(({ graph }) => new GraphDestination(database, graph)),
  );
}
