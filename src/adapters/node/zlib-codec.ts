import { isUtf8 } from 'node:buffer';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import {
  constants,
  crc32,
  createGunzip,
  deflateRaw,
  deflateRawSync,
  type ZlibOptions,
} from 'node:zlib';
import { ByteBuffer } from '../../base/byte-buffer.js';
import { concatBytes } from '../../base/bytes.js';
import { CHUNK_BYTES } from '../../base/chunks.js';
import type { Codec, Compressor } from '../../ports/codec.js';

type Deflate = (bytes: Uint8Array, options: ZlibOptions) => Promise<Uint8Array> | Uint8Array;

/** No name and no time, so that the same records give the same file. */
const GZIP_HEADER = Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff);
const LEAST_BLOCK_BYTES = 256 * 1024;
const NOTHING = new Uint8Array();

/** Blocks are deflated apart, so several can be at once, and still form a single gzip member. */
function gzipInBlocks(deflate: Deflate): Compressor {
  const block = new ByteBuffer();
  let header: Uint8Array = GZIP_HEADER;
  let checksum = 0;
  let length = 0;

  async function flush(finishFlush: number, trailer: Uint8Array): Promise<Uint8Array> {
    const start = header;
    const deflated = deflate(block.filled(), {
      level: 1,
      finishFlush,
      chunkSize: Math.max(1024, block.length >> 1),
    });
    header = NOTHING;
    block.length = 0;
    return start.length + trailer.length === 0
      ? deflated
      : concatBytes([start, await deflated, trailer]);
  }

  return {
    async push(bytes) {
      block.append(bytes);
      checksum = crc32(bytes, checksum);
      length += bytes.length;
      return block.length < LEAST_BLOCK_BYTES ? NOTHING : flush(constants.Z_SYNC_FLUSH, NOTHING);
    },
    finish() {
      const trailer = Buffer.alloc(8);
      trailer.writeUInt32LE(checksum, 0);
      trailer.writeUInt32LE(length >>> 0, 4);
      return flush(constants.Z_FINISH, trailer);
    },
  };
}

function codecOn(deflate: Deflate): Codec {
  return {
    gzip: () => gzipInBlocks(deflate),
    // The pipeline hands any error to whoever iterates its last stream.
    gunzip: (chunks) => pipeline(chunks, createGunzip({ chunkSize: CHUNK_BYTES }), () => {}),
    // node:zlib gives 0 for an empty view, whatever the checksum so far.
    crc32: (bytes, previous) => (bytes.length === 0 ? previous : crc32(bytes, previous)),
    isUtf8,
  };
}

/** Compresses on Node's thread pool, so the calling thread stays free. */
export const zlibCodec: Codec = codecOn((bytes, options) =>
  promisify(deflateRaw)(bytes.slice(), options),
);

/** For workers, which would otherwise queue for the four threads that the host shares. */
export const blockingZlibCodec: Codec = codecOn(deflateRawSync);
