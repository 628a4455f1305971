// Draws a progress bar for a run of two million rows. Ctrl-C cancels it, and nothing is committed.
import { appendFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Pipeline } from 'turtlelake';
import { openStore, readFiles } from 'turtlelake/node';

const folder = mkdtempSync(join(tmpdir(), 'turtlelake-'));
const input = join(folder, 'waves.csv');
appendFileSync(input, 'step,height\n');
for (let from = 0; from < 2_000_000; from += 100_000) {
  const lines = Array.from(
    { length: 100_000 },
    (_, row) => `${from + row},${Math.sin(from + row)}\n`,
  );
  appendFileSync(input, lines.join(''));
}

function draw({ bytes, totalBytes, rows, bytesPerSecond, secondsLeft }) {
  const bar = '█'.repeat(Math.round((30 * bytes) / totalBytes)).padEnd(30, '·');
  const rate = (bytesPerSecond / 1e6).toFixed(0);
  process.stdout.write(
    `\r${bar} ${rows} rows, ${rate} MB/s, ${secondsLeft?.toFixed(1) ?? '?'} s left  `,
  );
}

const controller = new AbortController();
process.once('SIGINT', () => controller.abort());

const outcome = await openStore(join(folder, 'lake'))
  .andThen((store) =>
    Pipeline.create(store, {
      model: 'sea',
      entity: 'waves',
      schema: {
        type: 'record',
        name: 'wave',
        fields: [
          { name: 'step', type: 'int', primaryKey: true },
          { name: 'height', type: 'double' },
        ],
      },
      rdf: { base: 'https://example.org/' },
    }),
  )
  .andThen((pipeline) =>
    pipeline.run(readFiles(input), { onProgress: draw, signal: controller.signal }),
  );

console.log(
  outcome.match(
    (report) => `\nCommitted ${report.counts.inserted} rows.`,
    (error) => `\n${error.message}`,
  ),
);
rmSync(folder, { recursive: true });
