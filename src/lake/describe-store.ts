import { okAsync } from 'neverthrow';
import { atOnce, type Outcome } from '../base/results.js';
import { sumOf } from '../base/sum-of.js';
import type { CatalogDataSet, CatalogRun } from '../rdf/catalog-graph.js';
import type { Catalog } from '../store/catalog.js';
import { filesOfRuns } from '../store/ledger.js';
import { definitionIn, type Manifest } from '../store/manifest.js';
import type { StorePorts } from '../store/open-run.js';

function runOf({ run, sequence, kind, startedAt, committedAt, counts, raw }: Manifest): CatalogRun {
  const rawFiles = (raw?.files ?? []).map(({ name, path, bytes, crc32 }) => ({
    name,
    path,
    bytes,
    crc32,
  }));
  return { run, sequence, kind, startedAt, committedAt, counts, rawFiles };
}

function describe(ports: StorePorts, runs: readonly Manifest[]): Outcome<CatalogDataSet> {
  const newest = runs.at(-1)!;
  const { model, entity, dataSetId, totals, kept } = newest;
  const definition = definitionIn(newest);
  const schema = kept
    ? (JSON.parse(kept.shape.schema) as object)
    : (definition.outputSchema ?? definition.schema);
  return filesOfRuns(ports, runs).map((sizes) => ({
    model,
    entity,
    dataSetId,
    schema,
    ontology: newest.ontology?.iri,
    ...totals,
    bytes: sumOf([...sizes.values()], Number),
    runs: runs.map(runOf),
  }));
}

/** It reads the manifest of every kept run. */
export function describeDataSets(ports: StorePorts, catalog: Catalog): Outcome<CatalogDataSet[]> {
  const describeNewest = (newest: Manifest | undefined): Outcome<CatalogDataSet[]> =>
    newest
      ? catalog
          .runs(newest)
          .andThen((runs) => describe(ports, runs))
          .map((one) => [one])
      : okAsync([]);
  return catalog
    .names()
    .andThen((names) => atOnce(names, (name) => catalog.newest(name).andThen(describeNewest), 1))
    .map((found) => found.flat());
}
