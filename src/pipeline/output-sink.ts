import { errAsync, okAsync } from 'neverthrow';
import { LakeError } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import { NO_KEY } from '../dedupe/rules.js';
import type { Batch } from '../model/batch.js';
import type { EncodedRecords } from '../model/encoded-records.js';
import type { ScalarType } from '../model/values/value-type.js';
import { takesIris } from '../rdf/plan.js';
import { RowEncoder, type RowNames } from '../rdf/row-encoder.js';
import type { ConversionPlan } from './conversion.js';
import { greatestIn, greatestOf } from './cursor.js';
import { checkOrderedAsText } from './inferred-keys.js';
import type { Quarantine } from './quarantine.js';
import type { Sink } from './reading.js';

/** Where the rows that are accepted go. */
export interface Output extends Pick<Sink, 'wanted'> {
  readonly labelPrefix?: string;
  readonly names?: RowNames;
  /** May shorten or look at each batch before it is checked. */
  readonly inspect?: (batch: Batch) => void;
  readonly write?: (records: EncodedRecords) => Outcome<void>;
  readonly keep?: (batch: Batch) => Outcome<void>;
}

/** The end of a reading. It sets aside the rows that have no key or no RDF, and passes on the rest. */
export class OutputSink implements Sink {
  rows = 0;
  cursors: string[] = [];
  private readonly encoder: RowEncoder | undefined;
  /** The sort keys, and the cursor, that were inferred to be text. */
  private readonly doubtful: readonly number[];
  private readonly refused = new Set<number>();

  constructor(
    private readonly plan: ConversionPlan,
    isInferred: boolean,
    private readonly quarantine: Quarantine,
    private readonly output: Output,
  ) {
    const { graph, shape, keys, table } = plan.output;
    const ordered = [...keys.sort.map(({ column }) => column), plan.cursorColumn ?? -1];
    this.doubtful = ordered.filter(
      (column) => isInferred && table.columns[column]?.type.kind === 'string',
    );
    // RDF that is written later is tried now, while a bad row still has its place in a file.
    const mayRefuse = graph && (takesIris(graph) || (graph.subject && !shape.keys));
    if (graph && (output.write || mayRefuse))
      this.encoder = new RowEncoder(graph, output.labelPrefix ?? 'b', output.names);
  }

  get wanted(): number | undefined {
    return this.output.wanted;
  }

  take(batch: Batch): Outcome<void> {
    const { inspect, write } = this.output;
    this.refused.clear();
    inspect?.(batch);
    const error =
      this.doubtful.map((column) => checkOrderedAsText(batch, column)).find(Boolean) ??
      (this.plan.output.shape.keys && this.checkKeys(batch));
    if (error) return errAsync(error);
    const encoded = this.encoder?.encode(batch, (problem, row) => this.refuse(batch, row, problem));
    return (encoded?.asyncAndThen((records) => write?.(records) ?? okAsync()) ?? okAsync()).andThen(
      () => this.accept(batch),
    );
  }

  private refuse(batch: Batch, row: number, problem: LakeError): LakeError | undefined {
    if (this.refused.has(row)) return undefined;
    this.refused.add(row);
    return this.quarantine.reject(problem, () => batch.origin.original(row));
  }

  private checkKeys(batch: Batch): LakeError | undefined {
    const { keys, table } = this.plan.output;
    if (keys.unique.some((column) => !table.columns[column]!.nullable)) return undefined;
    for (let row = 0; row < batch.rowCount; row++) {
      if (keys.hasKey(batch, row)) continue;
      const column = keys.unique.map((index) => table.columns[index]!.name).join(', ');
      const location = { column, ...batch.origin.locate(row) };
      const error = this.refuse(batch, row, new LakeError('bad-row', NO_KEY, { location }));
      if (error) return error;
    }
    return undefined;
  }

  private accept(batch: Batch): Outcome<void> {
    const { cursorColumn, output } = this.plan;
    if (this.refused.size > 0) batch.dropRows(this.refused);
    this.rows += batch.rowCount;
    if (cursorColumn !== undefined) {
      const type = output.table.columns[cursorColumn]!.type as ScalarType;
      const greatest = greatestOf(type, [...this.cursors, ...greatestIn(batch, cursorColumn)]);
      this.cursors = greatest === undefined ? [] : [greatest];
    }
    return this.output.keep?.(batch) ?? okAsync();
  }
}
