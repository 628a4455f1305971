import { ok, okAsync } from 'neverthrow';
import { inTurn, type Outcome } from '../base/results.js';
import { sumOf } from '../base/sum-of.js';
import type { Partition, Partitioning } from '../partition/row-partitions.js';
import { compact, firstToMerge } from '../rows/compact.js';
import { type Scan, scansOf } from '../rows/current-rows.js';
import {
  inPartition,
  MOST_PARTITIONS,
  type PartitionFiles,
  runPartitioning,
  tooManyPartitions,
} from '../rows/partition-task.js';
import { partitionsIn, segmentsOf } from '../rows/partitions.js';
import { executorFor, shareByHash } from '../rows/run-merges.js';
import type { Sources } from '../rows/sources.js';
import { bytesOf, type KeptPartition, type KeptRows, type Segment } from '../store/kept-rows.js';
import type { Ledger } from '../store/ledger.js';
import { runAll } from '../work/run-all.js';
import { mergeTarget, type Settled, type Settling } from './settle.js';

// Partitions are a second copy of the rows. The first stays in order of hash, so that finding a key does not cost a read in each.

/** The rows that tasks hold between them, since threads share one process. */
const HELD_BYTES = 64 * 1024 * 1024;
/** With less for each, files would be too small. */
const MOST_SHARERS = 8;

/** What one task copies. Rows of different slices never share a file. */
interface PartitionShare {
  readonly scans: readonly Scan[];
  readonly bytes: number;
  readonly slice?: string;
}

class PartitionKeeper {
  private readonly partitions: Map<Partition, KeptPartition>;
  private readonly touched = new Set<Partition>();
  private tasks = 0;

  constructor(
    private readonly settling: Settling,
    private readonly ledger: Ledger,
    private readonly partitioning: Partitioning,
  ) {
    this.partitions = partitionsIn(ledger);
  }

  copyAll({ shape, segments }: KeptRows): Outcome<void> {
    const ofSlices = this.ledger.slices.flatMap(([, { name, segment }]) =>
      this.byFile(segment, name),
    );
    return this.add(shape.keys ? this.byHash({ segments }) : ofSlices);
  }

  copyChange({ shape, written, replaced, slice }: KeptRows): Outcome<void> {
    const probed = this.settling.course.stored?.segments;
    if (replaced) this.drop(slice!);
    if (written === undefined) return okAsync();
    return this.add(
      shape.keys ? this.byHash({ probed, segments: [written] }) : this.byFile(written, slice),
    );
  }

  /** Compacts the partitions that have changed, or all, and enters them in the ledger. */
  save(compactsAll: boolean): Outcome<void> {
    const { partitions, ledger, touched } = this;
    return inTurn([...(compactsAll ? partitions.keys() : touched)], (partition) => {
      const kept = partitions.get(partition)!;
      const name = JSON.stringify(partition);
      if (kept.rows === 0) return okAsync(ledger.set('partition', name, null));
      return this.compacted(partition, kept, compactsAll).map((segments) => {
        if (touched.has(partition) || segments.length < kept.segments.length)
          ledger.set('partition', name, { ...kept, segments });
      });
    }).andThen(() =>
      ledger.namesIn('partition').length > MOST_PARTITIONS
        ? tooManyPartitions(this.partitioning)
        : ok(),
    );
  }

  private byHash(sources: Sources): PartitionShare[] {
    return shareByHash(this.settling.call, sources, { graph: 'whole' }).map(
      ({ span, bytes, ...share }) => ({
        scans: [{ sources: share.sources, span }],
        bytes,
      }),
    );
  }

  private byFile(segment: Segment, slice?: string): PartitionShare[] {
    const { call, plan } = this.settling;
    return scansOf(call.ports, plan.shape, [segment]).map((one, index) => ({
      scans: [one],
      bytes: segment.files[index]!.rows.bytes,
      slice,
    }));
  }

  private run(shares: readonly PartitionShare[]): Outcome<PartitionFiles[][]> {
    const { partitioning, settling } = this;
    const bytes = sumOf(shares, (share) => share.bytes);
    const executor = executorFor(settling.call, bytes);
    const mostHeldBytes = HELD_BYTES / Math.min(Math.max(2, executor?.workers ?? 1), MOST_SHARERS);
    const tasks = shares.map(({ scans, bytes }) => {
      const { shape, rows } = mergeTarget(
        settling,
        `part-${String(this.tasks++).padStart(5, '0')}`,
      );
      return { shape, partitioning, scans, rows, bytes, mostHeldBytes };
    });
    return runAll(settling.call, {
      tasks,
      executor,
      phase: 'partitioning',
      bytes,
      runHere: runPartitioning,
    });
  }

  private add(shares: readonly PartitionShare[]): Outcome<void> {
    const { partitions, touched } = this;
    const grown = new Set<Partition>();
    return this.run(shares).map((all) =>
      all.forEach((written, index) => {
        const { slice } = shares[index]!;
        for (const { partition, files, gained } of written) {
          const { rows, segments } = partitions.get(partition) ?? { rows: 0, segments: [] };
          const last = segments.at(-1);
          const own = grown.has(partition) && last!.slice === slice ? last : undefined;
          const segment = { slice, files: [...(own?.files ?? []), ...files] };
          partitions.set(partition, {
            rows: rows + gained,
            segments: [...(own ? segments.slice(0, -1) : segments), segment],
          });
          grown.add(partition);
          touched.add(partition);
        }
      }),
    );
  }

  private drop(slice: string): void {
    for (const [partition, kept] of this.partitions) {
      const segments = kept.segments.filter((segment) => segment.slice !== slice);
      if (segments.length === kept.segments.length) continue;
      const rows = sumOf(
        segments.flatMap(({ files }) => files),
        ({ count }) => count,
      );
      this.partitions.set(partition, { rows, segments });
      this.touched.add(partition);
    }
  }

  private compacted(
    partition: Partition,
    kept: KeptPartition,
    mergesAll: boolean,
  ): Outcome<KeptPartition['segments']> {
    const { settling, partitioning } = this;
    const { call, plan } = settling;
    const segments = segmentsOf(plan.shape, kept);
    const first = firstToMerge(segments, mergesAll);
    if (first === undefined || kept.segments.some(({ slice }) => slice !== undefined))
      return okAsync(kept.segments);
    if (plan.shape.keys) {
      const target = mergeTarget(settling, `compacted-${this.tasks++}`);
      return inPartition(target.rows.stem, partitioning.field, partition)
        .asyncAndThen((stem) =>
          compact(call, { ...target, rows: { ...target.rows, stem } }, segments, mergesAll),
        )
        .map((merged) => merged.map(({ files }) => ({ files })));
    }
    const merged = segments.slice(first);
    const share = { scans: scansOf(call.ports, plan.shape, merged), bytes: sumOf(merged, bytesOf) };
    return this.run([share]).map(([written]) => [
      ...kept.segments.slice(0, first),
      { files: written!.flatMap(({ files }) => files) },
    ]);
  }
}

/** Brings the partitions up to the rows that a run has settled. */
export function settlePartitions(
  settling: Settling,
  ledger: Ledger,
  partitioning: Partitioning | undefined,
  settled: Settled,
  compactsAll: boolean,
): Outcome<Settled> {
  const { kept, kind } = settled;
  const before = settling.course.stored;
  const follows =
    kind === 'change' &&
    before?.shape.schema === kept?.shape.schema &&
    JSON.stringify(before?.partitioning) === JSON.stringify(partitioning);
  if (!follows) ledger.clear('partition');
  if (kept === undefined || partitioning === undefined) return okAsync(settled);
  const keeper = new PartitionKeeper(settling, ledger, partitioning);
  return (follows ? keeper.copyChange(kept) : keeper.copyAll(kept))
    .andThen(() => keeper.save(compactsAll))
    .map(() => ({ ...settled, kept: { ...kept, partitioning } }));
}
