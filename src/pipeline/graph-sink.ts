import { okAsync, ResultAsync } from 'neverthrow';
import type { Outcome } from '../base/results.js';
import type { Batch } from '../model/batch.js';
import type { Clock } from '../ports/clock.js';
import type { TaskProgress } from '../ports/executor.js';
import type { GraphPlan } from '../rdf/plan.js';
import { RowEncoder } from '../rdf/row-encoder.js';
import { type PartFile, type PartTarget, PartWriter } from '../store/part-writer.js';
import type { Storage } from '../store/stored-file.js';
import type { Interrupt } from './interrupt.js';
import type { Sink } from './sink.js';

/** What a task runs on, wherever it runs. */
export interface TaskHost extends Storage {
  readonly clock: Clock;
  readonly interrupt?: Interrupt;
  onProgress(progress: TaskProgress): void;
}

const MILLIS_BETWEEN_REPORTS = 100;
const MILLIS_BETWEEN_PAUSES = 10;

function hasValue(batch: Batch, column: number): boolean {
  for (let cell = column; cell < batch.rowCount * batch.width; cell += batch.width) {
    if (!batch.isNull(cell) && batch.size(cell) !== 0) return true;
  }
  return false;
}

/** Writes batches as RDF parts, and keeps the host informed and responsive meanwhile. */
export class GraphSink implements Sink {
  readonly isFull = false;
  rows = 0;
  private bytes = 0;
  private readonly encoder: RowEncoder;
  private readonly parts: PartWriter;
  private emptyColumns: number[];
  private reportedAt = -Infinity;
  private pausedAt: number;

  constructor(
    private readonly plan: GraphPlan,
    target: PartTarget,
    private readonly host: TaskHost,
  ) {
    // Labels differ between runs and tasks, so that parts can be joined into one document.
    this.encoder = new RowEncoder(plan, `b${target.directory.slice(-8)}t${target.index}n`);
    this.parts = new PartWriter(host, target);
    this.emptyColumns = plan.root.table.columns.map((_, column) => column);
    this.pausedAt = host.clock.now();
  }

  get filledFields(): string[] {
    const empty = new Set(this.emptyColumns);
    return this.plan.root.table.columns
      .filter((_, column) => !empty.has(column))
      .map(({ field }) => field);
  }

  take(batch: Batch): Outcome<void> {
    this.rows += batch.rowCount;
    this.emptyColumns = this.emptyColumns.filter((column) => !hasValue(batch, column));
    return this.encoder.encode(batch).asyncAndThen((records) => this.parts.write(records));
  }

  advance(bytes: number): Outcome<void> {
    const { clock, interrupt } = this.host;
    const now = clock.now();
    this.bytes = bytes;
    if (now - this.reportedAt >= MILLIS_BETWEEN_REPORTS) {
      this.reportedAt = now;
      this.report();
    }
    const isDue = now - this.pausedAt >= MILLIS_BETWEEN_PAUSES;
    if (isDue) this.pausedAt = now;
    return (isDue ? ResultAsync.fromSafePromise(clock.pause()) : okAsync()).andThen(
      () => interrupt?.check() ?? okAsync(),
    );
  }

  finish(): Outcome<PartFile[]> {
    return this.parts.finish().andTee(() => this.report());
  }

  abort(): Promise<void> {
    return this.parts.abort();
  }

  private report(): void {
    this.host.onProgress({ bytes: this.bytes, rows: this.rows });
  }
}
