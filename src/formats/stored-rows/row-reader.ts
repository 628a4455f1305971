import type { ByteBuffer } from '../../base/byte-buffer.js';
import { LakeError } from '../../base/errors.js';
import type { RowReader } from '../../dedupe/versions.js';
import { Batch } from '../../model/batch.js';
import type { Table } from '../../model/table.js';
import { valueRequired } from '../../model/values/nested.js';
import {
  type SpellingOptions,
  STANDARD_SPELLING,
  standardSpellingWith,
} from '../../model/values/spelling.js';
import { Refusal } from '../../model/values/value-type.js';
import { formerColumn, keepsText } from '../../table/column-changes.js';
import { convertText } from '../../table/convert-text.js';
import { AvroRowDecoder } from './decode-row.js';
import { endOfRow, isTombstoneAt, startOfValues } from './envelope.js';

export interface RowConversion {
  readonly table: Table;
  readonly spelling: SpellingOptions | undefined;
  readonly isKey: (column: number) => boolean;
  /** Told of a stored value that its new type cannot hold. The cell is then null. */
  readonly refuse: (error: LakeError) => void;
}

/** Reads rows that were stored under `stored`, and converts them if there is another table now. */
export function storedRowReader(
  stored: Table,
  data: ByteBuffer,
  conversion: RowConversion,
): RowReader {
  const { table, isKey, refuse } = conversion;
  const decoder = new AvroRowDecoder(stored, data);
  const decode: RowReader = (batch, at) =>
    decoder.decode(batch, startOfValues(data.bytes, at), endOfRow(data.view, at));
  if (stored === table) return decode;

  const spelling = standardSpellingWith(conversion.spelling);
  const old = new Batch(stored, data);
  const moves = table.columns.map((column) => {
    const from = formerColumn(stored, column);
    const before = stored.columns[from]?.type;
    return { column, from, before, isCopied: before && keepsText(before, column.type) };
  });
  return (batch, at) => {
    old.rowCount = 0;
    decode(old, at);
    const firstCell = batch.openRow(0);
    const isTombstone = isTombstoneAt(data.bytes, at);
    moves.forEach(({ column: { type, nullable, path, name }, from, before, isCopied }, index) => {
      const cell = firstCell + index;
      const hasValue = before !== undefined && !old.isNull(from);
      if (hasValue && isCopied) return batch.set(cell, old.start(from), old.size(from));
      batch.setNull(cell);
      if ((!hasValue && nullable) || (isTombstone && !(hasValue && isKey(index)))) return;
      const text = hasValue ? old.text(0, from)! : undefined;
      const fallback = path.at(-1)!.default;
      const canonical = hasValue
        ? convertText(text!, before, type, spelling)
        : fallback === undefined
          ? valueRequired()
          : type.fromValue(fallback, STANDARD_SPELLING, 0);
      if (!(canonical instanceof Refusal)) return batch.setText(cell, type, canonical);
      const reason = `A stored row does not fit the new schema. ${canonical.reason} Give a schema that holds it, or run with rebuild.`;
      refuse(
        new LakeError('schema-changed', reason, {
          location: {
            column: name + canonical.path,
            value: before?.kind === 'union' && text ? before.toJson(text) : text,
          },
        }),
      );
    });
    batch.rowCount++;
  };
}
