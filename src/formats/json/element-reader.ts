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
import { JsonWord, ObjectReader } from './object-reader.js';
import { type JsonWriter, memberWriter, recordWriter } from './row-to-json.js';

const OPEN = new Piece('[');
const COMMA = new Piece(',');
const CLOSE = new Piece(']');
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
  /** How many arrays lie around this one. */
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

/** Reads the elements of a JSON array as rows of a batch of its own, without making objects of them. */
export class ElementReader {
  readonly batch: Batch;
  private readonly filler: RecordFiller;
  private readonly objects: ObjectReader;
  private writeJson: JsonWriter | undefined = undefined;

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
      depth: depth + 1,
      isCanonical,
    });
  }

  /** Fills the batch from an array cell, each row at its element's position. Nulls give no row. */
  split(from: Batch, cell: number): Batch {
    const isRead = this.each(from.data, from.start(cell), from.end(cell), (isNull) => {
      if (!isNull) this.batch.rowCount++;
      return true;
    });
    if (!isRead) throw new Error('A checked array could not be read back.');
    return this.batch;
  }

  /** Appends the canonical text of an array to `source`. Returns false to leave it to the complete path. */
  appendCanonical(source: ByteBuffer, start: number, end: number, takesNull: boolean): boolean {
    const { filler } = this;
    const write = (this.writeJson ??= this.isRecord
      ? recordWriter(filler, filler.plan)
      : memberWriter(filler, filler.plan.members[0]!));
    let before = OPEN;
    const isRead = this.each(source, start, end, (isNull) => {
      before.appendTo(source);
      before = COMMA;
      if (isNull) NULL.appendTo(source);
      else write(0, source);
      return takesNull || !isNull;
    });
    if (before === OPEN) OPEN.appendTo(source);
    CLOSE.appendTo(source);
    return isRead;
  }

  private each(
    source: ByteBuffer,
    start: number,
    end: number,
    take: (isNull: boolean) => boolean,
  ): boolean {
    const { batch, objects } = this;
    const { data } = batch;
    const limit = end - start;
    batch.clear();
    data.reserve(limit * 2 + 1);
    data.bytes[copyWords(source.view, start, end, data.view, 0)] = 0;
    data.length = limit + 1;
    let at = objects.skipSpace(1);
    for (let position = 0, more = data.bytes[at] !== Byte.CloseBracket; more; position++) {
      const isNull = data.view.getInt32(at, true) === JsonWord.Null;
      at = isNull
        ? at + 4
        : this.isRecord
          ? objects.read(at, limit, position)
          : objects.readElement(at, limit, position);
      if (at < 0 || !take(isNull)) return false;
      at = objects.skipSpace(at);
      more = data.bytes[at] === Byte.Comma;
      if (more) at = objects.skipSpace(at + 1);
    }
    return at === limit - 1 && data.bytes[at] === Byte.CloseBracket;
  }
}
