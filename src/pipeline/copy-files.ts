import type { Outcome } from '../base/results.js';
import { sumOf } from '../base/sum-of.js';
import { costOf, LEAST_BYTES_PER_WORKER, planRanges } from '../partition/plan-ranges.js';
import type { FileSource } from '../ports/source.js';
import { executorOf, type Site } from '../work/crew.js';
import { runAll } from '../work/run-all.js';
import { type Copied, type CopyTask, runCopies } from './copy-task.js';

/** Digests files and stores them, each whole, on the executor if that can reach them and is worth starting. */
export function copyFiles(
  site: Site,
  source: FileSource,
  copies: CopyTask['copies'],
): Outcome<Copied[]> {
  const executor = executorOf(site, source);
  const files = copies.map((copy) => ({ copy, size: copy.file.size, isSplittable: false }));
  const planned = planRanges(files, site.splitBytes, executor?.workers ?? 1);
  return runAll(site, {
    tasks: planned.map((ranges): CopyTask => ({ copies: ranges.map(({ file }) => file.copy) })),
    executor: costOf(planned.flat()) > LEAST_BYTES_PER_WORKER ? executor : undefined,
    phase: 'landing',
    bytes: sumOf(files, ({ size }) => size),
    runHere: (task, host) => runCopies(task, source, host),
  }).map((all) => all.flat());
}
