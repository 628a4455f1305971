import { Readable } from 'node:stream';
import { crc32, gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { gunzipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { blockingZlibCodec, zlibCodec } from '../../src/adapters/node/zlib-codec.js';
import { portableCodec } from '../../src/store/portable.js';
import { cutAt, runs } from '../support/helpers.js';

async function gunzip(codec, bytes, cuts = []) {
  const chunks = [];
  for await (const chunk of codec.gunzip(
    Readable.from(cutAt(bytes, cuts).filter(({ length }) => length > 0)),
  ))
    chunks.push(chunk);
  return Buffer.concat(chunks);
}

describe.each([
  ['zlib', zlibCodec],
  ['blocking zlib', blockingZlibCodec],
  ['portable', portableCodec],
])('the %s codec', (_, codec) => {
  test('makes one valid member of overlapping pushes from a reused buffer', async () => {
    await fc.assert(
      fc.property(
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

  test('reads every member, however the bytes are cut', async () => {
    await fc.assert(
      fc.property(
        fc.array(fc.uint8Array({ maxLength: 20_000, size: 'max' }), { minLength: 1, maxLength: 4 }),
        fc.array(fc.nat()),
        async (members, cuts) => {
          expect(
            (
              await gunzip(codec, Buffer.concat(members.map((member) => gzipSync(member))), cuts)
            ).equals(Buffer.concat(members)),
          ).toBe(true);
        },
      ),
      runs(40),
    );
  });

  test('never gives other or less data for gzip that is cut off, changed or has a gap', async () => {
    const [first, second] = [gzipSync('some text'), gzipSync(' and more')];
    const file = Buffer.concat([first, second]);
    for (let at = 1; at < file.length; at++) {
      expect(String(await gunzip(codec, file, [at]))).toBe('some text and more');
      if (at !== first.length) await expect(gunzip(codec, file.subarray(0, at))).rejects.toThrow();
      const changed = Buffer.from(file).fill(0, at, at + 1);
      expect(String(await gunzip(codec, changed).catch(() => 'some text and more'))).toBe(
        'some text and more',
      );
    }
    await expect(
      gunzip(codec, Buffer.concat([first, Buffer.alloc(300_000), second]), [1000]),
    ).rejects.toThrow();
  });

  test('continues a checksum, over empty chunks too', () => {
    const chunks = ['some', '', ' text'].map((text) => new TextEncoder().encode(text));
    expect(chunks.reduce((sum, chunk) => codec.crc32(chunk, sum), 0)).toBe(crc32('some text'));
  });
});
