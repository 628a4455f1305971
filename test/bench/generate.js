import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';

const ROWS_PER_WRITE = 10_000;

/** Writes a shape's seeded rows as CSV files in `folder`. */
export function generate(shape, rows, folder) {
  const generator = xoroshiro128plus(2027);
  const random = () => (generator.next() >>> 0) / 2 ** 32;
  const files = Math.min(shape.files ?? 1, Math.ceil(rows / 100));
  mkdirSync(folder, { recursive: true });
  for (let file = 0, row = 0; file < files; file++) {
    const handle = openSync(join(folder, `input-${String(file).padStart(4, '0')}.csv`), 'w');
    writeSync(handle, `${shape.columns.map(([field]) => field).join(',')}\n`);
    for (const end = Math.round((rows * (file + 1)) / files); row < end;) {
      const lines = Array.from({ length: Math.min(ROWS_PER_WRITE, end - row) }, (_, index) =>
        shape.columns.map(([, , cell]) => cell(random, row + index)).join(','),
      );
      writeSync(handle, `${lines.join('\n')}\n`);
      row += lines.length;
    }
    closeSync(handle);
  }
}
