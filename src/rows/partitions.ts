import { ok, type Result } from 'neverthrow';
import { fail, type LakeError, quote } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import type { PlainRecord } from '../model/records.js';
import { spellingOfHost } from '../model/values/spelling.js';
import { type Partition, type Partitioning, partitionNamed } from '../partition/row-partitions.js';
import type { KeptPartition, RowShape, Segment } from '../store/kept-rows.js';
import { showName } from '../store/layout.js';
import { Ledger } from '../store/ledger.js';
import type { Manifest } from '../store/manifest.js';
import type { Host } from '../work/host.js';
import { keptRowsOf, liveRecord, scansOf } from './current-rows.js';
import { type Batches, chained, scan } from './read-rows.js';
import { planRows } from './row-plan.js';

export interface PartitionSummary {
  readonly partition: Partition;
  readonly rows: number;
  /** The Avro containers that reading it opens, relative to the store. */
  readonly files: readonly string[];
}

export function partitionsIn(ledger: Ledger): Map<Partition, KeptPartition> {
  const names = ledger.namesIn('partition');
  return new Map(
    names.map((name) => [JSON.parse(name) as Partition, ledger.get('partition', name)!]),
  );
}

/** A partition's files are all under the data set's current schema. */
export function segmentsOf({ schema }: RowShape, partition: KeptPartition | undefined): Segment[] {
  return partition?.segments.map(({ files }) => ({ schema, files })) ?? [];
}

function partitionedRowsOf(
  run: Manifest,
): Result<{ shape: RowShape; partitioning: Partitioning }, LakeError> {
  return keptRowsOf(run).andThen(({ shape, partitioning }) =>
    partitioning
      ? ok({ shape, partitioning })
      : fail(
          'invalid-options',
          `Run ${run.sequence} of ${quote(showName(run))} has no partitions. Add partitionBy to the definition, and call remap.`,
        ),
  );
}

/** Sorted by their text, with null first. */
export function listPartitions(host: Host, run: Manifest): Outcome<PartitionSummary[]> {
  return partitionedRowsOf(run)
    .asyncAndThen(() => Ledger.open(host, run.ledger))
    .map((ledger) =>
      Array.from(partitionsIn(ledger), ([partition, { rows, segments }]) => ({
        partition,
        rows,
        files: segments.flatMap(({ files }) => files.map((file) => file.rows.path)),
      })).sort(({ partition: a }, { partition: b }) =>
        a === null || (b !== null && a < b) ? -1 : 1,
      ),
    );
}

export function rowsOfPartition(
  host: Host,
  run: Manifest,
  given: unknown,
): Outcome<Batches<PlainRecord>> {
  return partitionedRowsOf(run).asyncAndThen(({ shape, partitioning }) =>
    planRows(shape).asyncAndThen((plan) =>
      partitionNamed(given, plan.table, partitioning, spellingOfHost(shape.spelling)).asyncAndThen(
        (partition) =>
          Ledger.open(host, run.ledger).map((ledger) => {
            const segments = segmentsOf(shape, ledger.get('partition', JSON.stringify(partition)));
            return chained(
              scansOf(host, shape, segments).map((share) => scan(host, plan, share, liveRecord)),
            );
          }),
      ),
    ),
  );
}
