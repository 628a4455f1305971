import { concatBytes } from '../base/bytes.js';
import { Gunzip } from '../base/fflate.js';
import type { Codec } from '../ports/codec.js';

const TRAILER_BYTES = 8;
/** Deflate expands at most a thousandfold, so a slice gives a few megabytes at most. */
const SLICE_BYTES = 8192;
/** A member is announced once its header is whole, which may be this far past the trailer before it. */
const KEPT_BYTES = 8192;

/** fflate reads every member but checks no trailer, and browsers' own decompressor reads only one member. */
export async function* checkedGunzip(
  chunks: AsyncIterable<Uint8Array>,
  crc32: Codec['crc32'],
): AsyncIterable<Uint8Array> {
  const output: Uint8Array[] = [];
  let recent: Uint8Array = new Uint8Array();
  let read = 0;
  let checksum = 0;
  let length = 0;

  function endMember(end: number): void {
    const trailer = new DataView(recent.buffer);
    const at = recent.length - (read - end) - TRAILER_BYTES;
    if (
      at < 0 ||
      trailer.getUint32(at, true) !== checksum ||
      trailer.getUint32(at + 4, true) !== length >>> 0
    ) {
      throw new Error('it fails its checksum');
    }
    checksum = length = 0;
  }

  const stream = new Gunzip((bytes) => {
    checksum = crc32(bytes, checksum);
    length += bytes.length;
    output.push(bytes);
  });
  stream.onmember = (start) => void (start > 0 && endMember(start));

  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += SLICE_BYTES) {
      const slice = chunk.slice(at, at + SLICE_BYTES);
      recent = concatBytes([recent.subarray(-KEPT_BYTES), slice]);
      read += slice.length;
      stream.push(slice);
      yield concatBytes(output.splice(0));
    }
  }
  stream.push(new Uint8Array(), true);
  endMember(read);
  yield concatBytes(output);
}
