import { closeSync, openSync, readSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';

const MILLIS_BETWEEN_PAUSES = 5;
const READS_BETWEEN_CHECKS = 8;

/**
 * Fills `into` with ranges of a file, and tells whether the file had them all. It blocks, with pauses
 * for the host: handing a small read to Node's thread pool takes ten times as long as making it.
 */
export async function readRanges(
  file: string,
  ranges: readonly number[],
  into: Uint8Array,
): Promise<boolean> {
  const fd = openSync(file, 'r');
  try {
    let pausedAt = performance.now();
    for (let index = 0, at = 0, reads = 0; index < ranges.length; index += 2) {
      for (let start = ranges[index]!, end = ranges[index + 1]!; start < end;) {
        const count = readSync(fd, into, at, end - start, start);
        if (count === 0) return false;
        start += count;
        at += count;
      }
      if (
        ++reads % READS_BETWEEN_CHECKS > 0 ||
        performance.now() - pausedAt < MILLIS_BETWEEN_PAUSES
      )
        continue;
      await setImmediate();
      pausedAt = performance.now();
    }
    return true;
  } finally {
    closeSync(fd);
  }
}
