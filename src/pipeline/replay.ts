import { toBytes } from '../base/bytes.js';
import { onlyChunk } from '../base/chunks.js';
import { inTurn, type Outcome } from '../base/results.js';
import { toJsonText } from '../model/values/json-text.js';
import type { BadRow } from './quarantine.js';
import type { Read } from './run-task.js';

/** Gives new text for a bad row, or a record in its place. Null drops it; undefined keeps it as it is. */
export type Fix = (row: BadRow) => Fixed | Promise<Fixed>;

type Fixed = string | object | null | undefined;

export async function applyFix(rows: readonly BadRow[], fix: Fix | undefined): Promise<BadRow[]> {
  const kept: BadRow[] = [];
  for (const row of rows) {
    const fixed: Fixed = await fix?.(row);
    if (fixed === null) continue;
    kept.push(
      typeof fixed === 'object'
        ? { ...row, text: toJsonText(fixed), header: undefined }
        : { ...row, text: fixed ?? row.text },
    );
  }
  return kept;
}

/** Reads each row as a file of its own. One that is still bad keeps its first place. */
export function readBadRows(rows: readonly BadRow[]): Read {
  return (reading) =>
    inTurn(rows, ({ file, line, record, text, header }): Outcome<void> => {
      const place = (reading.quarantine.place = { file, line, record });
      // Outside its strings, which have none, a line break in JSON is only spacing.
      const bytes = toBytes(
        header === undefined ? `${text.replace(/[\r\n]/g, ' ')}\n` : `${header}${text}\n`,
      );
      return reading
        .parserFor(header === undefined ? 'jsonl' : 'csv')
        .andThen((parser) => {
          parser.startFile(Infinity);
          return reading.feed(parser, onlyChunk(bytes), undefined, () => 0);
        })
        .mapErr((error) => error.at(place));
    });
}
