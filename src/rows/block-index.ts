import { ok } from 'neverthrow';
import { ByteBuffer } from '../base/byte-buffer.js';
import { startsWith } from '../base/bytes.js';
import type { Outcome } from '../base/results.js';
import { SYNC_BYTES } from '../formats/avro/container-header.js';
import { endOfRows, orderAt, startOfRows } from '../formats/stored-rows/envelope.js';
import type { Codec } from '../ports/codec.js';
import { damaged } from '../store/documents.js';
import type { RowFile } from '../store/kept-rows.js';
import { hexChecksum, type Storage } from '../store/stored-file.js';

/** Where a block ends, and its checksum. The first entry is the header's, and then each slot has one. */
export const INDEX_ENTRY_BYTES = 8;

export function slotOf({ from, shift }: Pick<RowFile, 'from' | 'shift'>, order: number): number {
  return (order >>> shift) - (from >>> shift);
}

/** It starts from the slot, so that an entry of zeros, or one in the wrong place, never passes. */
export function blockChecksum(codec: Codec, slot: number, block: Uint8Array): number {
  return codec.crc32(block, slot + 1);
}

/** Makes the index of a container, as its blocks go by. */
export class BlockIndex {
  readonly entries = new ByteBuffer();
  /** The container's length so far. */
  end = 0;
  private slots = 0;

  constructor(
    private readonly codec: Codec,
    header: Uint8Array,
  ) {
    this.append(header.length, codec.crc32(header, 0));
  }

  add(slot: number, block: Uint8Array): void {
    // An empty slot's checksum is where it starts from.
    while (this.slots++ < slot) this.append(0, this.slots);
    this.append(block.length, blockChecksum(this.codec, slot, block));
  }

  private append(length: number, checksum: number): void {
    const { entries } = this;
    entries.reserve(INDEX_ENTRY_BYTES);
    entries.view.setUint32(entries.length, (this.end += length), true);
    entries.view.setUint32(entries.length + 4, checksum, true);
    entries.length += INDEX_ENTRY_BYTES;
  }
}

/** Writes a lost or damaged index again. If the container is the damaged one, it says so. */
export function rebuildIndex({ files, codec }: Storage, file: RowFile): Outcome<void> {
  const { path, crc32 } = file.rows;
  return files
    .read(path)
    .andThen((bytes) =>
      hexChecksum(codec.crc32(bytes, 0)) === crc32
        ? ok(bytes)
        : damaged(path, 'it fails its checksum.'),
    )
    .andThen((bytes) => {
      const sync = bytes.subarray(-SYNC_BYTES);
      const headerLength = bytes.findIndex((_, at) => startsWith(bytes, sync, at)) + SYNC_BYTES;
      const index = new BlockIndex(codec, bytes.subarray(0, headerLength));
      const view = new DataView(bytes.buffer, bytes.byteOffset);
      while (index.end < bytes.length) {
        const block = bytes.subarray(index.end, endOfRows(bytes, index.end) + SYNC_BYTES);
        index.add(slotOf(file, orderAt(view, startOfRows(bytes, index.end))), block);
      }
      return files.replace(file.index.path, index.entries.filled());
    });
}
