import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { JsonPath, Pipeline } from '../../src/index.js';
import { trickyText } from '../support/arbitraries.js';
import { errorOf, runs, value } from '../support/helpers.js';
import { DEFINITION, memoryStore } from '../support/pipelines.js';

const document = {
  '@id': 'top',
  "it's; a]^": 1,
  rows: [
    { n: 1, tag: 'a', at: { x: 5 } },
    { n: 2, tag: 'b', gone: null },
    { n: 2n ** 60n, tag: 'c' },
  ],
};
const select = (path, given = document) => value(JsonPath.parse(path)).select(given);

test.each([
  ['$', [document]],
  ['$.@id', ['top']],
  ["$['@id', \"it's; a]^\", 'it\\'s; a]^']", ['top', 1, 1]],
  ['$.rows[*].tag', ['a', 'b', 'c']],
  ['$.rows[-1].tag', ['c']],
  ['$.rows[1:].tag', ['b', 'c']],
  ['$.rows[::-2].tag', ['c', 'a']],
  ['$.rows[1:0:-1].tag', ['b']],
  ['$..x', [5]],
  ['$..rows.length()', [3]],
  ['$.rows[?@.n<2].tag', ['a']],
  ['$.rows[?(@.at.x >= 5 || @.tag == "c")].tag', ['a', 'c']],
  ["$.rows[?(!(@.at) && @.tag != 'c')].tag", ['b']],
  ['$.rows[?(@.gone == null)].tag', ['b']],
  ['$.rows[?(@.n == 1152921504606846976)].tag', ['c']],
  ['$.rows[?(@.n == 1152921504606846977)].tag', []],
  ['$.rows[?(@.tag < 5)]', []],
  ['$.constructor', []],
])('%s', (path, expected) => {
  expect(select(path)).toEqual(expected);
});

test.each([
  ['rows', 1],
  ['$.', 3],
  ['$.rows[', 8],
  ['$.rows[*', 9],
  ['$.rows[a]', 8],
  ['$.rows]', 7],
  ["$['a]", 3],
  ['$.rows[?(@.n = 1)]', 14],
  ['$[?(!@.n == 1)]', 6],
  ['$[?(process.exit())]', 5],
])('%s is refused at character %d, when the definition is created', async (records, position) => {
  expect(errorOf(Pipeline.create(await memoryStore(), { ...DEFINITION, records }))).toMatchObject({
    code: 'invalid-path',
    message: expect.stringContaining(`at character ${position}.`),
  });
});

test('no text makes it throw or hang', async () => {
  const piece = fc.constantFrom(...'$.[]()?@*:,\'"!<=&|\\ a1-', '..', 'length()');
  await fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 12 }), (text) => {
      const parsed = JsonPath.parse(`$${text}`);
      expect(
        parsed.isOk()
          ? Array.isArray(parsed.value.select(document))
          : parsed.error.code === 'invalid-path',
      ).toBe(true);
    }),
    runs(3000),
  );
  expect(errorOf(JsonPath.parse(`$[?${'('.repeat(100_000)}`)).message).toMatch(/nesting/);
});

test('the paths of sample records come with their types, and whether each could be a key', () => {
  const records = [
    { id: 1, note: null, lines: [{ sku: 'a' }, { sku: 'b' }], 'a b': true },
    { id: 2, note: 'x', lines: [{ sku: 'c' }], 'a b': true },
  ];
  expect(
    JsonPath.list(records).map(({ path, types, isUnique }) => [path, types.join(), isUnique]),
  ).toEqual([
    ['$.id', 'number', true],
    ['$.note', 'null,string', false],
    ['$.lines', 'array', false],
    ['$.lines[*]', 'object', false],
    ['$.lines[*].sku', 'string', true],
    ['$["a b"]', 'boolean', false],
  ]);
});

test('a listed path selects the value that it was listed for', async () => {
  await fc.assert(
    fc.property(trickyText, (key) => {
      expect(select(JsonPath.list([{ [key]: 7 }])[0].path, { [key]: 7 })).toEqual([7]);
    }),
    runs(500),
  );
});
