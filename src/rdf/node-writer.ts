import type { ByteBuffer } from '../base/byte-buffer.js';
import { copyWords, toBytes } from '../base/bytes.js';
import type { LakeError } from '../base/errors.js';
import { Piece } from '../base/piece.js';
import { ElementReader } from '../formats/json/element-reader.js';
import { type Batch, Size } from '../model/batch.js';
import type { Table } from '../model/table.js';
import { appendInteger, ChildLinks, repeatTerm } from './child-links.js';
import type { NodePlan } from './plan.js';
import { END, type Syntax } from './syntax.js';
import { termWriter, type TermWriter, type Wrapping } from './term-writer.js';
import { POSITION, RDF_TYPE, XSD_INTEGER } from './vocabulary.js';

/** Room is made for cells of this length once for a row, and not for each cell. */
const LONGEST_COPIED = 256;

interface Property {
  readonly column: number;
  readonly predicate: Piece;
  readonly term: TermWriter;
  /** A plain cell of up to this length is copied between `lead` and a tail. -1 if none is. */
  readonly longestCopied: number;
  readonly lead: Piece;
  readonly tailLength: number;
  /** The tail, and after it the next property's lead, which is most often wanted and costs little more. */
  readonly onward: Piece;
  /** For an array written as one triple per element: where its elements are put. */
  readonly elements: ElementReader | undefined;
}

interface Children {
  readonly column: number;
  readonly links: ChildLinks;
  readonly writer: NodeWriter;
}

interface Written {
  readonly column: number;
  readonly predicate: string;
  readonly term: TermWriter;
  readonly elements?: Table;
}

function propertiesOf(all: readonly Written[], { isTurtle }: Syntax): Property[] {
  const wrappingOf = ({ term, elements }: Written): Wrapping | undefined =>
    elements ? undefined : term.wrapping;
  const leads = all.map((one) => one.predicate + (wrappingOf(one)?.before ?? ''));
  return all.map((one, index) => {
    const { column, predicate, term, elements } = one;
    const tail = wrappingOf(one)?.after ?? '';
    return {
      column,
      predicate: new Piece(predicate),
      term,
      longestCopied: wrappingOf(one) && isTurtle ? LONGEST_COPIED : -1,
      lead: new Piece(leads[index]!),
      tailLength: toBytes(tail).length,
      onward: new Piece(tail + (leads[index + 1] ?? '')),
      elements: elements && new ElementReader(elements, false),
    };
  });
}

/** Writes the statements about one row, and about the nodes nested in it. */
export class NodeWriter {
  private readonly table: Table;
  private readonly typeStatement: Piece;
  private readonly properties: readonly Property[];
  private readonly children: Children[] = [];
  private readonly repeatsSubject: boolean;
  /** Goes around a child's position. Only a plan with children declares what it needs. */
  private position: readonly [before: Piece, after: Piece] | undefined;
  /** A recursive record needs a batch for each level that is being written. */
  private readonly spareReaders: ElementReader[] = [];
  /** The most that the copied cells of a row can take. */
  private readonly rowRoom: number;
  /** In the row being written. */
  private triples = 0;

  constructor(plan: NodePlan, syntax: Syntax, writers = new Map<NodePlan, NodeWriter>()) {
    writers.set(plan, this);
    this.table = plan.table;
    this.repeatsSubject = !syntax.isTurtle;
    this.typeStatement = new Piece(syntax.predicate(RDF_TYPE, true) + syntax.iri(plan.classIri));

    const written: Written[] = [];
    for (const { column, predicate, object } of plan.properties) {
      if (object.kind === 'children') {
        const writer = writers.get(object.node) ?? new NodeWriter(object.node, syntax, writers);
        const [before, after] = syntax.isTurtle
          ? ['', '']
          : ['"', `"${syntax.annotation(XSD_INTEGER)}`];
        writer.position = [new Piece(syntax.predicate(POSITION, false) + before), new Piece(after)];
        this.children.push({
          column,
          links: new ChildLinks(predicate, column, plan.table.columns[column]!.name, syntax),
          writer,
        });
      } else {
        const elements = object.kind === 'elements' ? object.table : undefined;
        const term =
          object.kind === 'elements'
            ? termWriter(object.table, 0, object.term, syntax)
            : termWriter(plan.table, column, object, syntax);
        written.push({ column, predicate: syntax.predicate(predicate, false), term, elements });
      }
    }
    this.properties = propertiesOf(written, syntax);
    this.rowRoom = this.properties.reduce(
      (room, { lead, tailLength }) => room + lead.length + LONGEST_COPIED + tailLength,
      this.typeStatement.length + END.length,
    );
  }

  get hasChildren(): boolean {
    return this.children.length > 0;
  }

  /**
   * The row's subject has just been written, from `subjectStart` on; it is a full IRI or a label
   * if there are children. A child has a `position`. Returns the number of triples.
   */
  write(
    batch: Batch,
    row: number,
    out: ByteBuffer,
    subjectStart: number,
    position = -1,
  ): number | LakeError {
    const { properties } = this;
    const subjectEnd = out.length;
    out.reserve(this.rowRoom);
    out.length = this.typeStatement.put(out.view, subjectEnd);
    this.triples = 1;
    if (position >= 0) this.writePosition(position, out, subjectStart, subjectEnd);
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
    const nested = this.writeChildren(batch, row, out, subjectStart, subjectEnd);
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
    let led = -1;
    let index = first;
    for (; index < properties.length; index++) {
      const property = properties[index]!;
      const cell = (firstCell + property.column) << 1;
      const size = cells[cell | 1]!;
      if (size === Size.Null) continue;
      if (size < 0 || size > property.longestCopied) break;
      const start = cells[cell]!;
      at = index === led ? (at + property.lead.length) | 0 : property.lead.put(view, at);
      at = copyWords(source, start, (start + size) | 0, view, at);
      property.onward.put(view, at);
      at = (at + property.tailLength) | 0;
      led = (index + 1) | 0;
      copied = (copied + 1) | 0;
    }
    out.length = at;
    this.triples += copied;
    return index;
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
      this.writePredicate(property.predicate, out, subjectStart, subjectEnd);
      return term.write(batch, row, out) ?? 1;
    }
    const elements = property.elements.split(batch, row * batch.width + property.column);
    // A graph holds each triple once, and so should its count.
    const seen = new Set<string | null>();
    for (let element = 0; element < elements.rowCount; element++) {
      if (seen.size === seen.add(elements.text(element, 0)).size) continue;
      this.writePredicate(property.predicate, out, subjectStart, subjectEnd);
      const error = term.write(elements, element, out);
      if (error) return error;
    }
    return seen.size;
  }

  private writePredicate(
    predicate: Piece,
    out: ByteBuffer,
    subjectStart: number,
    subjectEnd: number,
  ): void {
    if (this.repeatsSubject) {
      END.appendTo(out);
      repeatTerm(out, subjectStart, subjectEnd);
    }
    predicate.appendTo(out);
  }

  private writePosition(
    position: number,
    out: ByteBuffer,
    subjectStart: number,
    subjectEnd: number,
  ): void {
    this.writePredicate(this.position![0], out, subjectStart, subjectEnd);
    appendInteger(out, position);
    this.position![1].appendTo(out);
    out.reserve(this.rowRoom);
    this.triples++;
  }

  private writeChildren(
    batch: Batch,
    row: number,
    out: ByteBuffer,
    parentStart: number,
    parentEnd: number,
  ): number | LakeError {
    let triples = 0;
    for (const { column, links, writer } of this.children) {
      const cell = row * batch.width + column;
      if (batch.isNull(cell)) continue;
      const reader = writer.spareReaders.pop() ?? new ElementReader(writer.table, true);
      const nodes = reader.split(batch, cell);
      links.writeLinks(out, parentStart, parentEnd, nodes.positions, nodes.rowCount);
      for (let node = 0; node < nodes.rowCount; node++) {
        const position = nodes.positions[node]! | 0;
        const childStart = out.length;
        links.writeChild(out, parentStart, parentEnd, position);
        const written = writer.write(nodes, node, out, childStart, position);
        if (typeof written !== 'number') return written;
        triples += 1 + written;
      }
      writer.spareReaders.push(reader);
    }
    return triples;
  }
}
