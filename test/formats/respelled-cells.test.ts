import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { respelledReader } from '../../src/formats/csv/respelled-cell.js';
import { cellFits } from '../../src/infer/fits.js';
import { Batch } from '../../src/model/batch.js';
import { spellingOf } from '../../src/model/values/spelling.js';
import { digits } from '../support/arbitraries.js';
import { decimal, logical, runs, tableOf } from '../support/helpers.js';

const joined = (...parts) => fc.tuple(...parts).map((all) => all.join(''));
const one = (...texts) => fc.constantFrom(...texts);
const maybe = (text) => fc.oneof(one(''), text);
const mostly = (text, other) => fc.oneof({ arbitrary: text, weight: 8 }, other);
const upTo = (most) =>
  fc.tuple(fc.nat(most), fc.nat(2)).map(([number, width]) => String(number).padStart(width, '0'));

const number = one(['.', ','], [',', '.']).chain(([point, group]) =>
  joined(
    one('', '', '-', '+'),
    mostly(digits(1, 3), digits(0, 18)),
    fc
      .array(joined(one(group), mostly(digits(3, 3), digits(0, 4))), { maxLength: 4 })
      .map((groups) => groups.join('')),
    maybe(joined(one(point), maybe(digits(0, 4)), one('', '0', '000'))),
    mostly(one(''), one('E3', 'e-02', 'e', '-', ' 1')),
  ),
);
const year = mostly(one('2024', '1999'), one('0000', '0001', '9999', '24', '20245'));
const date = mostly(one('/', '-', '.'), one(' ')).chain((mark) =>
  fc.oneof(
    joined(upTo(31), one(mark), upTo(14), mostly(one(mark), one('/')), year),
    joined(year, one(mark), upTo(13), one(mark), upTo(32)),
  ),
);
const sixty = mostly(one('00', '07', '59'), one('0', '60', '000', ''));
const clock = joined(
  mostly(one(' ', 'T'), one('  ', '_')),
  fc.oneof(upTo(24), one('0', '12')),
  one(':'),
  sixty,
  maybe(joined(one(':'), sixty)),
  mostly(one(''), one('.5', '.000', '.1234', '.', ' .5')),
  maybe(one(' AM', ' PM', 'PM', ' pm', ' ')),
  maybe(one(' UTC', 'Z', ' +01:00', '-0330', '+1', ' 5', 'UTC+1')),
);
const moment = fc.oneof(joined(date, maybe(clock)), digits(12, 17));

const spellings = fc.record({
  decimalSeparator: one(undefined, '.', ','),
  dateOrder: one(undefined, 'day-first', 'month-first'),
  timeZone: one(undefined, 'Europe/Berlin'),
});

test.each([
  ['long', number],
  ['double', number],
  [decimal(12, 2), number],
  [logical('int', 'date'), moment],
  [logical('long', 'timestamp-millis'), moment],
  [logical('long', 'local-timestamp-micros'), moment],
])('a respelled %j is what the complete path reads, and infers', async (given, texts) => {
  const batch = new Batch(tableOf({ cell: given }));
  const { type } = batch.table.columns[0];
  const stored = () => [batch.text(0, 0), batch.size(0)];
  let taken = 0;
  await fc.assert(
    fc.property(
      texts.filter(Boolean),
      one('\n', ',123\n', '.5\n', ':00\n', '/2024\n', ' PM\n'),
      spellings,
      fc.boolean(),
      (text, after, options, isInferred) => {
        const spelling = spellingOf(options);
        batch.clear();
        batch.data.appendText(text + after);
        const read = respelledReader(type, spelling, isInferred);
        if (!read(batch, 0, text.length, batch.openRow(1))) return;
        taken++;
        const cell = stored();
        expect(type.fromText(text, spelling)).toBe(cell[0]);
        batch.setText(0, type, cell[0]);
        expect(cell).toEqual(stored());
        if (isInferred) expect(cellFits(type, text, spelling)).toBe(true);
      },
    ),
    runs(10_000),
  );
  expect(taken).toBeGreaterThan(500);
});
