import type { ByteBuffer } from '../base/byte-buffer.js';
import { copyWords, SLACK } from '../base/bytes.js';
import type { LakeError } from '../base/errors.js';
import { appendRecord } from '../formats/objects/append-record.js';
import { Batch, Mark } from '../model/batch.js';
import type { Table } from '../model/table.js';
import { parseJson } from '../model/values/parse-json.js';
import { STANDARD_SPELLING } from '../model/values/spelling.js';
import { iriSafe } from './iri.js';
import { Piece } from './piece.js';
import type { NodePlan, TermPlan } from './plan.js';
import { END_OF_STATEMENT, type Syntax } from './syntax.js';
import { termWriter, type TermWriter } from './term-writer.js';
import { POSITION, RDF_TYPE, XSD_INTEGER } from './vocabulary.js';

const END = new Piece(END_OF_STATEMENT);

interface Property {
  readonly column: number;
  readonly predicate: Piece;
  readonly term: TermWriter;
  /** A cell with this mark is copied between `lead` and `tail`. It is -1 if none is. */
  readonly copiedMark: number;
  readonly lead: Piece;
  readonly tail: Piece;
  /** For an array written as one triple per element: where its elements are put. */
  readonly elements: Batch | undefined;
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
  batch: Batch,
  json: string,
  asRecord: (element: unknown) => unknown,
): void {
  batch.clear();
  (parseJson(json) as unknown[]).forEach((element, position) => {
    // The cell was checked when it was read, so its elements fit.
    if (element !== null) appendRecord(batch, asRecord(element), position, STANDARD_SPELLING);
  });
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
  private readonly spareBatches: Batch[] = [];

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
  }

  get hasChildren(): boolean {
    return this.children.length > 0;
  }

  /**
   * The row's subject has just been written, from `subjectStart` on; it is a full IRI or a label
   * if there are children. Returns the number of triples.
   */
  write(batch: Batch, row: number, out: ByteBuffer, subjectStart: number): number | LakeError {
    const { properties, repeatsSubject } = this;
    const { spans, marks } = batch;
    const source = batch.data.view;
    const firstCell = row * batch.width;
    const subjectEnd = out.length;
    let triples = 1;
    this.typeStatement.appendTo(out);
    let { view, length: at } = out;
    let room = out.bytes.length - SLACK;

    for (let index = 0; index < properties.length; index++) {
      const property = properties[index]!;
      const cell = firstCell + property.column;
      const mark = marks[cell];
      if (mark === Mark.Null) continue;
      const start = spans[cell * 2]!;
      const end = spans[cell * 2 + 1]!;
      const { lead, tail } = property;
      const repeated = repeatsSubject ? END.length + subjectEnd - subjectStart : 0;
      if (
        mark === property.copiedMark &&
        at + repeated + lead.length + end - start + tail.length <= room
      ) {
        if (repeatsSubject) at = copyWords(view, subjectStart, subjectEnd, view, END.put(view, at));
        at = tail.put(view, copyWords(source, start, end, view, lead.put(view, at)));
        triples++;
      } else {
        out.length = at;
        const written = this.writeAny(property, batch, row, out, subjectStart, subjectEnd);
        if (typeof written !== 'number') return written;
        triples += written;
        ({ view, length: at } = out);
        room = out.bytes.length - SLACK;
      }
    }
    out.length = at;
    END.appendTo(out);
    if (this.children.length === 0) return triples;
    const nested = this.writeChildren(batch, row, out, out.text(subjectStart, subjectEnd));
    return typeof nested === 'number' ? triples + nested : nested;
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
      copiedMark: wrapping ? Mark.Plain : -1,
      lead: new Piece(predicate + (wrapping?.before ?? '')),
      tail: new Piece(wrapping?.after ?? ''),
      elements: elements && new Batch(elements),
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
    const { elements, term } = property;
    if (elements === undefined) {
      this.writePredicate(property, out, subjectStart, subjectEnd);
      return term.write(batch, row, out) ?? 1;
    }
    const { field } = elements.table.columns[0]!;
    fillWithElements(elements, batch.text(row, property.column)!, (element) => ({
      [field]: element,
    }));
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
      const nodes = writer.spareBatches.pop() ?? new Batch(writer.table);
      fillWithElements(nodes, json, (element) => element);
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
      writer.spareBatches.push(nodes);
    }
    return triples;
  }
}
