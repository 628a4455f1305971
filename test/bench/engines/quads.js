import { mkdirSync, writeFileSync } from 'node:fs';
import { Writer } from 'n3';
import { TurtleWriter } from 'turtlelake';
import { job, makeObjects, report } from './job.js';
import { prefixes, toQuads } from './to-quads.js';

function byN3(quads) {
  const writer = new Writer({ prefixes });
  writer.addQuads(quads);
  return new Promise((resolve) => writer.end((_, text) => resolve(text)));
}

const quads = await makeObjects((records) => records.flatMap(toQuads));
const text =
  job.label === 'turtlelake'
    ? TurtleWriter.writeQuads(quads, { prefixes })._unsafeUnwrap()
    : await byN3(quads);
mkdirSync(job.output, { recursive: true });
writeFileSync(`${job.output}/all.ttl`, text);
report();
