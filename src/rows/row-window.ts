import type { LakeError } from '../base/errors.js';
import { inTurn, type Outcome } from '../base/results.js';
import { Kind } from '../dedupe/packed-rows.js';
import { Versions } from '../dedupe/versions.js';
import { SYNC_BYTES } from '../formats/avro/container-header.js';
import {
  endOfRow,
  endOfRows,
  isTombstoneAt,
  orderAt,
  sequenceAt,
  startOfRows,
} from '../formats/stored-rows/envelope.js';
import { storedRowReader } from '../formats/stored-rows/row-reader.js';
import type { RowFile, Segment } from '../store/kept-rows.js';
import type { Storage } from '../store/stored-file.js';
import { tableOfSchema } from '../table/build-table.js';
import type { Pacer } from '../work/pacer.js';
import { slotOf } from './block-index.js';
import { BlockReader } from './block-reader.js';
import type { RowPlan } from './row-plan.js';
import type { Sources, Span } from './sources.js';
import { SpillReader } from './spill-reader.js';

/** Moves over a span of orders, and holds every version of the rows in one part of it at a time. */
export class RowWindow {
  readonly versions: Versions;
  /** By origin: the probed segments, and then the others. */
  readonly segments: readonly Segment[];
  private readonly probedCount: number;
  private readonly spills: SpillReader;
  private readonly blocks: BlockReader;

  /** Set if a stored row that was read does not fit the table. */
  problem: LakeError | undefined = undefined;
  private from = 0;
  private to: number;

  constructor(
    storage: Storage,
    { shape, table, keys }: RowPlan,
    { probed = [], segments = [], spills = [] }: Sources,
    private readonly span: Span,
  ) {
    this.segments = [...probed, ...segments];
    this.probedCount = probed.length;
    this.spills = new SpillReader(storage.files, spills, span);
    this.blocks = new BlockReader(storage);
    this.to = span.from;
    this.versions = new Versions(table, keys, (data) =>
      this.segments.map(({ schema }) =>
        storedRowReader(
          schema === shape.schema ? table : tableOfSchema(schema)._unsafeUnwrap(),
          data,
          {
            table,
            spelling: shape.spelling,
            isKey: (column) => keys.has(column),
            refuse: (error) => (this.problem ??= error),
          },
        ),
      ),
    );
  }

  get isAtEnd(): boolean {
    return this.to >= this.span.to;
  }

  /** How much of the span has been loaded, from 0 to 1. */
  get share(): number {
    return (this.to - this.span.from) / (this.span.to - this.span.from);
  }

  /** The number of the run that wrote a stored version. */
  sequenceOf(version: number): number {
    return sequenceAt(this.versions.data.bytes, this.versions.start(version));
  }

  /** Loads the next part. The pacer has a turn after each segment, and after the spills. */
  next(pacer: Pacer): Outcome<void> {
    const { versions, span } = this;
    const origins = this.segments.map((_, origin) => origin);
    const add = (origin: number, wanted?: Int32Array): Outcome<void> =>
      this.addSegment(origin, wanted).andThen(() => pacer.advance());
    this.from = this.to;
    this.to = Math.min(this.from + span.step, span.to);
    versions.clear();
    return inTurn(origins.splice(this.probedCount), add)
      .andThen(() => this.addSpills())
      .andThen(() => pacer.advance())
      .andThen(() => {
        const earliest = versions.count;
        const wanted = origins.length > 0 ? versions.sortedHashes() : undefined;
        return inTurn(origins, (origin) => add(origin, wanted)).map(() => versions.sort(earliest));
      });
  }

  private addSpills(): Outcome<void> {
    const { versions } = this;
    const start = versions.data.length;
    return this.spills
      .read(this.from, this.to, versions.data)
      .map(() => versions.addPacked(start, this.from | 0, (this.to - 1) | 0));
  }

  private addSegment(origin: number, wanted?: Int32Array): Outcome<void> {
    const { data } = this.versions;
    const files = this.segments[origin]!.files.filter(
      ({ from, to }) => from < this.to && to > this.from,
    );
    return inTurn(files, (file) => {
      const start = data.length;
      return this.blocks
        .read(file, this.slotsOf(file, wanted), data)
        .map(() => this.addBlocks(start, origin, wanted));
    });
  }

  private slotsOf(file: RowFile, wanted: Int32Array | undefined): number[] {
    const slots: number[] = [];
    if (wanted === undefined) {
      const last = slotOf(file, Math.min(this.to, file.to) - 1);
      for (let slot = slotOf(file, Math.max(this.from, file.from)); slot <= last; slot++)
        slots.push(slot);
      return slots;
    }
    let last = -1;
    for (const hash of wanted) {
      if (hash < file.from || hash >= file.to || slotOf(file, hash) === last) continue;
      slots.push((last = slotOf(file, hash)));
    }
    return slots;
  }

  /** Adds the rows of the blocks from `start` on that lie in the window, and are wanted. */
  private addBlocks(start: number, origin: number, wanted: Int32Array | undefined): void {
    const { versions, from, to } = this;
    const { bytes, view, length } = versions.data;
    let next = 0;
    for (let at = start; at < length; at += SYNC_BYTES) {
      const end = endOfRows(bytes, at);
      for (at = startOfRows(bytes, at); at < end; at = endOfRow(view, at)) {
        const order = orderAt(view, at);
        if (wanted !== undefined) {
          while (next < wanted.length && wanted[next]! < order) next++;
          if (next === wanted.length || wanted[next] !== order) continue;
        }
        if (order >= from && order < to)
          versions.add(order, at, origin, isTombstoneAt(bytes, at) ? Kind.Delete : Kind.Put);
      }
    }
  }
}
