export { type ErrorCode, type ErrorLocation, LakeError } from './base/errors.js';
export { CsvReader, type CsvReaderOptions } from './formats/csv/csv-reader.js';
export type { CsvOptions, TextOptions } from './formats/reader.js';
export { JsonPath } from './jsonpath/json-path.js';
export type { PathSummary } from './jsonpath/list-paths.js';
export type { Batch } from './model/batch.js';
export type { EncodedRecords, RdfFormat } from './model/encoded-records.js';
export { type PlainRecord, recordsOf } from './model/records.js';
export type { Column, Table } from './model/table.js';
export {
  type InputFile,
  type InputRange,
  type Part,
  Partitioner,
  type PartitionOptions,
} from './partition/partitioner.js';
export type { PipelineDefinition, Strategy } from './pipeline/definition.js';
export type { DryRun } from './pipeline/dry-run.js';
export type { RunReport } from './pipeline/commit-run.js';
export { Pipeline } from './pipeline/pipeline.js';
export type { BadRow } from './pipeline/quarantine.js';
export type { DryRunOptions, ReplayOptions, RunOptions } from './pipeline/run-options.js';
export type { Filter, Transform } from './pipeline/user-code.js';
export type { Progress } from './pipeline/progress.js';
export { type WriteOptions, writeSource, type WrittenSource } from './pipeline/write-source.js';
export type { Clock } from './ports/clock.js';
export type { Codec, Compressor } from './ports/codec.js';
export type { Executor } from './ports/executor.js';
export type { FileStore, FileWriter, FolderEntry } from './ports/file-store.js';
export type { FileSource, OpenFile, Source, SourceFile } from './ports/source.js';
export type { QuadOptions } from './rdf/encode-quads.js';
export type { RdfQuad, RdfTerm } from './rdf/group-quads.js';
export type { FieldMapping, RdfMapping } from './rdf/mapping.js';
export type { Ontology } from './rdf/ontology.js';
export { TurtleWriter, type TurtleWriterOptions } from './rdf/turtle-writer.js';
export { type DataSetSummary, DataStore, type Snapshot } from './store/data-store.js';
export type { DataSetName } from './store/layout.js';
export type { Counts, Manifest } from './store/manifest.js';
export { MemoryFileStore } from './store/memory-file-store.js';
export type { OpenRun, RunContent } from './store/open-run.js';
export type { PartFile, PartWriter } from './store/part-writer.js';
export type { StoreSettings } from './store/settings.js';
export { AvroTableMapper, type Row, type TableOptions } from './table/avro-table-mapper.js';
export type { ChildTable, TableTree } from './table/child-tables.js';
export type { AvroSchema } from './table/parse-schema.js';
