import { toBytes } from '../base/bytes.js';
import { onlyChunk } from '../base/chunks.js';
import { attempt, inTurn, type Outcome, unexpected } from '../base/results.js';
import { toJsonText } from '../model/values/json-text.js';
import type { BadRow } from './quarantine.js';
import type { Read } from './run-task.js';

/** Gives new text for a bad row, or a record in its place. Null drops it; undefined keeps it as it is. */
export type Fix = (row: BadRow) => Fixed | Promise<Fixed>;

type Fixed = string | object | null | undefined;

/** Gives the rows that are left, and whether any of them is no longer as its source had it. */
export function applyFix(
  given: readonly BadRow[],
  fix: Fix | undefined,
): Outcome<{ rows: BadRow[]; isMended: boolean }> {
  const rows: BadRow[] = [];
  let isMended = false;
  const take = (row: BadRow, fixed: Exclude<Fixed, null>): void => {
    isMended ||= fixed !== undefined && fixed !== row.text;
    rows.push(
      typeof fixed === 'object'
        ? { ...row, text: toJsonText(fixed), header: undefined }
        : { ...row, text: fixed ?? row.text },
    );
  };
  return inTurn(given, (row) => {
    const { file, line, record } = row;
    return attempt(
      () => fix?.(row),
      (cause) => unexpected(cause, 'The fix').at({ file, line, record }),
    ).map((fixed) => void (fixed !== null && take(row, fixed)));
  }).map(() => ({ rows, isMended }));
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
