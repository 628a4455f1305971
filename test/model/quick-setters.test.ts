import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Batch } from '../../src/model/batch.js';
import { logical, runs, tableOf } from '../support/helpers.js';

const short = fc
  .tuple(fc.bigInt({ min: -(10n ** 16n), max: 10n ** 16n }), fc.nat(22))
  .map(([digits, power]) => Number(`${digits}e-${power}`));
const whole = fc.oneof(fc.integer(), fc.maxSafeInteger(), fc.integer({ min: -200, max: 200 }));

test.each([
  ['double', fc.oneof(fc.double(), short, whole)],
  ['long', fc.oneof(whole, fc.double())],
  [{ type: 'int', size: 8 }, whole],
  ['boolean', fc.boolean()],
  [logical('int', 'date'), fc.oneof(whole, fc.date())],
  [logical('long', 'timestamp-millis'), fc.oneof(whole, fc.date())],
  [logical('long', 'timestamp-nanos'), fc.oneof(whole, fc.date())],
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
