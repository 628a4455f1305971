import { err, okAsync, type Result } from 'neverthrow';
import { fail, type LakeError } from '../base/errors.js';
import { atOnce, contained, type Outcome } from '../base/results.js';
import { sumOf } from '../base/sum-of.js';
import type { Batch } from '../model/batch.js';
import {
  type Partition,
  partitionFolder,
  type Partitioning,
  partitionOf,
} from '../partition/row-partitions.js';
import type { RowFile, RowShape } from '../store/kept-rows.js';
import type { Host } from '../work/host.js';
import { Pacer } from '../work/pacer.js';
import type { Scan } from './current-rows.js';
import { scan, type StoredKey } from './read-rows.js';
import { planRows, type RowPlan } from './row-plan.js';
import { type RowTarget, SegmentWriter } from './segment-writer.js';

/** Copies stored rows into the folders of their partitions. It is plain JSON. */
export interface PartitionTask {
  readonly shape: RowShape;
  readonly partitioning: Partitioning;
  /** Where one has `probed` segments, it copies only what the others change in them. */
  readonly scans: readonly Scan[];
  /** Each partition's folder goes before the last name of the stem. */
  readonly rows: RowTarget;
  /** Rows are held up to this size, so that files are large and few are open at once. */
  readonly mostHeldBytes: number;
  /** About how much it reads, for progress. */
  readonly bytes: number;
}

export interface PartitionFiles {
  readonly partition: Partition;
  readonly files: readonly RowFile[];
  /** The records that came, less those that left. */
  readonly gained: number;
}

export const MOST_PARTITIONS = 10_000;
export function tooManyPartitions({ field }: Partitioning): Result<never, LakeError> {
  const reason = `It has more than ${MOST_PARTITIONS} partitions. Partition by a field with fewer values, or by a longer time.`;
  return fail('limit-exceeded', reason, { location: { column: field } });
}

export function inPartition(
  stem: string,
  field: string,
  partition: Partition,
): Result<string, LakeError> {
  return partitionFolder(field, partition).map((folder) =>
    stem.replace(/[^/]*$/, (name) => `${folder}/${name}`),
  );
}

class Sorter {
  readonly written: PartitionFiles[] = [];
  problem: LakeError | undefined = undefined;
  rows = 0;
  private readonly held = new Map<Partition, { writer: SegmentWriter; gained: number }>();
  private readonly column: number;

  constructor(
    private readonly task: PartitionTask,
    private readonly plan: RowPlan,
    private readonly host: Host,
  ) {
    this.column = plan.table.columns.findIndex(({ field }) => field === task.partitioning.field);
  }

  get isFull(): boolean {
    return (
      sumOf([...this.held.values()], ({ writer }) => writer.heldBytes) >= this.task.mostHeldBytes
    );
  }

  /** A record that moves leaves a tombstone in the partition that it was in. */
  take(key: StoredKey, probed: number): void {
    const was = probed > 0 ? key.liveIn(0, probed) : undefined;
    const is = key.liveIn();
    if (is === was) return;
    const to = is === undefined ? undefined : this.add(key, is, key.rowOf(is), false);
    if (was === undefined) return;
    const row = key.rowOf(was);
    if (this.partitionOf(row) !== to) this.add(key, was, row, true);
    else if (this.held.has(to)) this.held.get(to)!.gained--;
  }

  flush(): Outcome<unknown> {
    const held = [...this.held];
    this.held.clear();
    return atOnce(held, ([partition, { writer, gained }]) =>
      writer.finish().map((files) => ({ partition, files, gained })),
    ).map((written) => written.forEach((one) => this.written.push(one)));
  }

  private partitionOf(row: Batch): Partition {
    return partitionOf(row.text(0, this.column), this.task.partitioning);
  }

  private add(key: StoredKey, version: number, row: Batch, hasLeft: boolean): Partition {
    const partition = this.partitionOf(row);
    const into = this.held.get(partition) ?? this.open(partition);
    if (into === undefined) return partition;
    const { window } = key;
    const order = this.plan.shape.keys ? window.versions.hash(version) : into.gained;
    into.writer.add(row, 0, order, hasLeft, window.sequenceOf(version));
    into.gained += hasLeft ? -1 : 1;
    this.rows++;
    return partition;
  }

  private open(partition: Partition): { writer: SegmentWriter; gained: number } | undefined {
    const { rows, partitioning } = this.task;
    // Names differ by more than their folders, which a file system may take for one if only their case differs.
    const name = `${rows.stem}-${this.written.length + this.held.size}`;
    const stem =
      this.held.size < MOST_PARTITIONS
        ? inPartition(name, partitioning.field, partition)
        : tooManyPartitions(partitioning);
    if (stem.isErr()) return void (this.problem ??= stem.error);
    const writer = new SegmentWriter(this.host, this.plan, { ...rows, stem: stem.value });
    return this.held.set(partition, { writer, gained: 0 }).get(partition);
  }
}

/** What it leaves if it fails goes with the run's folder. */
export function runPartitioning(task: PartitionTask, host: Host): Outcome<PartitionFiles[]> {
  return planRows(task.shape).asyncAndThen((plan) =>
    contained(async () => {
      const sorter = new Sorter(task, plan, host);
      const pacer = new Pacer(host);
      for (const [index, share] of task.scans.entries()) {
        const probed = share.sources.probed?.length ?? 0;
        const take = (key: StoredKey): number => (sorter.take(key, probed), key.window.share);
        for await (const batch of scan({ ...host, onProgress: undefined }, plan, share, take)) {
          pacer.rows = sorter.rows;
          const outcome = await (sorter.problem ? err(sorter.problem) : batch)
            .asyncAndThen(([read]) =>
              pacer.advance(Math.round((task.bytes * (index + read!)) / task.scans.length)),
            )
            .andThen(() => (sorter.isFull ? sorter.flush() : okAsync()));
          if (outcome.isErr()) return err(outcome.error);
        }
      }
      pacer.bytes = task.bytes;
      return sorter.flush().map(() => (pacer.report(), sorter.written));
    }),
  );
}
