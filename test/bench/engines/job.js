import { SHAPES } from '../shapes.js';

/** What the benchmark asks of the engine in this process. */
export const job = JSON.parse(process.argv[2]);
export const shape = SHAPES[job.shape];

export function report(figures = {}) {
  console.log(JSON.stringify({ peakBytes: process.resourceUsage().maxRSS * 1024, ...figures }));
}
