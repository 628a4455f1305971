import { brotliDecompressSync, gunzipSync, zstdDecompressSync } from 'node:zlib';
import type { AsyncBuffer, Compressors } from 'hyparquet';
import { ByteBuffer } from '../../base/byte-buffer.js';
import { CHUNK_BYTES, type Chunks } from '../../base/chunks.js';
import { LakeError, messageOf } from '../../base/errors.js';
import { attempt } from '../../base/results.js';
import { SYNC_BYTES } from '../../formats/avro/container-header.js';
import { containerHeader } from '../../formats/stored-rows/container.js';
import { appendInt, appendWithLength } from '../../formats/stored-rows/varints.js';
import type { OpenFile } from '../../ports/source.js';
import { inQueue } from '../../work/one-at-a-time.js';
import { columnTypes } from './avro-types.js';
import { EncodedColumn, type Reader } from './encoded-column.js';
import { loadReader } from './peer.js';

export function bufferOver(open: OpenFile, size: number): AsyncBuffer {
  return {
    byteLength: size,
    // A file gives one read at a time, and reuses its buffer.
    slice: (start, end = size) =>
      inQueue(open, async () => {
        const read = await open.read(start, Math.min(end, size) - start);
        if (read.isErr()) throw read.error;
        return new Uint8Array(read.value).buffer;
      }),
  };
}

type Decompress = (bytes: Uint8Array, options: { maxOutputLength: number }) => Uint8Array;

function bounded(decompress: Decompress): Compressors['GZIP'] {
  return (bytes, length) => new Uint8Array(decompress(bytes, { maxOutputLength: length || 1 }));
}

const compressors: Compressors = {
  GZIP: bounded(gunzipSync),
  BROTLI: bounded(brotliDecompressSync),
  ZSTD: bounded(zstdDecompressSync),
};

/** Appends about a chunk of rows from `first` on, and returns the next. */
function appendRows(
  columns: readonly EncodedColumn[],
  first: number,
  end: number,
  out: ByteBuffer,
): number {
  let row = first;
  for (; row < end && out.length < CHUNK_BYTES; row++)
    for (let index = 0; index < columns.length; index++) columns[index]!.copy(row, out);
  return row;
}

async function* blocksOf(
  reader: Reader,
  file: AsyncBuffer,
  from: number,
  to: number,
): AsyncGenerator<Uint8Array, undefined> {
  const metadata = await reader.parquetMetadataAsync(file, { geoparquet: false });
  const tree = reader.parquetSchema(metadata);
  const { schema, columns: types } = columnTypes(tree);
  const columns = tree.children.map(
    ({ element }, index) => new EncodedColumn(element.name, types[index]!),
  );
  const sync = crypto.getRandomValues(new Uint8Array(SYNC_BYTES));
  yield containerHeader(schema, sync);

  const [rows, block] = [new ByteBuffer(), new ByteBuffer()];
  let start = 0;
  for (const group of metadata.row_groups) {
    const count = Number(group.num_rows);
    // The groups are shared out as if the rows lay evenly over the file.
    const place = Math.floor(((start + count / 2) / Number(metadata.num_rows)) * file.byteLength);
    start += count;
    if (count === 0 || place < from || place >= to) continue;
    const only = { ...metadata, num_rows: group.num_rows, row_groups: [group] };
    for (const column of columns) await column.read(reader, { file, compressors, metadata: only });
    for (let row = 0; row < count; rows.length = block.length = 0) {
      const first = row;
      row = appendRows(columns, row, count, rows);
      appendInt(block, row - first);
      appendWithLength(block, rows.filled());
      block.append(sync);
      yield block.filled();
    }
  }
}

function unreadable(cause: unknown): LakeError {
  const reason = `The Parquet file cannot be read: ${messageOf(cause)}`;
  return new LakeError('malformed-input', reason, { cause });
}

/** The rows of a range of a Parquet file as an Avro container, one row group in memory at a time. */
export function parquetAsAvro(open: OpenFile, size: number, from: number, to: number): Chunks {
  const opening = loadReader().map((reader) => blocksOf(reader, bufferOver(open, size), from, to));
  return () =>
    opening.andThen((blocks) => attempt(() => blocks.next(), unreadable)).map(({ value }) => value);
}
