import { okAsync } from 'neverthrow';
import { toBytes } from '../base/bytes.js';
import { inTurn, type Outcome } from '../base/results.js';
import type { DataStore } from '../lake/data-store.js';
import type { OpenRun } from '../store/open-run.js';
import type { StoredFile } from '../store/stored-file.js';
import { type StoredDefinition, strategyOf } from './definition.js';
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

/**
 * With keys, a row that came again, as in a look-back, is the same row. So is one that a polled
 * source brings again because the cursor has not passed it.
 */
export function loadBadRows(
  store: DataStore,
  definition: StoredDefinition,
  files: readonly StoredFile[],
): Outcome<BadRow[]> {
  const isKeyed = strategyOf(definition) === 'incremental-dedupe';
  const isPolled =
    strategyOf(definition) === 'full-refresh-append' && definition.cursor !== undefined;
  const rows = new Map<string | number, BadRow>();
  function add(line: string, timesInRun: Map<string, number>): void {
    const row = JSON.parse(line) as BadRow;
    const content = JSON.stringify([row.header, row.text]);
    timesInRun.set(content, (timesInRun.get(content) ?? 0) + 1);
    const identity = isKeyed
      ? content
      : isPolled && row.file === undefined
        ? content + timesInRun.get(content)
        : rows.size;
    rows.delete(identity);
    rows.set(identity, row);
  }
  return inTurn(files, (file) =>
    store.readText(file).map((text) => {
      const timesInRun = new Map<string, number>();
      for (const line of text.split('\n')) if (line !== '') add(line, timesInRun);
    }),
  ).map(() => [...rows.values()]);
}
