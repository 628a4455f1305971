import type { ByteBuffer } from '../../base/byte-buffer.js';
import { Byte } from '../../base/bytes.js';
import { readDouble } from './read-digits.js';
import type { ScalarType } from './value-type.js';

/** Orders two canonical texts that lie in one buffer, as their values are ordered. */
export type Order = (data: ByteBuffer, a: number, aEnd: number, b: number, bEnd: number) => number;

/** By code point. It also orders ISO dates and times, booleans, UUIDs and hex. */
export const compareBytes: Order = ({ bytes, view }, a, aEnd, b, bEnd) => {
  const shared = Math.min(aEnd - a, bEnd - b);
  let index = 0;
  while (index + 4 <= shared && view.getInt32(a + index) === view.getInt32(b + index)) index += 4;
  while (index < shared && bytes[a + index] === bytes[b + index]) index++;
  return index < shared ? bytes[a + index]! - bytes[b + index]! : aEnd - a - (bEnd - b);
};

/** Numbers of one scale have no leading zeros, so the longer is the larger. */
const compareFixedPoint: Order = (data, a, aEnd, b, bEnd) => {
  const isNegative = data.bytes[a] === Byte.Minus;
  if (isNegative !== (data.bytes[b] === Byte.Minus)) return isNegative ? -1 : 1;
  const bySize = aEnd - a - (bEnd - b) || compareBytes(data, a, aEnd, b, bEnd);
  return isNegative ? 0 - bySize : bySize;
};

/** NaN is the greatest number, as it is in SQL. */
export function compareNumbers(a: number | bigint, b: number | bigint): number {
  return a < b ? -1 : a > b ? 1 : Number(Number.isNaN(a)) - Number(Number.isNaN(b));
}

export function orderOf(type: ScalarType): Order {
  switch (type.kind) {
    case 'integer':
    case 'decimal':
      return compareFixedPoint;
    case 'float':
    case 'double':
      return (data, a, aEnd, b, bEnd) =>
        compareNumbers(readDouble(data, a, aEnd), readDouble(data, b, bEnd));
    case 'enum': {
      const places = new Map((type.avro.symbols as string[]).map((name, place) => [name, place]));
      return (data, a, aEnd, b, bEnd) =>
        places.get(data.text(a, aEnd))! - places.get(data.text(b, bEnd))!;
    }
    case 'bytes':
      return (data, a, aEnd, b, bEnd) => {
        const [first, second] = [atob(data.text(a, aEnd)), atob(data.text(b, bEnd))];
        return first < second ? -1 : Number(first > second);
      };
    default:
      return compareBytes;
  }
}
