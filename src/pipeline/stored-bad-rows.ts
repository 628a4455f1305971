import { okAsync } from 'neverthrow';
import { toBytes } from '../base/bytes.js';
import { inTurn, type Outcome } from '../base/results.js';
import type { DataStore } from '../store/data-store.js';
import type { OpenRun } from '../store/open-run.js';
import type { StoredFile } from '../store/stored-file.js';
import type { BadRow } from './quarantine.js';

const ROWS_PER_CHUNK = 500;

/** Stores a run's bad rows as JSON Lines. Gives no file if there are none. */
export function storeBadRows(run: OpenRun, rows: readonly BadRow[]): Outcome<StoredFile[]> {
  if (rows.length === 0) return okAsync([]);
  let next = 0;
  return run
    .attach('bad-rows.jsonl.gz', () => {
      const lines = rows
        .slice(next, (next += ROWS_PER_CHUNK))
        .map((row) => `${JSON.stringify(row)}\n`);
      return okAsync(lines.length > 0 ? toBytes(lines.join('')) : undefined);
    })
    .map((file) => [file]);
}

export function loadBadRows(store: DataStore, files: readonly StoredFile[]): Outcome<BadRow[]> {
  const rows: BadRow[] = [];
  const add = (text: string): void =>
    text.split('\n').forEach((line) => line && rows.push(JSON.parse(line) as BadRow));
  return inTurn(files, (file) => store.readText(file).map(add)).map(() => rows);
}
