import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { Parser } from 'n3';
import { partsIn, runEngine } from './measure.js';
import { BASE } from './shapes.js';

const XSD = 'http://www.w3.org/2001/XMLSchema#';
// The DuckDB query writes no prefixes.
const PREFIXES = `@prefix : <${BASE}readings#> . @prefix s: <${BASE}reading/> . @prefix b: <${BASE}> . @prefix sdo: <https://schema.org/> . @prefix p2: <${BASE}readings_lines#> . @prefix xsd: <${XSD}> .\n`;

/** Engines spell numbers and times differently, so these are compared by value. */
function valueOf({ value, datatype }) {
  if (datatype?.value === `${XSD}double`) return Number(value);
  return datatype?.value === `${XSD}dateTime` ? Date.parse(value) : value;
}

function graphIn(folder) {
  return partsIn(folder)
    .flatMap((path) => {
      const bytes = readFileSync(path);
      return new Parser().parse(PREFIXES + (path.endsWith('.gz') ? gunzipSync(bytes) : bytes));
    })
    .map(
      ({ subject, predicate, object }) =>
        `${subject.value} ${predicate.value} ${valueOf(object)} ${object.datatype?.value}`,
    )
    .sort();
}

/** Throws unless all engines write one and the same graph for the job. */
export function checkSameGraph(entries, job) {
  const [first, ...others] = entries.map((entry) => {
    runEngine(entry.engine, { ...job, ...entry.job });
    return graphIn(job.output);
  });
  assert.ok(first.length > 0, 'The sample gave no triples.');
  for (const graph of others) assert.deepEqual(graph, first);
}
