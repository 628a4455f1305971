import { crc32, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { gunzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { blockingZlibCodec, zlibCodec } from '../../src/adapters/node/zlib-codec.js';
import { portableCodec } from '../../src/store/portable.js';
import { runs } from '../support/helpers.js';

async function gunzip(codec, bytes) {
  const chunks = [];
  const input = (async function* () {
    yield bytes;
  })();
  for await (const chunk of codec.gunzip(input)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

describe.each([
  ['zlib', zlibCodec],
  ['blocking zlib', blockingZlibCodec],
  ['portable', portableCodec],
])('the %s codec', (_, codec) => {
  test('makes one valid member of overlapping pushes from a reused buffer', async () => {
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.constantFrom(0, 1, 100, 200_000, 300_000), { maxLength: 5 }),
        async (sizes) => {
          const buffer = Buffer.alloc(300_000);
          const piece = (size, index) => buffer.fill(`piece ${index},`).subarray(0, size);
          const compressor = codec.gzip();
          const file = Buffer.concat(
            await Promise.all([
              ...sizes.map((size, index) => compressor.push(piece(size, index))),
              compressor.finish(),
            ]),
          );
          const expected = Buffer.concat(
            sizes.map((size, index) => Buffer.from(piece(size, index))),
          );
          // fflate's reader stops after the first member.
          expect(expected.equals(gunzipSync(file))).toBe(true);
          expect(expected.equals(await gunzip(codec, file))).toBe(true);
        },
      ),
      runs(25),
    );
  });

  test('refuses gzip that is cut off or fails its checksum', async () => {
    const file = gzipSync('some text');
    await expect(gunzip(codec, file.subarray(0, -3))).rejects.toThrow();
    file[file.length - 6] ^= 1;
    await expect(gunzip(codec, file)).rejects.toThrow();
  });

  test('continues a checksum, over empty chunks too', () => {
    const chunks = ['some', '', ' text'].map((text) => new TextEncoder().encode(text));
    expect(chunks.reduce((sum, chunk) => codec.crc32(chunk, sum), 0)).toBe(crc32('some text'));
  });
});
