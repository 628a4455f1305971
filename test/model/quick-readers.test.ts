import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Batch } from '../../src/model/batch.js';
import { spellingOf } from '../../src/model/values/spelling.js';
import { digits } from '../support/arbitraries.js';
import { decimal, logical, runs, tableOf } from '../support/helpers.js';

const joined = (...parts) => fc.tuple(...parts).map((all) => all.join(''));
const maybe = (text) => fc.oneof(fc.constant(''), text);
const one = (...texts) => fc.constantFrom(...texts);
const upTo = (max) => fc.nat(max).map((number) => String(number).padStart(2, '0'));

const sign = one('', '', '-', '+');
const exponent = joined(one('e', 'E'), sign, digits(0, 3));
const number = fc.oneof(
  joined(sign, digits(0, 3), maybe(joined(one('.'), digits(0, 20))), maybe(exponent)),
  joined(sign, digits(1, 21), maybe(joined(one('.'), digits(0, 3)))),
  joined(one('0.', '-0.'), one('0000', '00000', '000000'), digits(0, 4)),
  fc.double().map(String),
);
const near = (limit) =>
  fc.bigInt({ min: -3n, max: 3n }).chain((gap) => one(String(limit + gap), String(-limit + gap)));
const date = joined(
  one('0000', '0001', '1900', '2023', '2024', '9999', '20x4'),
  one('-'),
  fc.oneof(upTo(13), one('01', '12')),
  one('-'),
  fc.oneof(upTo(32), one('01', '31')),
);
const clock = joined(
  upTo(24),
  one(':'),
  upTo(60),
  one(':'),
  upTo(60),
  maybe(joined(one('.'), digits(0, 8))),
);
const offset = fc.oneof(
  one('', 'Z', 'z'),
  joined(one('+', '-'), upTo(24), maybe(joined(one(':', ''), upTo(60)))),
);
const timestamp = joined(date, one('T', ' '), clock, offset);

const CASES = [
  ['int', 'int', fc.oneof(number, near(2n ** 31n))],
  ['long', 'long', fc.oneof(number, near(2n ** 63n))],
  ['tiny int', { type: 'int', size: 8 }, fc.oneof(number, near(128n))],
  ['double', 'double', number],
  ['float', 'float', number],
  ['decimal', decimal(6, 2), number],
  ['decimal without a fraction', decimal(3, 0), number],
  ['decimal below one', decimal(2, 2), number],
  [
    'boolean',
    'boolean',
    joined(fc.mixedCase(one('true', 'false', '1', '0', '2', 'fals', 'tru')), maybe(one('e', '0'))),
  ],
  [
    'enum',
    { type: 'enum', name: 'e', symbols: ['Aa', 'BB', 'A', 'a b'] },
    fc.string({ unit: one(...'AaB b'), maxLength: 3 }),
  ],
  ['uuid', logical('string', 'uuid'), fc.oneof(fc.uuid(), fc.mixedCase(fc.uuid()))],
  ['bytes', 'bytes', joined(fc.string({ unit: one(...'AQBw/+-') }), one('', '=', '==', '==='))],
  ['date', logical('int', 'date'), date],
  ['time', logical('int', 'time-millis'), clock],
  ['timestamp', logical('long', 'timestamp-micros'), timestamp],
  [
    'timestamp in a zone',
    logical('long', 'timestamp-millis'),
    timestamp,
    { timeZone: 'America/St_Johns' },
  ],
  ['local timestamp', logical('long', 'local-timestamp-millis'), timestamp],
];

/** Gives what the quick reader makes of a text, or undefined if it leaves it to the slow path. */
function readers(type, options = {}) {
  const batch = new Batch(tableOf({ cell: type }));
  const rules = batch.table.columns[0].type;
  const spelling = spellingOf(options);
  const reader = rules.quickReader(spelling);
  const stored = () => [batch.text(0, 0), batch.size(0)];
  return {
    quick(text) {
      batch.clear();
      batch.data.appendText(`${text}\n`);
      return reader(batch, 0, batch.openRow(1)) === text.length ? stored() : undefined;
    },
    slow(text) {
      const canonical = rules.fromText(text, spelling);
      if (typeof canonical !== 'string') return canonical;
      batch.setText(0, rules, canonical);
      return stored();
    },
  };
}

describe('a quick reader agrees with the complete path', () => {
  test.each(CASES)('%s', async (_, type, texts, options) => {
    const { quick, slow } = readers(type, options);
    let taken = 0;
    await fc.assert(
      fc.property(texts, (text) => {
        const cell = quick(text);
        if (cell === undefined) return;
        taken++;
        expect(cell).toEqual(slow(text));
      }),
      runs(4000),
    );
    expect(taken).toBeGreaterThan(10);
  });
});

describe.each([
  ['double', [15, 16, 17], (number) => number],
  ['float', [6, 7, 8, 9], Math.fround],
])('long %s text', (type, lengths, round) => {
  const { quick, slow } = readers(type);
  const numbers = fc
    .tuple(
      fc.noBias(fc.bigInt({ min: 2n ** 52n, max: 2n ** 53n - 1n })),
      fc.integer({ min: -66, max: type === 'float' ? -36 : -10 }),
    )
    .map(([mantissa, power]) => round(Number(mantissa) * 2 ** power));

  test('is taken only if it is the shortest', async () => {
    await fc.assert(
      fc.property(
        numbers,
        fc.constantFrom(...lengths),
        fc.option(fc.nat(9)),
        (number, length, last) => {
          const printed = number.toPrecision(length);
          const text = last === null ? printed : printed.slice(0, -1) + last;
          const cell = quick(text);
          if (cell !== undefined) expect(cell).toEqual(slow(text));
        },
      ),
      runs(20_000),
    );
  });

  test('is nearly always taken if it is', async () => {
    const texts = (await fc.sample(numbers, { numRuns: 2000 })).map(
      (number) => (quick('0'), slow(String(number))[0]),
    );
    expect(texts.filter((text) => quick(text) !== undefined).length).toBeGreaterThan(1850);
  });
});
