import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { LargeMap } from '../../src/dedupe/large-map.js';
import { IncrementalDeduper } from '../../src/index.js';
import { errorOf, runs, value } from '../support/helpers.js';
import { byKey, histories, KeyModel, KEYS, sorted } from '../support/key-model.js';

const create = (options) => value(IncrementalDeduper.create({ uniqueKeys: ['$.id'], ...options }));
const reopened = (deduper) =>
  value(IncrementalDeduper.restore(JSON.parse(JSON.stringify(value(deduper.save())))));

function winners(options, ...pushes) {
  const deduper = create(options);
  for (const records of pushes) value(deduper.push(records));
  return [...deduper.records()];
}

test('follows the model, also when it is saved and restored between pushes', async () => {
  await fc.assert(
    fc.property(histories, fc.boolean(), (history, saves) => {
      const model = new KeyModel();
      let deduper = create(KEYS);
      for (const input of history) {
        const { counts, changes, verdicts } = value(deduper.push(input));
        expect({ counts, changes: byKey(changes) }).toEqual(model.run(input));
        for (const verdict of new Set(verdicts))
          expect(verdicts.filter((other) => other === verdict)).toHaveLength(counts[verdict]);
        if (saves) deduper = reopened(deduper);
        expect(sorted([...deduper.records()])).toEqual(model.records);
        expect(deduper.size).toBe(model.records.length);
      }
    }),
    runs(300),
  );
});

test('gives each record its verdict, in order', () => {
  const deduper = create({ sortKeys: ['$.v'], deleted: { path: '$.gone', equals: true } });
  value(deduper.push([1, 2, 3, 4].map((id) => ({ id, v: 5 }))));
  const second = [
    { id: 1, v: 3 },
    { v: 5, id: 2, note: null },
    { id: 3, v: 6 },
    { id: 3, v: 7 },
    { id: 4, gone: true },
    { id: 5, v: 1 },
  ];
  expect(value(deduper.push(second)).verdicts.join(' ')).toBe(
    'stale unchanged stale updated deleted inserted',
  );
});

describe('unique keys', () => {
  test.each([
    ['parts that join alike', ['ab', 'c'], ['a', 'bc']],
    ['null and the empty string', [1, null], [1, '']],
    ['a number and its text', [1, 1], [1, '1']],
    ['integers past 2^53', [1, 9007199254740992n], [1, 9007199254740993n]],
    ['a date and its text', [1, new Date(0)], [1, new Date(0).toISOString()]],
    ['a separator in a value', ['a","b', 'c'], ['a', 'b","c']],
  ])('keep apart %s', (_, ...keys) => {
    const records = [...keys, ...keys].map((key) => ({ key }));
    expect(winners({ uniqueKeys: ['$.key[0]', '$.key[1]'] }, records)).toHaveLength(2);
  });

  test('take 1 and 1n, or a null and a missing part, as one', () => {
    const records = [{ id: 1, part: null }, { id: 1n }];
    expect(winners({ uniqueKeys: ['$.id', '$.part'] }, records)).toHaveLength(1);
  });

  test('with a shared prefix are each read from their own record', () => {
    const book = [{ a: 1 }, { b: 1 }, { a: 1, b: 1 }, { a: 1, title: 'again' }];
    expect(winners({ uniqueKeys: ['$.book[*].a', '$.book[*].b'] }, [{ book }])).toEqual([
      book[3],
      book[1],
      book[2],
    ]);
  });

  test('that are null in every part fail the push, which then changes nothing', () => {
    const deduper = create({ sortKeys: ['$.v'] });
    expect(errorOf(deduper.push([{ id: 1, v: 'a' }, { id: null }]))).toMatchObject({
      code: 'bad-row',
      location: { record: 2 },
    });
    expect(value(deduper.push([{ id: 1, v: 2 }])).verdicts).toEqual(['inserted']);
  });

  test.each([
    [{ uniqueKeys: [] }, 'at least one path'],
    [{ uniqueKeys: ['$.a['] }, 'character'],
    [{ uniqueKeys: ['$..id'] }, 'one value of a record'],
    [{ uniqueKeys: ['$.a[*].id', '$.b[*].id'] }, 'one record'],
    [{ uniqueKeys: ['$.id'], sortkeys: [] }, 'Did you mean "sortKeys"'],
    [{ uniqueKeys: ['$.id'], sortKeys: [{ path: '$.v', order: 'down' }] }, 'sortKeys.0.order'],
  ])('%j is refused', (options, words) => {
    expect(errorOf(IncrementalDeduper.create(options)).message).toContain(words);
  });
});

describe('sort keys', () => {
  test.each([
    ['numbers', 9, 10],
    ['big integers', 9007199254740992, 9007199254740993n],
    ['offsets', '2024-03-05T10:00:00+02:00', '2024-03-05T09:00:00Z'],
    ['times of day', '10:00+02:00', '09:00Z'],
    ['fractions', '2024-03-05T09:00:00Z', '2024-03-05T09:00:00.000001Z'],
    ['whole tens of seconds', '2024-03-05T09:00:09.5Z', '2024-03-05T09:00:10.000Z'],
    ['a Date and text', new Date('2024-03-05T08:00Z'), '2024-03-05 09:00:00'],
    ['code points', '\uffff', '😀'],
    ['null', null, -Infinity],
    ['booleans', false, true],
  ])('order %s', (_, ...values) => {
    const [lesser, greater] = values.map((v) => ({ id: 1, v }));
    expect(winners({ sortKeys: ['$.v'] }, [greater], [lesser])).toEqual([greater]);
    expect(winners({ sortKeys: ['$.v'] }, [lesser], [greater])).toEqual([greater]);
  });

  test('read text as the type that is given', () => {
    const records = ['10', '9'].map((v) => ({ id: 1, v }));
    expect(winners({ sortKeys: [{ path: '$.v', type: 'number' }] }, records)).toEqual([records[0]]);
  });

  test('keep their first type, also once restored', () => {
    const deduper = create({ sortKeys: ['$.v'] });
    value(deduper.push([{ id: 1, v: '2024-03-05' }]));
    expect(errorOf(reopened(deduper).push([{ id: 1, v: 5 }])).message).toMatch(
      /record 1, column "\$\.v", value "5": Expected a timestamp/,
    );
  });
});

test('sees a change in an object that the caller reuses', () => {
  const deduper = create();
  const record = { id: 1, tags: ['a'] };
  value(deduper.push([record]));
  record.tags.push('b');
  expect(value(deduper.push([record])).changes).toEqual([
    { kind: 'updated', record, before: { id: 1, tags: ['a'] } },
  ]);
});

test("compares instances of the caller's classes by their members, or by their JSON", () => {
  class Hidden {
    #text;
    constructor(text) {
      this.#text = text;
    }
    show() {
      return this.#text;
    }
  }
  class Id extends Hidden {
    toJSON() {
      return this.show();
    }
  }
  const deduper = create();
  const reused = Object.assign(new (class Row {})(), { id: new Id('a'), size: 1 });
  const verdictOf = (record) => value(deduper.push([record])).verdicts[0];
  expect([reused, { id: new Id('b') }, reused].map(verdictOf)).toEqual([
    'inserted',
    'inserted',
    'unchanged',
  ]);
  expect(verdictOf(Object.assign(reused, { size: 2 }))).toBe('updated');
  expect(['x', 'y'].map((text) => verdictOf({ id: 1, note: new Hidden(text) }))).toEqual([
    'inserted',
    'updated',
  ]);
  expect(errorOf(deduper.push([{ id: new Hidden('c') }])).code).toBe('bad-row');
});

test('saves the values that JSON lacks', () => {
  const record = {
    id: 2n ** 70n,
    at: new Date(5),
    bytes: Uint8Array.of(0, 255),
    odd: [NaN, -Infinity, ['bigint', '1']],
    byName: new Map([['a', new Set([1n])]]),
  };
  const deduper = create();
  value(deduper.push([record]));
  expect([...reopened(deduper).records()]).toEqual([record]);
  expect(value(reopened(deduper).push([record])).verdicts).toEqual(['unchanged']);
  for (const entry of [5, ['array', [1]]])
    expect(
      errorOf(IncrementalDeduper.restore({ ...value(deduper.save()), entries: [entry] })).code,
    ).toBe('corrupt');
});

test.each([0, '', false, 7])(
  'an instance that is saved as %j is unchanged after a restore',
  (form) => {
    const record = {
      id: 1,
      price: new (class {
        toJSON = () => form;
      })(),
    };
    const deduper = create();
    value(deduper.push([record]));
    expect(value(reopened(deduper).push([record])).verdicts).toEqual(['unchanged']);
  },
);

test('holds more keys than one Map can', () => {
  const map = new LargeMap(2);
  for (const key of [1, 2, 3, 4, 5]) map.add(key, key * 10);
  expect([[...map.values()], map.get(1), map.get(5), map.get(6)]).toEqual([
    [10, 20, 30, 40, 50],
    10,
    50,
    undefined,
  ]);
});
