import type { ByteBuffer } from '../../base/byte-buffer.js';
import { Byte, copyWords } from '../../base/bytes.js';
import { Piece } from '../../base/piece.js';
import { Batch } from '../../model/batch.js';
import type { Table } from '../../model/table.js';
import { recordType } from '../../model/values/record.js';
import { type Spelling, STANDARD_SPELLING } from '../../model/values/spelling.js';
import type { Slot } from '../../model/values/value-type.js';
import { buildTable } from '../../table/build-table.js';
import { RecordFiller } from '../objects/record-filler.js';
import { sortedEntries } from './map-entries.js';
import { JsonWord, ObjectReader } from './object-reader.js';
import { type JsonWriter, memberWriter, recordWriter } from './row-to-json.js';

const NOTHING = new Piece('');
const OPEN_ARRAY = new Piece('[');
const CLOSE_ARRAY = new Piece(']');
const OPEN_MAP = new Piece('{');
const CLOSE_MAP = new Piece('}');
const COMMA = new Piece(',');
const COLON = new Piece(':');
const NULL = new Piece('null');

/** A table whose only column is an array's element. */
export function elementTable(name: string, colName: string, element: Slot): Table {
  return buildTable(
    colName,
    recordType(colName, [{ ...element, name, colName, aliases: [], primaryKey: false }]),
  )._unsafeUnwrap();
}

export interface ElementRules {
  readonly spelling: Spelling;
  readonly isInferred: boolean;
  /** At most how many levels of a cell's JSON lie around this array or map. */
  readonly depth: number;
  /** Whether the JSON is a cell's own, with every field under its name. */
  readonly isCanonical: boolean;
}

const CANONICAL: ElementRules = {
  spelling: STANDARD_SPELLING,
  isInferred: false,
  depth: 0,
  isCanonical: true,
};

/** Reads the elements of a JSON array or map as rows of a batch of its own, without making objects of them. */
export class ElementReader {
  readonly batch: Batch;
  private readonly filler: RecordFiller;
  private readonly objects: ObjectReader;
  private writeJson: JsonWriter | undefined = undefined;
  /** Of the element last read. */
  private isNull = false;

  /** `table` is that of the element's record, or else an `elementTable`. */
  constructor(
    table: Table,
    private readonly isRecord: boolean,
    { spelling, isInferred, depth, isCanonical }: ElementRules = CANONICAL,
  ) {
    this.batch = new Batch(table);
    this.filler = new RecordFiller(this.batch, spelling, isInferred);
    this.objects = new ObjectReader(this.filler, {
      crossesLines: true,
      // A cell's own JSON is known to be within the limit.
      depth: isCanonical
        ? 0
        : depth + 1 + Math.max(0, ...table.columns.map(({ path }) => path.length)),
      isCanonical,
    });
  }

  /** Fills the batch from an array cell, each row at its element's position. Nulls give no row. */
  split(from: Batch, cell: number): Batch {
    const limit = this.load(from.data, from.start(cell), from.end(cell));
    const isRead = this.each(limit, () => {
      if (!this.isNull) this.batch.rowCount++;
      return true;
    });
    if (!isRead) throw new Error('A checked array could not be read back.');
    return this.batch;
  }

  /** Appends the canonical text of an array to `source`. Returns false to leave it to the complete path. */
  appendArray(source: ByteBuffer, start: number, end: number, takesNull: boolean): boolean {
    let before = NOTHING;
    const limit = this.load(source, start, end);
    OPEN_ARRAY.appendTo(source);
    const isRead = this.each(limit, () => {
      before.appendTo(source);
      before = COMMA;
      return this.appendElement(source, takesNull);
    });
    CLOSE_ARRAY.appendTo(source);
    return isRead;
  }

  /** The same for a map. */
  appendMap(source: ByteBuffer, start: number, end: number, takesNull: boolean): boolean {
    const { data } = this.batch;
    const limit = this.load(source, start, end);
    const entries = sortedEntries(data, limit);
    if (entries === undefined) return false;
    OPEN_MAP.appendTo(source);
    for (let index = 0; index < entries.length; index++) {
      const entry = entries[index]!;
      if (index > 0) COMMA.appendTo(source);
      source.appendSpan(data.view, entry.keyStart - 1, entry.keyEnd + 1);
      COLON.appendTo(source);
      const isRead = this.readElement(entry.start, limit, index) === entry.end;
      if (!isRead || !this.appendElement(source, takesNull)) return false;
    }
    CLOSE_MAP.appendTo(source);
    return true;
  }

  /** Copies the JSON into the emptied batch, and returns its length. */
  private load(source: ByteBuffer, start: number, end: number): number {
    const { data } = this.batch;
    const limit = end - start;
    this.batch.clear();
    data.reserve(limit * 2 + 1);
    data.bytes[copyWords(source.view, start, end, data.view, 0)] = 0;
    data.length = limit + 1;
    return limit;
  }

  /** Fills the next row, and sets `isNull`. Returns the position after the element, or -1. */
  private readElement(at: number, limit: number, position: number): number {
    const { objects } = this;
    this.isNull = this.batch.data.view.getInt32(at, true) === JsonWord.Null;
    if (this.isNull) return at + 4;
    return this.isRecord
      ? objects.read(at, limit, position)
      : objects.readElement(at, limit, position);
  }

  private appendElement(out: ByteBuffer, takesNull: boolean): boolean {
    if (this.isNull) return (NULL.appendTo(out), takesNull);
    const { filler } = this;
    this.writeJson ??= this.isRecord
      ? recordWriter(filler, filler.plan)
      : memberWriter(filler, filler.plan.members[0]!);
    this.writeJson(0, out);
    return true;
  }

  private each(limit: number, take: () => boolean): boolean {
    const { objects } = this;
    const { data } = this.batch;
    let at = objects.skipSpace(1);
    for (let position = 0, more = data.bytes[at] !== Byte.CloseBracket; more; position++) {
      at = this.readElement(at, limit, position);
      if (at < 0 || !take()) return false;
      at = objects.skipSpace(at);
      more = data.bytes[at] === Byte.Comma;
      if (more) at = objects.skipSpace(at + 1);
    }
    return at === limit - 1 && data.bytes[at] === Byte.CloseBracket;
  }
}
