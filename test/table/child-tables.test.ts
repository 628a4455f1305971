import { expect, test } from 'vitest';
import { AvroTableMapper } from '../../src/index.js';
import { errorOf, schemaOf, tableOf, value } from '../support/helpers.js';

const listOf = (name, types) => ({ type: 'array', items: ['null', schemaOf(types, {}, name)] });
const table = tableOf({
  id: 'long',
  tags: { type: 'array', items: 'string' },
  cart: [
    'null',
    schemaOf(
      {
        lines: listOf('line', {
          id: 'string',
          parts: listOf('part', { size: 'int', more: { type: 'array', items: 'part' } }),
        }),
      },
      {},
      'cart',
    ),
  ],
});
const namesOf = (tree) => [
  `${tree.table.name}(${tree.table.columns.map(({ name }) => name)})`,
  ...tree.children.flatMap(namesOf),
];

test("arrays of records become tables with their parent's key and their position", () => {
  const tree = value(AvroTableMapper.withChildren(table, { keys: ['id'] }));
  expect(namesOf(tree)).toEqual([
    'thing(id,tags)',
    'thing_cart_lines(thing_id,cart_lines_position,id)',
    'thing_cart_lines_parts(thing_id,cart_lines_position,parts_position,size,more)',
  ]);
  const record = {
    id: 7,
    tags: ['a'],
    cart: { lines: [null, { id: 'x', parts: [{ size: 1, more: [] }] }] },
  };
  expect(value(AvroTableMapper.flattenAll(tree, record))).toEqual({
    thing: [{ id: 7, tags: '["a"]' }],
    thing_cart_lines: [{ thing_id: 7, cart_lines_position: 1, id: 'x' }],
    thing_cart_lines_parts: [
      { thing_id: 7, cart_lines_position: 1, parts_position: 0, size: 1, more: '[]' },
    ],
  });
  expect(
    value(AvroTableMapper.flattenAll(tree, { id: 8, tags: [], cart: null })).thing_cart_lines,
  ).toEqual([]);
  expect(
    errorOf(AvroTableMapper.flattenAll(tree, { id: 8, tags: [], cart: { lines: [5] } })).location
      .column,
  ).toBe('cart_lines[0]');
});

test('a child table needs a key that exists', () => {
  expect(errorOf(AvroTableMapper.withChildren(table)).message).toMatch(/primaryKey/);
  expect(errorOf(AvroTableMapper.withChildren(table, { keys: ['idd'] })).message).toMatch(
    /Did you mean "id"/,
  );
});
