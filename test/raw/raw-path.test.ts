import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseRawPath, rawPath } from '../../src/index.js';
import { errorOf, runs, value } from '../support/helpers.js';

const PLACE = { sourceSystem: 'erp', entity: 'orders', year: 2024, month: 3, day: 5, run: 'r1' };

test('a path has its date last, in either spelling', () => {
  expect(value(rawPath(PLACE))).toBe('Raw/external/erp/orders/2024/03/05/r1');
  expect(
    value(rawPath({ ...PLACE, sourceType: 'internal', hour: 0, folders: 'named', file: 'a.csv' })),
  ).toBe('Raw/internal/erp/orders/year=2024/month=03/day=05/hour=00/r1/a.csv');
});

test.each([
  { month: 13 },
  { month: 2, day: 30 },
  { hour: 24 },
  { year: 10_000 },
  { run: '..' },
  { run: '07' },
  { file: 'a/b' },
  { sourceSystem: '../x' },
])('there is no path for %o', (wrong) =>
  expect(errorOf(rawPath({ ...PLACE, ...wrong })).code).toBe('invalid-options'),
);

const name = fc.constantFrom('erp', '2024', 'a b', 'é', '07', 'year');
const places = fc
  .record(
    {
      sourceType: name,
      sourceSystem: name,
      entity: name,
      date: fc.date({
        min: new Date('0001-01-01'),
        max: new Date('9999-12-31'),
        noInvalidDate: true,
      }),
      hour: fc.nat(23),
      folders: fc.constantFrom('plain', 'named'),
      run: fc.constantFrom('r1', '2024', 'day=05'),
      file: fc.constantFrom('a.csv', '07', 'hour=07'),
    },
    { requiredKeys: ['sourceType', 'sourceSystem', 'entity', 'date', 'folders', 'run'] },
  )
  .map(({ date, ...rest }) => ({
    ...rest,
    year: date.getUTCFullYear(),
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
  }));

test('parsing undoes building', () =>
  fc.assert(
    fc.property(
      places,
      (place) => void expect(value(rawPath(place).andThen(parseRawPath))).toEqual(place),
    ),
    runs(500),
  ));

test('building undoes parsing, of whatever parses', async () => {
  const other = fc.constantFrom(
    '',
    '3',
    '13',
    '30',
    'month=03',
    '03',
    'hour=03',
    'raw',
    '.',
    'x/y',
  );
  let parsed = 0;
  await fc.assert(
    fc.property(places, fc.nat(9), other, (place, at, changed) => {
      const names = value(rawPath(place)).split('/');
      const path = names.with(at % names.length, changed).join('/');
      parseRawPath(path).map((found) => (parsed++, expect(value(rawPath(found))).toBe(path)));
    }),
    runs(500),
  );
  expect(parsed).toBeGreaterThan(50);
});
