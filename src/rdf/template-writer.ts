import type { ByteBuffer } from '../base/byte-buffer.js';
import { Byte, copyWords, repeatedByte } from '../base/bytes.js';
import { Piece } from '../base/piece.js';
import type { Batch } from '../model/batch.js';
import type { Table } from '../model/table.js';
import { appendIriSafe, type KeptCharacters } from './iri.js';
import type { Syntax } from './syntax.js';
import type { Template } from './template.js';

// A value's own parentheses are always encoded, so no value can be mistaken for one of these.
const NULL = new Piece('(null)');
/** By the number of dots in a value that has nothing else. A path would lose these as segments. */
const ONLY_DOTS = [new Piece('(empty)'), new Piece('(.)'), new Piece('(..)')];

/** The top bit of each byte of an ASCII word that lies from `least` to `most`. */
function inRange(word: number, least: number, most: number): number {
  return (word + repeatedByte(0x80 - least)) & ~(word + repeatedByte(0x7f - most));
}

/** Whether a span has only ASCII letters and digits, `_` and `-`. It takes four bytes at a time. */
function isLocalName(view: DataView, start: number, end: number): boolean {
  let strays = 0;
  for (let at = start; at < end; at += 4) {
    const word = view.getInt32(at, true);
    const allowed =
      inRange(word | 0x20202020, 0x61, 0x7a) |
      inRange(word, Byte.Zero, Byte.Nine) |
      inRange(word, 0x5f, 0x5f) |
      inRange(word, Byte.Minus, Byte.Minus);
    strays |= (word | ~allowed) & (end - at >= 4 ? -1 : (1 << ((end - at) << 3)) - 1);
  }
  return (strays & 0x80808080) === 0;
}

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
  private readonly isInteger: boolean;

  constructor({ texts, columns, kept }: Template, table: Table, syntax: Syntax | undefined) {
    const suffixes = columns.map((column) => table.columns[column]!.type.suffix ?? '');
    this.kept = kept;
    this.isInteger = table.columns[columns[0]!]!.type.kind === 'integer';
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
    const { bytes } = batch.data;
    let hasValue = false;
    this.opening.appendTo(out);
    for (const { column, suffix, after } of this.steps) {
      const cell = firstCell + column;
      if (batch.isNull(cell)) {
        NULL.appendTo(out);
      } else {
        const start = batch.start(cell);
        const end = batch.end(cell);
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
    const { bytes, view } = batch.data;
    const start = batch.start(cell);
    const end = start + batch.size(cell);
    if (end <= start || bytes[start] === Byte.Minus) return false;
    if (!this.isInteger && !isLocalName(view, start, end)) return false;
    out.reserve(prefix.length + end - start);
    out.length = copyWords(view, start, end, out.view, prefix.put(out.view, out.length));
    return true;
  }
}
