import { err, ok, type Result } from 'neverthrow';
import { ByteBuffer, grown } from '../base/byte-buffer.js';
import { toBytes } from '../base/bytes.js';
import { type ErrorLocation, LakeError } from '../base/errors.js';
import { Piece } from '../base/piece.js';
import type { Batch } from '../model/batch.js';
import type { EncodedRecords } from '../model/encoded-records.js';
import { appendInteger } from './child-links.js';
import { iriSafe } from './iri.js';
import { NodeWriter } from './node-writer.js';
import type { GraphPlan } from './plan.js';
import { Syntax } from './syntax.js';
import { TemplateWriter } from './template-writer.js';
import { SCHEMA_ORG } from './vocabulary.js';

const ANONYMOUS = new Piece('[]');
const END_OF_IRI = new Piece('>');

/** Names rows that would be blank nodes by their slice and their number in it. */
export interface RowNames {
  readonly slice: string;
  readonly first: number;
}

type Reject = (error: LakeError, row: number) => LakeError | undefined;

/** Encodes batches as RDF, one record for each row. */
export class RowEncoder {
  private readonly header: Uint8Array;
  private readonly node: NodeWriter;
  private readonly subject: TemplateWriter | undefined;
  /** Whether a blank node is mentioned more than once, and so needs a label. */
  private readonly needsLabels: boolean;
  private readonly out = new ByteBuffer();
  private ends = new Int32Array(0);
  private triples = new Int32Array(0);
  private readonly slice: Piece | undefined;
  private labels: number;
  private nextRow = 0;
  private count = 0;
  private total = 0;
  private leftOut: number[] = [];

  /** Blank nodes are labelled from `labelPrefix`, which must be letters and digits. */
  constructor(
    private readonly plan: GraphPlan,
    private readonly labelPrefix: string,
    names?: RowNames,
  ) {
    this.slice =
      names && new Piece(`<${plan.base}${iriSafe(plan.root.entity)}/${iriSafe(names.slice)}/`);
    this.labels = names?.first ?? 0;
    const syntax = new Syntax(plan.format, plan.prefixes);
    for (const { namespace } of plan.nodes) syntax.offer(namespace, '');
    syntax.offer(plan.base, 'b');
    syntax.offer(SCHEMA_ORG, 'sdo');
    this.node = new NodeWriter(plan.root, syntax);
    this.subject =
      plan.subject &&
      new TemplateWriter(plan.subject, plan.root.table, this.node.hasChildren ? undefined : syntax);
    this.needsLabels = this.node.hasChildren || !syntax.isTurtle;
    this.header = toBytes(syntax.header());
  }

  get heldBytes(): number {
    return this.out.length;
  }

  /**
   * The result is valid until the next call. A row that cannot be written is offered to `reject`,
   * and left out if that returns no error.
   */
  encode(batch: Batch, reject?: Reject): Result<EncodedRecords, LakeError> {
    this.clear();
    const error = this.add(batch, reject);
    return error ? err(error) : ok(this.records(batch));
  }

  clear(): void {
    this.out.length = this.nextRow = this.count = this.total = 0;
    this.leftOut = [];
  }

  /** Encodes the rows that the batch has gained since the last call, best while they are still in the cache. */
  add(batch: Batch, reject: Reject = (error) => error): LakeError | undefined {
    const { out, node } = this;
    const { rowCount } = batch;
    if (this.ends.length < rowCount) {
      this.ends = grown(this.ends, rowCount);
      this.triples = grown(this.triples, rowCount);
    }
    const { ends, triples } = this;
    while (this.nextRow < rowCount) {
      const row = this.nextRow++;
      const start = out.length;
      const written = this.writeSubject(batch, row)
        ? node.write(batch, row, out, start)
        : this.nullKey();
      if (typeof written === 'number') {
        ends[this.count] = out.length;
        triples[this.count++] = this.total += written;
        continue;
      }
      const error = reject(written.at(batch.origin.locate(row)), row);
      if (error) return error;
      out.length = start;
      this.leftOut.push(row);
    }
    return undefined;
  }

  /** All that was added since `clear`. */
  records({ origin }: Batch): EncodedRecords {
    const { header, count, ends, triples, leftOut } = this;
    const locate = (record: number): ErrorLocation =>
      origin.locate(leftOut.reduce((row, gap) => (gap <= row ? row + 1 : row), record));
    const bytes = this.out.filled();
    return { format: this.plan.format, header, bytes, count, ends, triples, locate };
  }

  private writeSubject(batch: Batch, row: number): boolean {
    if (this.subject !== undefined) return this.subject.write(batch, row * batch.width, this.out);
    if (this.slice !== undefined) {
      this.slice.appendTo(this.out);
      appendInteger(this.out, this.labels++);
      END_OF_IRI.appendTo(this.out);
    } else if (this.needsLabels) this.out.appendText(`_:${this.labelPrefix}${this.labels++}`);
    else ANONYMOUS.appendTo(this.out);
    return true;
  }

  private nullKey(): LakeError {
    const { root, subject } = this.plan;
    const column = subject!.columns.map((index) => root.table.columns[index]!.name).join(', ');
    return new LakeError('bad-row', 'The row has no value to make its subject from.', {
      location: { column },
    });
  }
}
