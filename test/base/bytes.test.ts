import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  copyWords,
  isUtf8,
  repeatedByte,
  skipDigits,
  skipPlainText,
  SLACK,
} from '../../src/base/bytes.js';
import { runs } from '../support/helpers.js';

const bytes = fc.array(
  fc.oneof(fc.nat(255), fc.integer({ min: 0x2f, max: 0x3a }), fc.constantFrom(0xff, 0x7f, 0xf8)),
  { maxLength: 60, size: 'max' },
);
const padded = (list) => Uint8Array.from([...list, ...new Array(SLACK).fill(0)]);

test('word-wise scans stop where a byte-wise scan would', async () => {
  await fc.assert(
    fc.property(bytes, fc.integer({ min: 1, max: 127 }), (list, stop) => {
      const buffer = padded(list);
      const view = new DataView(buffer.buffer);
      expect(skipDigits(view, 0)).toBe(buffer.findIndex((byte) => byte < 0x30 || byte > 0x39));
      expect(skipPlainText(view, 0, repeatedByte(stop))).toBe(
        buffer.findIndex((byte) => byte < 0x20 || [0x22, 0x5c, stop].includes(byte)),
      );
    }),
    runs(3000),
  );
});

test('copying keeps every bit, even of words that read as NaN', async () => {
  await fc.assert(
    fc.property(bytes, fc.nat(9), (list, at) => {
      const target = new Uint8Array(200);
      const end = copyWords(
        new DataView(padded(list).buffer),
        0,
        list.length,
        new DataView(target.buffer),
        at,
      );
      expect([...target.subarray(0, end)]).toEqual([...new Array(at).fill(0), ...list]);
    }),
    runs(1000),
  );
});

test('a bad byte is found at any position', () => {
  for (let at = 0; at < 20; at++) {
    const text = new Uint8Array(20).fill(0x61);
    expect(isUtf8(text)).toBe(true);
    text[at] = 0xe9;
    expect(isUtf8(text)).toBe(false);
  }
});
