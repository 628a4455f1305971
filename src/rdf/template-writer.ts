import type { ByteBuffer } from '../base/byte-buffer.js';
import { Byte } from '../base/bytes.js';
import { type Batch, Mark } from '../model/batch.js';
import type { Table } from '../model/table.js';
import { appendIriSafe, type KeptCharacters } from './iri.js';
import { Piece } from './piece.js';
import type { Syntax } from './syntax.js';
import type { Template } from './template.js';

// A value's own parentheses are always encoded, so no value can be mistaken for one of these.
const NULL = new Piece('(null)');
/** By the number of dots in a value that has nothing else. A path would lose these as segments. */
const ONLY_DOTS = [new Piece('(empty)'), new Piece('(.)'), new Piece('(..)')];

const LOCAL_BYTES = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(/[\w-]/.test(String.fromCharCode(byte))),
);

interface Step {
  readonly column: number;
  /** What the column's type leaves out of its canonical text. */
  readonly suffix: Piece;
  readonly after: Piece;
}

/** Writes the IRI that a template gives for a row. */
export class TemplateWriter {
  private readonly opening: Piece;
  private readonly steps: readonly Step[];
  private readonly kept: KeptCharacters;
  /** Set if the IRI is a namespace and one value, which most often makes a prefixed name. */
  private readonly prefix: Piece | undefined;

  constructor({ texts, columns, kept }: Template, table: Table, syntax: Syntax | undefined) {
    const suffixes = columns.map((column) => table.columns[column]!.type.suffix ?? '');
    this.kept = kept;
    this.opening = new Piece(`<${texts[0]}`);
    this.steps = columns.map((column, index) => ({
      column,
      suffix: new Piece(suffixes[index]!),
      after: new Piece(texts[index + 1]! + (index === columns.length - 1 ? '>' : '')),
    }));
    const isNamespaced = columns.length === 1 && texts[1] === '' && suffixes[0] === '';
    const prefix = isNamespaced ? syntax?.prefixOf(texts[0]!, 's') : undefined;
    this.prefix = prefix === undefined ? undefined : new Piece(prefix);
  }

  /** Returns false if every value was null. */
  write(batch: Batch, firstCell: number, out: ByteBuffer): boolean {
    if (
      this.prefix !== undefined &&
      this.writePrefixed(this.prefix, batch, firstCell + this.steps[0]!.column, out)
    )
      return true;
    const { spans, marks } = batch;
    const { bytes } = batch.data;
    let hasValue = false;
    this.opening.appendTo(out);
    for (const { column, suffix, after } of this.steps) {
      const cell = firstCell + column;
      if (marks[cell] === Mark.Null) {
        NULL.appendTo(out);
      } else {
        const start = spans[cell * 2]!;
        const end = spans[cell * 2 + 1]!;
        const isOnlyDots =
          end === start ||
          (end - start <= 2 && bytes[start] === Byte.Dot && bytes[end - 1] === Byte.Dot);
        if (isOnlyDots) ONLY_DOTS[end - start]!.appendTo(out);
        else appendIriSafe(bytes, start, end, out, this.kept);
        suffix.appendTo(out);
        hasValue = true;
      }
      after.appendTo(out);
    }
    return hasValue;
  }

  private writePrefixed(prefix: Piece, batch: Batch, cell: number, out: ByteBuffer): boolean {
    const source = batch.data.bytes;
    const start = batch.spans[cell * 2]!;
    const end = batch.spans[cell * 2 + 1]!;
    if (batch.marks[cell] !== Mark.Plain || start === end || source[start] === Byte.Minus)
      return false;
    out.reserve(prefix.length + end - start);
    const { bytes } = out;
    let to = prefix.put(out.view, out.length);
    for (let at = start; at < end; at++) {
      const byte = source[at]!;
      if (LOCAL_BYTES[byte] === 0) return false;
      bytes[to++] = byte;
    }
    out.length = to;
    return true;
  }
}
