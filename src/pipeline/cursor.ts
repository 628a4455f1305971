import { ok, type Result } from 'neverthrow';
import { ByteBuffer } from '../base/byte-buffer.js';
import { MILLIS_PER_DAY, MILLIS_PER_HOUR } from '../base/calendar.js';
import { fail, type LakeError, quote } from '../base/errors.js';
import { columnAt } from '../dedupe/key-columns.js';
import type { Batch } from '../model/batch.js';
import type { Table } from '../model/table.js';
import { orderOf } from '../model/values/order.js';
import { STANDARD_SPELLING } from '../model/values/spelling.js';
import type { ScalarType } from '../model/values/value-type.js';

export interface Period {
  readonly days?: number;
  readonly hours?: number;
  readonly minutes?: number;
  readonly seconds?: number;
}

export interface CursorOptions {
  /** The field whose greatest value says how far the source has been read. */
  readonly path: string;
  /** How far before that the next run starts: a number for a number, and a period for a time. */
  readonly lookBack?: number | Period;
}

const MILLIS = { days: MILLIS_PER_DAY, hours: MILLIS_PER_HOUR, minutes: 60_000, seconds: 1000 };
const FIRST_OF_NAN = 'N'.charCodeAt(0);
const TIMES = ['date', 'timestamp', 'local-timestamp'];
const NUMBERS = ['integer', 'double', 'float'];

export function cursorColumnOf(
  table: Table,
  { path, lookBack }: CursorOptions,
): Result<number, LakeError> {
  return columnAt(table, path).andThen((column) => {
    const { kind } = column.type;
    const fitting = typeof lookBack === 'number' ? NUMBERS : TIMES;
    return lookBack === undefined || kind === 'null' || fitting.includes(kind)
      ? ok(table.columns.indexOf(column))
      : fail(
          'invalid-definition',
          `The cursor ${quote(path)} is of the type ${kind}. lookBack is a number for an integer or a double, and a period such as { hours: 1 } for a date or a timestamp.`,
        );
  });
}

/** No later value would pass it, so it never becomes a cursor. */
function isNaNText({ kind }: ScalarType, firstByte: number | undefined): boolean {
  return firstByte === FIRST_OF_NAN && (kind === 'double' || kind === 'float');
}

/** The greatest of some canonical texts. */
export function greatestOf(type: ScalarType, texts: readonly string[]): string | undefined {
  const order = orderOf(type);
  return texts.reduce<string | undefined>((greatest, text) => {
    if (isNaNText(type, text.charCodeAt(0))) return greatest;
    const data = new ByteBuffer();
    data.appendText(text);
    const end = data.length;
    data.appendText(greatest ?? text);
    return order(data, 0, end, end, data.length) >= 0 ? text : greatest;
  }, undefined);
}

/** The canonical text of the greatest value in a column, or nothing if all are null. */
export function greatestIn(batch: Batch, column: number): string[] {
  const { data, width } = batch;
  const type = batch.table.columns[column]!.type as ScalarType;
  const order = orderOf(type);
  let start = 0;
  let end = -1;
  for (let cell = column; cell < batch.rowCount * width; cell += width) {
    if (
      batch.isNull(cell) ||
      isNaNText(type, data.bytes[batch.start(cell)]) ||
      (end >= 0 && order(data, batch.start(cell), batch.end(cell), start, end) <= 0)
    )
      continue;
    start = batch.start(cell);
    end = batch.end(cell);
  }
  return end < 0 ? [] : [data.text(start, end)];
}

/** The value from which a source goes on. A time is rounded down to the millisecond if it is moved. */
export function resumePoint(type: ScalarType, text: string, { lookBack }: CursorOptions): unknown {
  const value = type.toValue(text);
  if (typeof lookBack === 'number')
    return typeof value === 'bigint' ? value - BigInt(lookBack) : Number(value) - lookBack;
  if (lookBack === undefined || !TIMES.includes(type.kind)) return value;
  const back = Object.entries(MILLIS).reduce(
    (total, [unit, millis]) => total + (lookBack[unit as keyof Period] ?? 0) * millis,
    0,
  );
  const isDate = type.kind === 'date';
  const millis = Date.parse(isDate ? text : `${text}Z`) - back;
  const earlier = isDate ? Math.floor(millis / MILLIS_PER_DAY) : new Date(millis);
  const canonical = type.fromValue(earlier, STANDARD_SPELLING, 0);
  return typeof canonical === 'string' ? type.toValue(canonical) : undefined;
}
