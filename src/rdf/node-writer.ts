import type { ByteBuffer } from '../base/byte-buffer.js';
import { copyWords } from '../base/bytes.js';
import type { LakeError } from '../base/errors.js';
import { RecordFiller } from '../formats/objects/record-filler.js';
import { Batch, Size } from '../model/batch.js';
import type { Table } from '../model/table.js';
import { parseJson } from '../model/values/parse-json.js';
import { iriSafe } from './iri.js';
import { Piece } from './piece.js';
import type { NodePlan, TermPlan } from './plan.js';
import { END_OF_STATEMENT, type Syntax } from './syntax.js';
import { termWriter, type TermWriter } from './term-writer.js';
import { POSITION, RDF_TYPE, XSD_INTEGER } from './vocabulary.js';

const END = new Piece(END_OF_STATEMENT);
/** Room is made for cells of this length once for a row, and not for each cell. */
const LONGEST_COPIED = 256;

interface Property {
  readonly column: number;
  readonly predicate: Piece;
  readonly term: TermWriter;
  /** A plain cell of up to this length is copied between `lead` and `tail`. -1 if none is. */
  readonly longestCopied: number;
  readonly lead: Piece;
  readonly tail: Piece;
  /** For an array written as one triple per element: where its elements are put. */
  readonly elements: RecordFiller | undefined;
}

interface Children {
  readonly column: number;
  readonly predicate: string;
  /** What a child's IRI adds to its parent's, before the position. */
  readonly segment: string;
  readonly writer: NodeWriter;
}

/** Fills a batch with the elements of an array cell, each at its position. Nulls give no row. */
function fillWithElements(
  filler: RecordFiller,
  json: string,
  asRecord: (element: unknown) => unknown,
): Batch {
  filler.batch.clear();
  (parseJson(json) as unknown[]).forEach((element, position) => {
    // The cell was checked when it was read, so its elements fit.
    if (element !== null) filler.append(asRecord(element), position);
  });
  return filler.batch;
}

/** Writes the statements about one row, and about the nodes nested in it. */
export class NodeWriter {
  private readonly table: Table;
  private readonly typeStatement: Piece;
  private readonly properties: Property[] = [];
  private readonly children: Children[] = [];
  private readonly repeatsSubject: boolean;
  private readonly position: readonly [before: string, after: string];
  /** A recursive record needs a batch for each level that is being written. */
  private readonly spareFillers: RecordFiller[] = [];
  /** The most that the copied cells of a row can take. */
  private readonly rowRoom: number;
  /** In the row being written. */
  private triples = 0;

  constructor(plan: NodePlan, syntax: Syntax, writers = new Map<NodePlan, NodeWriter>()) {
    writers.set(plan, this);
    this.table = plan.table;
    this.repeatsSubject = !syntax.isTurtle;
    this.typeStatement = new Piece(syntax.predicate(RDF_TYPE, true) + syntax.iri(plan.classIri));
    const position = syntax.predicate(POSITION, true);
    this.position = syntax.isTurtle
      ? [position, '']
      : [`${position}"`, `"${syntax.annotation(XSD_INTEGER)}`];

    for (const { column, predicate, object } of plan.properties) {
      if (object.kind === 'children') {
        const writer = writers.get(object.node) ?? new NodeWriter(object.node, syntax, writers);
        const segment = `/${iriSafe(plan.table.columns[column]!.name)}/`;
        this.children.push({
          column,
          predicate: syntax.predicate(predicate, true),
          segment,
          writer,
        });
      } else if (object.kind === 'elements') {
        this.addProperty(column, predicate, object.term, syntax, object.table);
      } else {
        this.addProperty(column, predicate, object, syntax, undefined);
      }
    }
    this.rowRoom = this.properties.reduce(
      (room, { lead, tail }) => room + lead.length + LONGEST_COPIED + tail.length,
      this.typeStatement.length + END.length,
    );
  }

  get hasChildren(): boolean {
    return this.children.length > 0;
  }

  /**
   * The row's subject has just been written, from `subjectStart` on; it is a full IRI or a label
   * if there are children. Returns the number of triples.
   */
  write(batch: Batch, row: number, out: ByteBuffer, subjectStart: number): number | LakeError {
    const { properties } = this;
    const subjectEnd = out.length;
    out.reserve(this.rowRoom);
    out.length = this.typeStatement.put(out.view, subjectEnd);
    this.triples = 1;
    for (
      let next = this.copyCells(0, batch, row, out);
      next < properties.length;
      next = this.copyCells(next + 1, batch, row, out)
    ) {
      const written = this.writeAny(properties[next]!, batch, row, out, subjectStart, subjectEnd);
      if (typeof written !== 'number') return written;
      this.triples += written;
      out.reserve(this.rowRoom);
    }
    out.length = END.put(out.view, out.length);
    const { triples } = this;
    if (this.children.length === 0) return triples;
    const nested = this.writeChildren(batch, row, out, out.text(subjectStart, subjectEnd));
    return typeof nested === 'number' ? triples + nested : nested;
  }

  /** The hot loop. Writes properties from `first` on, and returns the first that it cannot copy. */
  private copyCells(first: number, batch: Batch, row: number, out: ByteBuffer): number {
    const { properties } = this;
    const { cells } = batch;
    const source = batch.data.view;
    const firstCell = Math.imul(row, batch.width);
    const { view } = out;
    let at = out.length;
    let copied = 0;
    let index = first;
    for (; index < properties.length; index++) {
      const property = properties[index]!;
      const cell = (firstCell + property.column) << 1;
      const size = cells[cell | 1]!;
      if (size === Size.Null) continue;
      if (size < 0 || size > property.longestCopied) break;
      const start = cells[cell]!;
      at = copyWords(source, start, (start + size) | 0, view, property.lead.put(view, at));
      at = property.tail.put(view, at);
      copied = (copied + 1) | 0;
    }
    out.length = at;
    this.triples += copied;
    return index;
  }

  private addProperty(
    column: number,
    iri: string,
    plan: TermPlan,
    syntax: Syntax,
    elements: Table | undefined,
  ): void {
    const predicate = syntax.predicate(iri, false);
    const term = termWriter(elements ?? this.table, elements ? 0 : column, plan, syntax);
    const wrapping = elements ? undefined : term.wrapping;
    this.properties.push({
      column,
      predicate: new Piece(predicate),
      term,
      longestCopied: wrapping && !this.repeatsSubject ? LONGEST_COPIED : -1,
      lead: new Piece(predicate + (wrapping?.before ?? '')),
      tail: new Piece(wrapping?.after ?? ''),
      elements: elements && new RecordFiller(new Batch(elements)),
    });
  }

  private writeAny(
    property: Property,
    batch: Batch,
    row: number,
    out: ByteBuffer,
    subjectStart: number,
    subjectEnd: number,
  ): number | LakeError {
    const { term } = property;
    if (property.elements === undefined) {
      this.writePredicate(property, out, subjectStart, subjectEnd);
      return term.write(batch, row, out) ?? 1;
    }
    const { field } = property.elements.batch.table.columns[0]!;
    const elements = fillWithElements(
      property.elements,
      batch.text(row, property.column)!,
      (element) => ({
        [field]: element,
      }),
    );
    // A graph holds each triple once, and so should its count.
    const seen = new Set<string | null>();
    for (let element = 0; element < elements.rowCount; element++) {
      if (seen.size === seen.add(elements.text(element, 0)).size) continue;
      this.writePredicate(property, out, subjectStart, subjectEnd);
      const error = term.write(elements, element, out);
      if (error) return error;
    }
    return seen.size;
  }

  private writePredicate(
    { predicate }: Property,
    out: ByteBuffer,
    subjectStart: number,
    subjectEnd: number,
  ): void {
    if (this.repeatsSubject) {
      out.reserve(END.length + subjectEnd - subjectStart);
      out.length = copyWords(
        out.view,
        subjectStart,
        subjectEnd,
        out.view,
        END.put(out.view, out.length),
      );
    }
    predicate.appendTo(out);
  }

  private writeChildren(
    batch: Batch,
    row: number,
    out: ByteBuffer,
    parent: string,
  ): number | LakeError {
    let triples = 0;
    for (const { column, predicate, segment, writer } of this.children) {
      const json = batch.text(row, column);
      if (json === null) continue;
      const filler = writer.spareFillers.pop() ?? new RecordFiller(new Batch(writer.table));
      const nodes = fillWithElements(filler, json, (element) => element);
      for (let node = 0; node < nodes.rowCount; node++) {
        const position = nodes.positions[node]!;
        const child = parent.startsWith('<')
          ? `${parent.slice(0, -1)}${segment}${position}>`
          : `${parent}_${column}_${position}`;
        const [before, after] = this.position;
        out.appendText(
          `${parent}${predicate}${child}${END_OF_STATEMENT}${child}${before}${position}${after}${END_OF_STATEMENT}`,
        );
        const childStart = out.length;
        out.appendText(child);
        const written = writer.write(nodes, node, out, childStart);
        if (typeof written !== 'number') return written;
        triples += 2 + written;
      }
      writer.spareFillers.push(filler);
    }
    return triples;
  }
}
