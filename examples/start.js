// The main job: two days of CSV are deduplicated into a lake, and a graph database is kept in step.
import { mkdtempSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Store } from 'oxigraph';
import { Pipeline } from 'turtlelake';
import { openStore, readFiles } from 'turtlelake/node';
import { oxigraph } from 'turtlelake/oxigraph';

const here = (name) => new URL(name, import.meta.url);
const lake = mkdtempSync(join(tmpdir(), 'turtlelake-'));
const database = new Store();
const graph = 'https://example.org/readings';
const QUERY = `PREFIX : <https://example.org/readings#>
SELECT ?station ?magnitude FROM <${graph}>
WHERE { ?reading :station ?station OPTIONAL { ?reading :magnitude ?magnitude } } ORDER BY ?reading`;

function value(result) {
  if (result.isErr()) throw result.error;
  return result.value;
}

const pipeline = value(
  await openStore(lake).andThen((store) =>
    Pipeline.create(store, {
      model: 'telemetry',
      entity: 'readings',
      schema: readFileSync(here('readings.avsc'), 'utf8'),
      strategy: 'incremental-dedupe',
      uniqueKeys: ['$.idx'],
      sortKeys: ['$.ts'],
      rdf: { base: 'https://example.org/', subject: 'reading/{idx}' },
    }),
  ),
);

for (const day of ['readings.csv', 'day-2/readings.csv']) {
  const { inserted, updated, stale } = value(await pipeline.run(readFiles(here(day)))).counts;
  const { commitToken } = value(await pipeline.sync(oxigraph(database, { graph })));
  console.log(`${day}:\n${readFileSync(here(day), 'utf8')}`);
  console.log(`${inserted} inserted, ${updated} updated, ${stale} stale. Synced ${commitToken}\n`);
}

console.log(`${QUERY}\n`);
for (const row of database.query(QUERY))
  console.log(`${row.get('station').value}: ${row.get('magnitude')?.value ?? 'not measured'}`);
console.log(`\nThe lake is in ${lake}`);
