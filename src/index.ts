/** @module turtlelake */

// So that an app can name what it is given, even where neverthrow is not hoisted.
export type { Err, Ok, Result, ResultAsync } from 'neverthrow';
export { type ErrorCode, type ErrorLocation, LakeError } from './base/errors.js';
export type { Outcome } from './base/results.js';
export {
  type DeduperOptions,
  type DeduperState,
  IncrementalDeduper,
  type PushReport,
  type RecordChange,
} from './dedupe/incremental-deduper.js';
export type { DeleteMarker, KeyOptions, SortKey } from './dedupe/key-options.js';
export type { Verdict } from './dedupe/rules.js';
export { CsvReader, type CsvReaderOptions } from './formats/csv/csv-reader.js';
export type { CsvOptions, TextOptions } from './formats/reader.js';
export { JsonPath } from './jsonpath/json-path.js';
export type { PathSummary } from './jsonpath/list-paths.js';
export type { Batch, Original } from './model/batch.js';
export type { Counts } from './model/counts.js';
export type { EncodedRecords, RdfFormat } from './model/encoded-records.js';
export { type PlainRecord, recordsOf } from './model/records.js';
export type { Column, Table } from './model/table.js';
export type { SpellingOptions } from './model/values/spelling.js';
export type { ValueType } from './model/values/value-type.js';
export {
  type InputFile,
  type InputRange,
  type Part,
  Partitioner,
  type PartitionOptions,
} from './partition/partitioner.js';
export type { DateOrTimestamp } from './model/values/period.js';
export type { BackfillRange } from './pipeline/backfill-range.js';
export type { Strategy } from './pipeline/conversion.js';
export type { CursorOptions } from './pipeline/cursor.js';
export type { PipelineDefinition } from './pipeline/definition.js';
export type { DryRun } from './pipeline/dry-run.js';
export type { RunReport } from './pipeline/commit-run.js';
export { Pipeline } from './pipeline/pipeline.js';
export type { Fix } from './pipeline/replay.js';
export type { BadRow } from './pipeline/quarantine.js';
export type {
  BackfillOptions,
  DryRunOptions,
  ReplayOptions,
  RunOptions,
  WriteOptions,
} from './pipeline/run-options.js';
export type { SourceContext, SourceFunction } from './pipeline/source-progress.js';
export type { Filter, Transform } from './pipeline/user-code.js';
export type { WrittenSource } from './pipeline/load.js';
export { writeSource } from './pipeline/write-source.js';
export type { Clock } from './ports/clock.js';
export type { Codec, Compressor } from './ports/codec.js';
export type { Executor } from './ports/executor.js';
export type { FileStore, FileWriter, FolderEntry } from './ports/file-store.js';
export type { FileSource, OpenFile, SearchableFiles, Source, SourceFile } from './ports/source.js';
export type { RawOptions } from './pipeline/land.js';
export type { RebuildOptions } from './pipeline/rebuild-from-raw.js';
export type { Landing, RawFile } from './store/landing.js';
export {
  type DateFolders,
  parseRawPath,
  type RawName,
  rawPath,
  type RawPlace,
} from './raw/raw-path.js';
export type { DateRange, PruneRawOptions, RawQuery, ReadRawQuery } from './raw/raw-zone.js';
export type { QuadOptions } from './rdf/encode-quads.js';
export type { RdfQuad, RdfTerm } from './rdf/group-quads.js';
export type { FieldMapping, RdfMapping, SyntaxOptions } from './rdf/mapping.js';
export type { Ontology } from './rdf/ontology.js';
export { TurtleWriter, type TurtleWriterOptions } from './rdf/turtle-writer.js';
export type { Change } from './rows/changes.js';
export type { PartitionSummary } from './rows/partitions.js';
export {
  parsePartitionFolder,
  type PartitionBy,
  partitionFolder,
} from './partition/row-partitions.js';
export {
  catalogAsTurtle,
  type CatalogDataSet,
  type CatalogRun,
  type StoreCatalog,
} from './rdf/catalog-graph.js';
export type { Batches } from './rows/read-rows.js';
export {
  type AsOf,
  type DataSetSummary,
  DataStore,
  type LookedUp,
  type RowsOptions,
  type Since,
  type Snapshot,
  type SnapshotOptions,
  type VerifyOptions,
} from './lake/data-store.js';
export type { RunRef } from './lake/history.js';
export type { RowFile } from './store/kept-rows.js';
export type { DataSetName } from './store/layout.js';
export type { Manifest } from './store/manifest.js';
export { MemoryFileStore } from './store/memory-file-store.js';
export type { OpenRun, RunContent } from './store/open-run.js';
export type { PartFile, PartWriter } from './store/part-writer.js';
export type { PruneOptions, PruneReport } from './store/prune.js';
export type { StoreSettings } from './store/settings.js';
export type { VerifyReport } from './lake/verify.js';
export {
  AvroTableMapper,
  type ChildTableOptions,
  type Row,
  type TableOptions,
} from './mapper/avro-table-mapper.js';
export type { ChildTable, TableTree } from './table/child-tables.js';
export type { AvroSchema } from './table/parse-schema.js';
export type { Progress } from './work/progress.js';
export type {
  Commit,
  DeliveredGraph,
  DeliveredRows,
  Delivery,
  Destination,
  Holding,
  PartReader,
  RowTaker,
} from './ports/destination.js';
export type { GraphDatabase, Solution } from './ports/graph-database.js';
export { loadStatement, type LoadStatementOptions } from './rdf/load-statement.js';
export { createTableStatements, type DdlOptions } from './sql/create-statements.js';
export { graphDestination, type GraphOptions } from './sync/graph/graph-destination.js';
export {
  type BatchOptions,
  type IngestedBatch,
  type IngestOptions,
  Ingestor,
  type IngestorDefinition,
} from './ingest/ingestor.js';
export { syncDataSet, type SyncOptions, type SyncReport, type SyncStep } from './sync/sync.js';
export { CronGraphParser, nextRuns, type PreviewOptions } from './cron/cron-graph-parser.js';
export type { CronJob } from './cron/job.js';
export type { CronSettings } from './cron/settings-conf.js';
export type { CronSource, LoadableFiles, Timer } from './ports/scheduling.js';
export type {
  Handler,
  JobContext,
  ScheduledPipeline,
  SchedulerOptions,
} from './scheduler/options.js';
export { type HistoryOptions, type JobRef, Scheduler } from './scheduler/scheduler.js';
export type { NamedSchedule, SchedulerEvent } from './scheduler/state.js';
export type { JobStatus } from './scheduler/system-tables.js';
