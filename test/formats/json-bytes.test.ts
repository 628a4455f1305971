import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteBuffer } from '../../src/base/byte-buffer.js';
import { appendUnescaped } from '../../src/formats/json/json-strings.js';
import { skipValidValue } from '../../src/formats/json/skip-valid-value.js';
import { runs } from '../support/helpers.js';

function bufferOf(text) {
  const data = new ByteBuffer(8);
  data.appendText(`${text}\0`);
  return { data, limit: data.length - 1 };
}

function parsed(text) {
  try {
    return { value: JSON.parse(text) };
  } catch {
    return undefined;
  }
}

const escape = fc
  .oneof(fc.nat(0xffff), fc.nat(0x900), fc.integer({ min: 0xd7ff, max: 0xe000 }))
  .chain((unit) => fc.mixedCase(fc.constant(unit.toString(16).padStart(4, '0'))))
  .map((hex) => `\\u${hex}`);
const piece = fc.oneof(
  escape,
  fc.constantFrom(...[...'"\\/bfnrt'].map((char) => `\\${char}`), '\\ud83d\\ude00'),
  fc.constantFrom('a', 'é', '東', 'a long run of plain text', '\\x', '\\u12', '\\u00ÿ', '\t'),
);

test('a string is unescaped as JSON.parse has it, unless UTF-8 cannot hold it', async () => {
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
      const text = `"${pieces.join('')}"`;
      const { data, limit } = bufferOf(text);
      const isRead = appendUnescaped(data, 0, limit) === limit;
      const { value } = parsed(text) ?? {};
      expect(isRead && data.text(limit + 1, data.length)).toBe(
        value?.isWellFormed() ? value : false,
      );
    }),
    runs(5000),
  );
});

test('an unwanted value is passed over only if JSON.parse takes it', async () => {
  const texts = fc
    .tuple(
      fc.jsonValue({ maxDepth: 3 }),
      fc.nat(1),
      fc.nat(),
      fc.nat(2),
      fc.constantFrom('', ...'"\\,:[]{}0-+.eE u\n'),
    )
    .map(([value, indent, place, removed, added]) => {
      const text = JSON.stringify(value, undefined, indent);
      const at = place % (text.length + 1);
      return (text.slice(0, at) + added + text.slice(at + removed)).trim().toWellFormed();
    });
  await fc.assert(
    fc.property(texts, fc.boolean(), (text, crossesLines) => {
      const { data, limit } = bufferOf(text);
      expect(skipValidValue(data, 0, limit, crossesLines) === limit).toBe(
        parsed(text) !== undefined && (crossesLines || !text.includes('\n')),
      );
    }),
    runs(10_000),
  );
});
