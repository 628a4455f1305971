import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseJson } from '../../src/model/values/parse-json.js';
import { spellingOf } from '../../src/model/values/spelling.js';
import { ExactNumber, Refusal } from '../../src/model/values/value-type.js';
import { decimal, logical, runs, tableOf } from '../support/helpers.js';

const DATE = logical('int', 'date');
const TIME = logical('long', 'time-micros');
const MILLIS = logical('long', 'timestamp-millis');
const MICROS = logical('long', 'timestamp-micros');
const BERLIN = { timeZone: 'Europe/Berlin' };

const typeOf = (type) => tableOf({ cell: type }).columns[0].type;
const read = (type, text, options = {}) => typeOf(type).fromText(text, spellingOf(options));
const take = (type, given) => typeOf(type).fromValue(given, {}, 0);

describe('one value has one canonical text', () => {
  test.each([
    ['int', '12', ['+12', '012', '12.0', '1.2e1', '120E-1', ' 12 ']],
    ['int', '0', ['-0', '0.00', '0e5']],
    ['long', '-9223372036854775808', ['-9,223,372,036,854,775,808', '−9223372036854775808']],
    ['double', '1.5', ['1.50', '15e-1', '+.15E1', '1.50000000000000000001']],
    ['double', '1234.5', ['1,234.5', '1 234.5', "1'234.5"]],
    ['double', '0.1', ['0.10000000000000001']],
    ['double', '1e21', ['1000000000000000000000', '1E+21']],
    ['double', '-0', ['-0.0', '-1e-999']],
    ['double', '-INF', ['-Infinity', '-inf']],
    ['double', 'NaN', ['nan']],
    ['float', '0.1', ['0.100000001490116']],
    ['float', '16777216', ['16777217']],
    // The nearest double is a tie between two floats, and the digits lie just above it.
    ['float', '1.0000001', ['1.00000005960464477539062500001']],
    ['float', '1e-45', ['1.4e-45']],
    [decimal(10, 8), '0.00000025', ['2.5e-7', '.000000250']],
    [decimal(4, 2), '-1.50', ['-1.5', '(1.5)', '1.5-', '-15e-1', '-01.500']],
    [decimal(4, 2), '0.00', ['-0', '-0.00']],
    ['boolean', 'true', ['TRUE', 'True', '1', 'yes', 'Y']],
    ['boolean', 'false', ['FALSE', '0', 'no']],
    [
      DATE,
      '2017-08-29',
      [
        '17407',
        '2017/8/29',
        '20170829',
        'Aug 29 2017',
        'Tue, 29 August 2017',
        '29-Aug-2017',
        '29.08.2017',
        '8/29/2017',
        '2017-08-29 00:00:00',
      ],
    ],
    [
      logical('int', 'time-millis'),
      '15:28:50.345',
      ['55730345', '15:28:50.345000', '3:28:50.345 PM'],
    ],
    [TIME, '00:05:00', ['0:05', '12:05 am', '300000000']],
    [
      MILLIS,
      '2017-08-29T15:28:50.345',
      ['2017-08-29 15:28:50.345', '1504020530345', '2017-08-29T17:28:50,345+0200'],
    ],
    [
      MILLIS,
      '2024-03-05T09:00:00',
      [
        '2024-03-05T09:00Z',
        '2024-03-05T10:00+01:00',
        '2024-03-05 9:00:00',
        '2024-03-04 23:00:00 -10',
        'Mar 5, 2024 9:00 AM',
        'Tue, 05 Mar 2024 09:00:00 GMT',
        '20240305T090000Z',
        '2024-03-05 11:00 UTC+2',
      ],
    ],
    [MICROS, '1969-12-31T23:59:59.999999', ['-1']],
    [MICROS, '9999-12-31T23:59:59.999999', ['253402300799999999']],
    [
      logical('string', 'uuid'),
      '123e4567-e89b-12d3-a456-426614174000',
      ['{123E4567-E89B-12D3-A456-426614174000}'],
    ],
    ['bytes', 'aGVsbG8=', ['aGVsbG8']],
    [{ type: 'fixed', name: 'f', size: 2 }, 'AB0F', ['ab0f']],
    [{ type: 'enum', name: 'e', symbols: ['RED'] }, 'RED', ['red', ' Red']],
    [
      { type: 'array', items: 'long' },
      '[9007199254740993,2,2]',
      ['[ 9007199254740993, 2.0, "2" ]'],
    ],
    [
      { type: 'map', values: 'double' },
      '{"__proto__":1.5,"a":"NaN"}',
      ['{"a":"nan","__proto__":15e-1}'],
    ],
  ])('%j %s', (type, canonical, spellings) => {
    expect(spellings.map((text) => read(type, text))).toEqual(spellings.map(() => canonical));
    expect(read(type, canonical)).toBe(canonical);
  });

  test.each([
    ['double', '1.234,5', { decimalSeparator: ',' }, '1234.5'],
    ['int', '1.000', { decimalSeparator: ',' }, '1000'],
    ['int', '1,000', { decimalSeparator: '.' }, '1000'],
    [DATE, '45356', { dateNumbers: 'spreadsheet' }, '2024-03-05'],
    [DATE, '45356', { dateNumbers: 'avro' }, '2094-03-07'],
    [DATE, '01/02/2024', { dateOrder: 'day-first' }, '2024-02-01'],
    [DATE, '01/02/2024', { dateOrder: 'month-first' }, '2024-01-02'],
    [MILLIS, '2027-07-01 12:00', BERLIN, '2027-07-01T10:00:00'],
    [MILLIS, '2027-07-01 12:00Z', BERLIN, '2027-07-01T12:00:00'],
    [MILLIS, '2027-03-28 03:00', BERLIN, '2027-03-28T01:00:00'],
    [MILLIS, '2027-10-31 02:30', { ...BERLIN, ambiguousTime: 'earlier' }, '2027-10-31T00:30:00'],
    [MILLIS, '2027-10-31 02:30', { ...BERLIN, ambiguousTime: 'later' }, '2027-10-31T01:30:00'],
    [MILLIS, '1970-01-01 00:00', { timeZone: 'Africa/Monrovia' }, '1970-01-01T00:44:30'],
    [logical('long', 'local-timestamp-millis'), '2027-07-01 12:00', BERLIN, '2027-07-01T12:00:00'],
  ])('%j %s under %j', (type, text, options, canonical) => {
    expect(read(type, text, options)).toBe(canonical);
  });

  test.each([
    ['long', 2n ** 63n - 1n, '9223372036854775807'],
    [decimal(4, 2), Uint8Array.of(0xff, 0x6a), '-1.50'],
    [decimal(10, 8), 0.00000025, '0.00000025'],
    ['float', Math.fround(0.1), '0.1'],
    [['float', 'double'], 16777217, '16777217'],
    [MICROS, new Date(-1), '1969-12-31T23:59:59.999'],
    [DATE, new Date('2024-03-05'), '2024-03-05'],
    ['bytes', Uint8Array.of(0, 255), 'AP8='],
    [
      { type: 'map', values: 'int' },
      new Map([
        ['b', 1],
        ['a', 2],
      ]),
      '{"a":2,"b":1}',
    ],
  ])('%j from the value %s', (type, given, canonical) => {
    expect(take(type, given)).toBe(canonical);
  });
});

describe('nothing is cut or guessed', () => {
  test.each([
    ['int', '2147483648', /from -2147483648 to 2147483647/],
    ['long', '1e999999999', /from -9223372036854775808/],
    ['int', '1.5', /whole number/],
    ['int', '1.000', /decimalSeparator/],
    ['int', '0x10', /whole number/],
    ['double', '1,234', /decimalSeparator/],
    ['double', '1,5', /decimalSeparator/],
    ['double', '1.5', /"," as its decimal separator/, { decimalSeparator: ',' }],
    ['double', '1e999', /too large/],
    ['float', '1e39', /too large/],
    [decimal(4, 2), '1.234', /2 digits after/],
    [decimal(4, 2), '100', /2 digits before/],
    [DATE, '01/02/2024', /dateOrder/],
    [DATE, '13/02/2024', /no such date/, { dateOrder: 'month-first' }],
    [DATE, '1/2/24', /century/],
    [DATE, '2023-02-29', /no such date/],
    [DATE, '2024-03-05 10:00', /no time of day/],
    [TIME, '0930', /time of day/],
    [DATE, '240305', /dateNumbers/],
    [MILLIS, '202403051200', /since 1970/],
    [TIME, '24:00:00', /time of day/],
    [TIME, '10:00+01:00', /no zone/],
    [MILLIS, '2024-03-05T09:00:00.1234Z', /keeps 3 digits/],
    [MILLIS, '2024-03-05 09:00 EST', /timestamp/],
    [MILLIS, '20240305', /milliseconds since 1970/],
    [MILLIS, '1504020530', /milliseconds since 1970/],
    [DATE, '45356', /dateNumbers/],
    [MILLIS, '9999-12-31T23:00:00-05:00', /outside 0001 to 9999/],
    [MILLIS, '2027-03-28 02:30', /skip this time/, BERLIN],
    [MILLIS, '2027-10-31 02:30', /repeat this time/, BERLIN],
    [logical('long', 'local-timestamp-millis'), '2024-03-05T09:00Z', /no zone/],
    [{ type: 'string', maxLength: 2 }, 'a😀c', /3 characters/],
    [{ type: 'enum', name: 'e', symbols: ['ab', 'AB'] }, 'Ab', /one of/],
    [{ type: 'array', items: 'int' }, '[1,', /ends too early/],
    [{ type: 'array', items: 'int' }, '['.repeat(100_000), /nested more than/],
  ])('%j refuses %s', (type, text, reason, options) => {
    expect(read(type, text, options).reason).toMatch(reason);
  });

  test.each([
    ['long', 2 ** 53, /bigint/],
    ['string', '\ud800', /surrogate/],
    [DATE, new Date('2024-03-05T10:00Z'), /midnight/],
    [MILLIS, new Date(NaN), /timestamp/],
  ])('%j refuses the value %s', (type, given, reason) => {
    expect(take(type, given).reason).toMatch(reason);
  });
});

test('a double reads back to itself, and a float does with at most nine digits', async () => {
  const [double, float] = [typeOf('double'), typeOf('float')];
  await fc.assert(
    fc.property(fc.double(), fc.float(), (wide, narrow) => {
      expect(double.toValue(double.fromText(double.fromValue(wide), {}))).toBe(wide);
      const text = float.fromValue(narrow, {});
      expect(Math.fround(float.toValue(text))).toBe(narrow);
      expect(text.replace(/e.*|\D/g, '').replace(/^0+|0+$/g, '').length).toBeLessThan(10);
    }),
    runs(3000),
  );
});

test('the JSON parser accepts what JSON.parse does, with the same result', async () => {
  const plain = (given) =>
    JSON.stringify(given, (_, member) =>
      member instanceof ExactNumber ? Number(member.text) : member,
    );
  const damaged = fc
    .tuple(fc.json(), fc.nat(), fc.constantFrom('', ...'",:[]{}\\0-e. \n'))
    .map(
      ([text, at, char]) =>
        text.slice(0, at % text.length) + char + text.slice((at % text.length) + 1),
    );
  await fc.assert(
    fc.property(fc.oneof(fc.json({ stringUnit: 'binary' }), damaged), (text) => {
      let expected;
      try {
        expected = plain(JSON.parse(text));
      } catch {
        expected = undefined;
      }
      const parsed = parseJson(text);
      expect(parsed instanceof Refusal ? undefined : plain(parsed)).toBe(expected);
    }),
    runs(3000),
  );
});

test('a float has the nearest of its shortest texts', async () => {
  const float = typeOf('float');
  const floats = fc.noBias(fc.float({ min: 2 ** -15, max: 2 ** 21, noNaN: true }));
  await fc.assert(
    fc.property(floats, (number) => {
      const texts = [6, 7, 8, 9].map((digits) => Number(number.toPrecision(digits)));
      expect(float.fromValue(number, {})).toBe(
        String(texts.find((text) => Math.fround(text) === number)),
      );
    }),
    runs(5000),
  );
});
