import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Batch } from '../../src/model/batch.js';
import { decimal, logical, runs, tableOf } from '../support/helpers.js';

const short = fc
  .tuple(fc.bigInt({ min: -(10n ** 16n), max: 10n ** 16n }), fc.nat(22))
  .map(([digits, power]) => Number(`${digits}e-${power}`));
const whole = fc.oneof(fc.integer(), fc.maxSafeInteger(), fc.integer({ min: -200, max: 200 }));
const cents = fc.integer({ min: -1_100_000, max: 1_100_000 }).map((count) => count / 100);
const everyday = fc.float({ min: 2 ** -14, max: 2 ** 20, noNaN: true });
const midway = fc.integer({ min: 2 ** 23, max: 2 ** 24 }).map((count) => (count + 0.5) / 1024);
const units = fc
  .tuple(fc.constantFrom(0, 0xff), fc.nat(14), fc.uint8Array({ maxLength: 17 }))
  .map(([sign, padding, rest]) => Uint8Array.of(...Array(padding).fill(sign), ...rest));

test.each([
  ['double', fc.oneof(fc.double(), short, whole)],
  ['long', fc.oneof(whole, fc.double())],
  [{ type: 'int', size: 8 }, whole],
  ['float', fc.oneof(fc.float(), fc.double(), short, whole, everyday, midway)],
  [decimal(6, 2), fc.oneof(short, cents, units)],
  [decimal(38, 18), units],
  [decimal(20, 0), fc.oneof(whole, units)],
  [logical('string', 'uuid'), fc.uint8Array({ minLength: 15, maxLength: 17 })],
  [logical('long', 'time-micros'), fc.oneof(whole, fc.constantFrom(864e8 - 1, 864e8, 0.5))],
  ['boolean', fc.boolean()],
  [logical('int', 'date'), fc.oneof(whole, fc.date())],
  [logical('long', 'timestamp-millis'), fc.oneof(whole, fc.date())],
  [
    logical('long', 'timestamp-nanos'),
    fc.oneof(whole, fc.date(), fc.bigInt(-(2n ** 70n), 2n ** 70n)),
  ],
])('the quick setter of %j agrees with the complete path', async (given, values) => {
  const batch = new Batch(tableOf({ cell: given }));
  const { type } = batch.table.columns[0];
  let taken = 0;
  await fc.assert(
    fc.property(values, (value) => {
      batch.clear();
      if (!type.quickSetter(batch, batch.openRow(1), value)) return;
      taken++;
      expect(batch.text(0, 0)).toBe(type.fromValue(value, {}, 0));
    }),
    runs(5000),
  );
  expect(taken).toBeGreaterThan(500);
});
