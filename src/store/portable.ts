import CRC32 from 'crc-32';
import { Gzip, Inflate } from 'fflate';
import { concatBytes, isUtf8 } from '../base/bytes.js';
import { gatherBounded } from '../base/chunks.js';
import type { Clock } from '../ports/clock.js';
import type { Codec, Compressor } from '../ports/codec.js';

// The ports that a store uses unless it is given others. They work in any runtime.

export const portableClock: Clock = {
  now: () => Date.now(),
  pause: () => new Promise((resolve) => setTimeout(resolve)),
};

function gzip(): Compressor {
  const output: Uint8Array[] = [];
  const stream = new Gzip({ level: 1, mtime: 0 }, (bytes) => output.push(bytes));
  async function push(bytes: Uint8Array, isLast = false): Promise<Uint8Array> {
    stream.push(bytes, isLast);
    return concatBytes(output.splice(0));
  }
  return { push: (bytes) => push(bytes), finish: () => push(new Uint8Array(), true) };
}

/** The platform's own decompressor, because fflate's never checks a CRC. */
async function* gunzip(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const iterator = chunks[Symbol.asyncIterator]();
  const compressed = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const next = await iterator.next();
      if (next.done) controller.close();
      else controller.enqueue(new Uint8Array(next.value));
    },
  });
  yield* compressed.pipeThrough<Uint8Array>(new DecompressionStream('gzip'));
}

export const portableCodec: Codec = {
  gzip,
  gunzip,
  inflate: (bytes, mostBytes) => gatherBounded(bytes, mostBytes, (take) => new Inflate(take)),
  crc32: (bytes, previous) => CRC32.buf(bytes, previous) >>> 0,
  isUtf8,
};
