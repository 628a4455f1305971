// The main job: a CSV file becomes a committed, gzipped linked data set.
import { mkdtempSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Pipeline } from 'turtlelake';
import { openStore, readFiles } from 'turtlelake/node';

const lake = mkdtempSync(join(tmpdir(), 'turtlelake-'));
const input = new URL('readings.csv', import.meta.url);

const outcome = await openStore(lake).andThen((store) =>
  Pipeline.create(store, {
    model: 'telemetry',
    entity: 'readings',
    schema: readFileSync(new URL('readings.avsc', import.meta.url), 'utf8'),
    rdf: { base: 'https://example.org/', subject: 'reading/{idx}' },
  })
    .asyncAndThen((pipeline) => pipeline.run(readFiles(input)))
    .andThen((report) => store.readText(report.files[0]).map((turtle) => ({ report, turtle }))),
);
if (outcome.isErr()) throw outcome.error;
const { report, turtle } = outcome.value;

console.log(`Input:\n\n${readFileSync(input, 'utf8')}`);
console.log(
  `Committed ${report.counts.inserted} rows as ${report.files[0].triples} triples in ${lake}:\n`,
);
for (const name of readdirSync(lake, { recursive: true }).sort()) {
  if (statSync(join(lake, name)).isFile()) console.log(`  ${name}`);
}
console.log(`\nThe part holds:\n\n${turtle}`);
