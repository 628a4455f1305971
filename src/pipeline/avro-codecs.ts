import { concatBytes } from '../base/bytes.js';
import { gatherBounded } from '../base/chunks.js';
import { MAX_BLOCK_BYTES } from '../base/limits.js';
import type { Decompress } from '../formats/avro/container-header.js';
import { zstdFrames } from '../formats/avro/zstd-frames.js';
import type { Codec } from '../ports/codec.js';

const CRC_BYTES = 4;

/** Loaded on first use, so that other formats do not pay for them. */
export async function loadAvroCodecs(codec: Codec): Promise<Map<string, Decompress>> {
  const [{ default: snappy }, zstd, xxhash] = await Promise.all([
    import('snappyjs'),
    import('fzstd'),
    import('xxhash-wasm').then((module) => module.default()),
  ]);

  function unsnappy(block: Uint8Array): Uint8Array {
    const bytes = snappy.uncompress(block.subarray(0, -CRC_BYTES), MAX_BLOCK_BYTES);
    const expected = new DataView(block.buffer, block.byteOffset).getUint32(
      block.length - CRC_BYTES,
    );
    if (codec.crc32(bytes, 0) !== expected) throw new Error('It fails its checksum.');
    return bytes;
  }

  /** fzstd skips checksums. */
  function unzstd(block: Uint8Array): Uint8Array {
    let room = MAX_BLOCK_BYTES;
    const contents = zstdFrames(block).map(({ bytes, checksum }) => {
      const content = gatherBounded(bytes, room, (take) => new zstd.Decompress(take));
      if (checksum !== undefined && checksum !== Number(BigInt.asUintN(32, xxhash.h64Raw(content))))
        throw new Error('It fails its checksum.');
      room -= content.length;
      return content;
    });
    return concatBytes(contents);
  }

  return new Map<string, Decompress>([
    ['null', (block) => block],
    ['deflate', (block) => codec.inflate(block, MAX_BLOCK_BYTES)],
    ['snappy', unsnappy],
    ['zstandard', unzstd],
  ]);
}
