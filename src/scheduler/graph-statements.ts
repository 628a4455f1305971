import { errAsync, ok, okAsync, Result, safeTry } from 'neverthrow';
import { fail, LakeError, quote } from '../base/errors.js';
import { finishing, inTurn, type Outcome } from '../base/results.js';
import { suggest } from '../base/suggest.js';
import type { DataStore } from '../lake/data-store.js';
import { stateOf } from '../pipeline/state.js';
import { encodeQuads } from '../rdf/encode-quads.js';
import type { RdfQuad } from '../rdf/group-quads.js';
import { ontologyOf } from '../rdf/ontology.js';
import { parseTurtle } from '../rdf/parse-turtle.js';
import { checkOwner } from '../sync/destination-checks.js';
import { graphDestination } from '../sync/graph/graph-destination.js';
import { baseOf, databaseOf, graphText, iriOf, partOf } from './graph-access.js';
import type { JobContext, SchedulerOptions } from './options.js';

export interface Surroundings {
  readonly store: DataStore;
  readonly options: SchedulerOptions;
  readonly context: JobContext;
}

const RDF_FILE = /\.(?:ttl|trig|nt)(?:\.gz)?$/i;

const pathOf = Result.fromThrowable(
  (iri: string) => decodeURIComponent(iri.replace(/^\w+:(?:\/\/(?=\/))?/, '')),
  () => new LakeError('invalid-statement', 'In a path, write % as %25.'),
);

function loadFile(
  path: string,
  into: string | undefined,
  { options, context }: Surroundings,
): Outcome<void> {
  return safeTry(async function* () {
    const database = yield* databaseOf(options);
    const text = yield* options.files!.readText(path);
    const byGraph = new Map<string | undefined, RdfQuad[]>();
    for (const quad of yield* parseTurtle(text, baseOf(options))) {
      const graph = quad.graph?.value || into;
      byGraph.getOrInsert(graph, []).push(quad);
    }
    if (byGraph.has(undefined))
      return fail(
        'invalid-statement',
        'It has triples that are in no graph. Add INTO GRAPH to the statement.',
      );
    for (const [graph, quads] of byGraph)
      yield* database.load(yield* iriOf(graph!, options), yield* partOf(quads), context.signal);
    return ok();
  }).mapErr((error) => error.at({ file: path }));
}

/** Adds files to a graph, or to those that they name. */
export function load(
  source: string,
  into: string | undefined,
  around: Surroundings,
): Outcome<void> {
  const { files } = around.options;
  return safeTry(async function* () {
    if (files === undefined)
      return fail(
        'not-allowed',
        'LOAD may read no file. Give the scheduler "files": allowedFolders([…]).',
      );

    const path = yield* pathOf(source);
    const paths = /^dir:/i.test(source)
      ? (yield* files.list(path)).filter((name) => RDF_FILE.test(name))
      : [path];
    if (paths.length === 0)
      return fail('no-input', `The folder ${quote(path)} has no .ttl, .trig or .nt file.`);
    return inTurn(paths, (one) => loadFile(one, into, around));
  });
}

/** Replaces the view's graph in one step, as a sync does. */
export function refreshView(name: string, { options, context }: Surroundings): Outcome<void> {
  const { views = {} } = options;
  const { signal, runId } = context;
  return safeTry(async function* () {
    if (!Object.hasOwn(views, name))
      return fail(
        'invalid-statement',
        `There is no view ${quote(name)}. ${suggest(name, Object.keys(views))}`,
      );
    const database = yield* databaseOf(options);
    const text = yield* database.construct(`BASE <${baseOf(options)}>\n${views[name]}`, signal);
    const added = yield* parseTurtle(text).andThen(partOf);
    const destination = graphDestination(database, { graph: yield* iriOf(name, options) });
    const commit = {
      dataSet: `view ${name}`,
      dataSetId: `view:${name}`,
      commitToken: runId,
      run: runId,
    };
    const holding = yield* destination.inspect(signal);
    yield* checkOwner(destination, holding, commit.dataSetId, false);
    const rows = (): Outcome<never> => errAsync(new LakeError('no-rows', 'A view has no rows.'));
    const graph = (): Outcome<{ added: typeof added; removed: [] }> =>
      okAsync({ added, removed: [] });
    yield* destination.apply({
      kind: 'whole',
      commit,
      after: holding.commit,
      takeOver: false,
      signal,
      graph,
      rows,
    });
    return ok();
  });
}

/** Commits a graph as the next run of a data set, once for each slot. */
export function exportGraph(
  name: string,
  target: string,
  { store, options, context }: Surroundings,
): Outcome<void> {
  const [model = '', ...entity] = target.split('/');
  return store.beginRun({ model, entity: entity.join('/') }).andThen((run) =>
    finishing(
      () =>
        safeTry(async function* () {
          if (stateOf(run.previous))
            return fail(
              'not-owner',
              `The data set ${quote(target)} is a pipeline's. Export to another.`,
            );
          if (
            (run.previous?.state as { exportedBy?: string } | undefined)?.exportedBy ===
            context.runId
          )
            return ok();
          const graph = yield* iriOf(name, options);
          const text = yield* graphText(yield* databaseOf(options), graph, context.signal);
          const quads = yield* parseTurtle(text);
          if (quads.length === 0)
            return fail('no-input', `The graph <${graph}> is absent or empty.`);
          const parts = run.openParts();
          yield* parts.write(yield* encodeQuads(quads, {}));
          const files = yield* parts.finish();
          yield* run.commit({
            files,
            ontology: ontologyOf(graph, model),
            state: { exportedBy: context.runId },
          });
          return ok();
        }),
      () => run.abort(),
    ),
  );
}
