import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { typeName } from './shapes.js';

/** A shape's seeded rows, without end, as CSV cells. */
export function* cellsOf({ columns }) {
  const generator = xoroshiro128plus(2027);
  const random = () => (generator.next() >>> 0) / 2 ** 32;
  for (let row = 0; ; row++) yield columns.map(([, , cell]) => cell(random, row));
}

const unquoted = (cell) => (cell.startsWith('"') ? cell.slice(1, -1).replaceAll('""', '"') : cell);

/** The same row as an object. `time` turns a Date into the form wanted. */
export function recordOf({ columns }, cells, time = (date) => date) {
  const converters = {
    string: unquoted,
    double: (cell) => Number(cell) + 0,
    array: JSON.parse,
    'timestamp-millis': (cell) => time(new Date(cell)),
  };
  return Object.fromEntries(
    columns.map(([field, type], index) => [
      field,
      converters[typeName(type)]?.(cells[index]) ?? cells[index],
    ]),
  );
}
