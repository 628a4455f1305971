import { isUtf8 } from 'node:buffer';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import {
  constants,
  crc32,
  createGunzip,
  deflateRaw,
  deflateRawSync,
  inflateRawSync,
  type ZlibOptions,
} from 'node:zlib';
import { ByteBuffer } from '../../base/byte-buffer.js';
import { concatBytes } from '../../base/bytes.js';
import { CHUNK_BYTES } from '../../base/chunks.js';
import type { Codec, Compressor } from '../../ports/codec.js';
import { unpack } from './unpack.js';

type Deflate = (bytes: Uint8Array, options: ZlibOptions) => Promise<Uint8Array> | Uint8Array;

/** No name and no time, so that the same records give the same file. */
const GZIP_HEADER = Uint8Array.of(0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff);
const LEAST_BLOCK_BYTES = 256 * 1024;
/** Rows repeat their neighbours, so a smaller window loses little, and stays in the cache. */
const FAST: ZlibOptions = { level: 1, windowBits: 13 };
const NOTHING = new Uint8Array();

/** Blocks are deflated apart, so several can be at once, and still form a single gzip member. */
function gzipInBlocks(deflate: Deflate): Compressor {
  const held = new ByteBuffer();
  let header: Uint8Array = GZIP_HEADER;
  let checksum = 0;
  let length = 0;

  async function flush(
    block: Uint8Array,
    finishFlush: number,
    trailer: Uint8Array,
  ): Promise<Uint8Array> {
    const start = header;
    const deflated = deflate(block, {
      ...FAST,
      finishFlush,
      chunkSize: Math.max(1024, block.length >> 1),
    });
    header = NOTHING;
    held.length = 0;
    return start.length + trailer.length === 0
      ? deflated
      : concatBytes([start, await deflated, trailer]);
  }

  return {
    async push(bytes) {
      checksum = crc32(bytes, checksum);
      length += bytes.length;
      const isHeld = held.length > 0 || bytes.length < LEAST_BLOCK_BYTES;
      if (isHeld) held.append(bytes);
      const block = isHeld ? held.filled() : bytes;
      return block.length < LEAST_BLOCK_BYTES
        ? NOTHING
        : flush(block, constants.Z_SYNC_FLUSH, NOTHING);
    },
    finish() {
      const trailer = Buffer.alloc(8);
      trailer.writeUInt32LE(checksum, 0);
      trailer.writeUInt32LE(length >>> 0, 4);
      return flush(held.filled(), constants.Z_FINISH, trailer);
    },
  };
}

/** node:zlib takes a zero after a member for padding, and ignores all that follows. */
async function* gunzip(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const source = chunks[Symbol.asyncIterator]();
  let read = 0;
  let endOfData = 0;
  async function next(): Promise<IteratorResult<Uint8Array>> {
    const item = await source.next();
    if (item.done) return item;
    const last = item.value.findLastIndex((byte) => byte !== 0);
    if (last >= 0) endOfData = read + last + 1;
    read += item.value.length;
    return item;
  }
  const engine = createGunzip({ chunkSize: CHUNK_BYTES });
  // The pipeline hands any error to whoever iterates its last stream.
  yield* pipeline({ [Symbol.asyncIterator]: () => ({ next }) }, engine, () => {});
  while (endOfData <= engine.bytesWritten && !(await next()).done);
  if (endOfData > engine.bytesWritten) throw new Error('it goes on after its end');
}

function codecOn(deflate: Deflate): Codec {
  return {
    gzip: () => gzipInBlocks(deflate),
    gunzip,
    inflate: (bytes, maxOutputLength) =>
      inflateRawSync(bytes, {
        maxOutputLength,
        chunkSize: Math.min(bytes.length * 4 + 64, CHUNK_BYTES),
      }),
    crc32,
    isUtf8,
    unpack,
  };
}

/** Compresses on Node's thread pool, so the calling thread stays free. */
export const zlibCodec: Codec = codecOn((bytes, options) =>
  promisify(deflateRaw)(new Uint8Array(bytes), options),
);

/** For workers, which would otherwise queue for the four threads that the host shares. */
export const blockingZlibCodec: Codec = codecOn(deflateRawSync);
