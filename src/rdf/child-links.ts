import type { ByteBuffer } from '../base/byte-buffer.js';
import { Byte } from '../base/bytes.js';
import { Piece } from '../base/piece.js';
import { LONGEST_NUMBER, putInteger } from '../model/values/digit-bytes.js';
import { iriSafe } from './iri.js';
import { END, type Syntax } from './syntax.js';

const COMMA = new Piece(',');

/** Copies a term that is already in the output to its end. */
export function repeatTerm(out: ByteBuffer, start: number, end: number): void {
  out.appendSpan(out.view, start, end);
}

export function appendInteger(out: ByteBuffer, value: number): void {
  out.reserve(LONGEST_NUMBER);
  out.length = putInteger(out.bytes, out.length, value);
}

/** Names the nodes of one array of records, and links their parent to them. */
export class ChildLinks {
  private readonly predicate: Piece;
  /** What a child adds to its parent's IRI, or to its label, before the position. */
  private readonly segment: Piece;
  private readonly labelSegment: Piece;
  private readonly listsObjects: boolean;

  constructor(predicate: string, column: number, columnName: string, syntax: Syntax) {
    this.predicate = new Piece(syntax.predicate(predicate, true));
    this.segment = new Piece(`/${iriSafe(columnName)}/`);
    this.labelSegment = new Piece(`_${column}_`);
    this.listsObjects = syntax.isTurtle;
  }

  /** The parent is the full IRI or the label that lies in the output from `start` to `end`. */
  writeChild(out: ByteBuffer, start: number, end: number, position: number): void {
    const isIri = out.bytes[end - 1] === Byte.Greater;
    repeatTerm(out, start, isIri ? end - 1 : end);
    (isIri ? this.segment : this.labelSegment).appendTo(out);
    appendInteger(out, position);
    if (isIri) out.bytes[out.length++] = Byte.Greater;
  }

  writeLinks(
    out: ByteBuffer,
    start: number,
    end: number,
    positions: Float64Array,
    count: number,
  ): void {
    for (let child = 0; child < count; child++) {
      if (child === 0 || !this.listsObjects) {
        repeatTerm(out, start, end);
        this.predicate.appendTo(out);
      }
      this.writeChild(out, start, end, positions[child]!);
      (this.listsObjects && child < count - 1 ? COMMA : END).appendTo(out);
    }
  }
}
