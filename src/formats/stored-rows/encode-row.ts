import type { ByteBuffer } from '../../base/byte-buffer.js';
import { Byte, copyWords } from '../../base/bytes.js';
import { SECONDS_PER_DAY } from '../../base/calendar.js';
import { type Batch, Size } from '../../model/batch.js';
import type { Table } from '../../model/table.js';
import { decimalBytes } from '../../model/values/decimal-bytes.js';
import { POWERS_OF_TEN } from '../../model/values/digit-bytes.js';
import { isMidway, nearestFloat } from '../../model/values/float32.js';
import { clockAt, dayAt, IsoLength } from '../../model/values/iso-bytes.js';
import { parseNumber } from '../../model/values/number-text.js';
import {
  parseDouble,
  readDouble,
  readInteger,
  readPlainDouble,
  readUnits,
  SAFE_DIGITS,
} from '../../model/values/read-digits.js';
import { STANDARD_SPELLING } from '../../model/values/spelling.js';
import { FIRST_TAG } from '../../model/values/union.js';
import { Refusal, type ScalarType } from '../../model/values/value-type.js';
import { closeEnvelope, Envelope, openEnvelope } from './envelope.js';
import { storedColumn, type StoredColumn, Wire } from './stored-columns.js';
import {
  appendInt,
  appendWithLength,
  putBigLong,
  putInt,
  putLong,
  putSmallDecimal,
} from './varints.js';

/** Room is made for cells of this length once for a row, and not for each cell. */
const LONGEST_COPIED = 128;
const ROOM_FOR_A_CELL = LONGEST_COPIED + 4;
const LOWER_T = 0x74;

/** Writes a time as a count of its unit. The text's clock starts at `clock`. */
function putTime(
  source: Uint8Array,
  clock: number,
  end: number,
  day: number,
  scale: number,
  bytes: Uint8Array,
  at: number,
): number {
  const seconds = day * SECONDS_PER_DAY + clockAt(source, clock);
  const point = clock + IsoLength.Clock;
  let fraction = 0;
  for (let digit = point + 1; digit <= point + scale; digit++)
    fraction = (fraction * 10 + (digit < end ? source[digit]! - Byte.Zero : 0)) | 0;
  const whole = seconds * POWERS_OF_TEN[scale]!;
  return Math.abs(whole) < 2 ** 52
    ? putLong(bytes, at, whole + fraction)
    : putBigLong(bytes, at, BigInt(seconds) * 10n ** BigInt(scale) + BigInt(fraction));
}

/** Rounding to a double first could land midway between two floats. */
function floatOf(canonical: string): number {
  const double = parseDouble(canonical);
  const exact = parseNumber(canonical, STANDARD_SPELLING, '');
  return exact instanceof Refusal || double === 0
    ? double
    : Math.sign(double) * nearestFloat(exact, Math.abs(double));
}

/** The bytes of null, zero or empty text. */
function blankLength({ wire, isOptional }: StoredColumn): number {
  if (isOptional) return 1;
  if (wire === Wire.Double) return 8;
  return wire === Wire.Float ? 4 : wire === Wire.Branch ? 2 : wire === Wire.Null ? 0 : 1;
}

/** Appends rows to a buffer as Avro, each in its envelope. */
export class AvroRowEncoder {
  private readonly columns: readonly StoredColumn[];
  private readonly room: number;

  /** A tombstone keeps only the columns for which `isKey` is true. */
  constructor(
    table: Table,
    private readonly isKey: (column: number) => boolean,
    private readonly out: ByteBuffer,
  ) {
    this.columns = table.columns.map(storedColumn);
    this.room = Envelope.MostBytes + this.columns.length * ROOM_FOR_A_CELL;
  }

  append(batch: Batch, row: number, order: number, sequence: number, isTombstone: boolean): void {
    const { columns, out } = this;
    const { cells, data } = batch;
    const source = data.bytes;
    const first = out.length;
    out.reserve(this.room);
    let { bytes, view } = out;
    let at = openEnvelope(out, order, sequence, isTombstone);
    for (
      let index = 0, cell = Math.imul(row, batch.width);
      index < columns.length;
      index++, cell++
    ) {
      const column = columns[index]!;
      const start = cells[cell << 1]!;
      const size = cells[(cell << 1) | 1]!;
      if (size === Size.Null || (isTombstone && !this.isKey(index))) {
        for (let left = blankLength(column); left > 0; left--) bytes[at++] = 0;
        continue;
      }
      if (column.isOptional) bytes[at++] = 2;
      const length = size < 0 ? Size.Special - size : size;
      const end = (start + length) | 0;
      const { wire } = column;
      if (wire === Wire.Text && length <= LONGEST_COPIED) {
        at = copyWords(data.view, start, end, view, putInt(bytes, at, length));
      } else if (wire === Wire.Double && size >= 0) {
        view.setFloat64(at, readPlainDouble(data, start, end), true);
        at = (at + 8) | 0;
      } else if (wire === Wire.Integer && length <= SAFE_DIGITS) {
        at = putLong(bytes, at, readInteger(data, start, end));
      } else if (wire === Wire.Boolean) {
        bytes[at++] = Number(source[start] === LOWER_T);
      } else if (wire === Wire.Timestamp) {
        const clock = start + IsoLength.Date + 1;
        at = putTime(source, clock, end, dayAt(source, start), column.scale, bytes, at);
      } else {
        out.length = at;
        this.appendOther(column, data, start, end);
        out.reserve(this.room);
        ({ bytes, view, length: at } = out);
      }
    }
    closeEnvelope(out, first, at);
  }

  private appendOther(
    { wire, type, scale }: StoredColumn,
    data: ByteBuffer,
    start: number,
    end: number,
  ): void {
    const { out } = this;
    const { bytes, view, length: at } = out;
    const source = data.bytes;
    switch (wire) {
      case Wire.Integer:
        out.length = putBigLong(bytes, at, BigInt(data.text(start, end)));
        return;
      case Wire.Double:
        view.setFloat64(at, readDouble(data, start, end), true);
        out.length += 8;
        return;
      case Wire.Float: {
        const double = readDouble(data, start, end);
        view.setFloat32(at, isMidway(double) ? floatOf(data.text(start, end)) : double, true);
        out.length += 4;
        return;
      }
      case Wire.Date:
        return appendInt(out, dayAt(source, start));
      case Wire.Time:
        out.length = putTime(source, start, end, 0, scale, bytes, at);
        return;
      case Wire.Decimal:
        if (end - start > SAFE_DIGITS)
          return appendWithLength(out, decimalBytes(source, start, end));
        out.length = putSmallDecimal(bytes, at, readUnits(source, start, end));
        return;
      case Wire.Bytes:
        return appendWithLength(
          out,
          (type as ScalarType).toValue(data.text(start, end)) as Uint8Array,
        );
      case Wire.Branch:
        appendInt(out, source[start]! - FIRST_TAG);
        return appendWithLength(out, source.subarray(start + 1, end));
      default:
        return appendWithLength(out, source.subarray(start, end));
    }
  }
}
