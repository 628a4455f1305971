import CRC32 from 'crc-32';
import { concatBytes, isUtf8 } from '../base/bytes.js';
import { gatherBounded } from '../base/chunks.js';
import { Gzip, Inflate } from '../base/fflate.js';
import type { Clock } from '../ports/clock.js';
import type { Codec, Compressor } from '../ports/codec.js';
import { checkedGunzip } from './checked-gunzip.js';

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

function crc32(bytes: Uint8Array, previous: number): number {
  return CRC32.buf(bytes, previous) >>> 0;
}

export const portableCodec: Codec = {
  gzip,
  gunzip: (chunks) => checkedGunzip(chunks, crc32),
  inflate: (bytes, mostBytes) => gatherBounded(bytes, mostBytes, (take) => new Inflate(take)),
  crc32,
  isUtf8,
};
