import { SHAPES } from '../shapes.js';

/** What the benchmark asks of the engine in this process. */
export const job = JSON.parse(process.argv[2]);
export const shape = SHAPES[job.shape];

let startedAt;

/** The job's rows as objects in memory. Making them is not timed, and their memory is not the engine's. */
export async function makeObjects(convert = (records) => records) {
  const { cellsOf, recordOf } = await import('../rows.js');
  const rows = cellsOf(shape);
  const made = convert(Array.from({ length: job.rows }, () => recordOf(shape, rows.next().value)));
  startedAt = performance.now();
  return made;
}

export function report(figures = {}) {
  const measured = startedAt
    ? { seconds: (performance.now() - startedAt) / 1000 }
    : { peakBytes: process.resourceUsage().maxRSS * 1024 };
  console.log(JSON.stringify({ ...measured, ...figures }));
}

/** The mean time, in this process, that a file of changes takes. The load before them is not timed. */
export async function timeChanges(apply) {
  const before = performance.now();
  for (const file of job.changes) await apply(file);
  return (performance.now() - before) / 1000 / job.changes.length;
}

export function value(result) {
  if (result.isErr()) throw result.error;
  return result.value;
}
