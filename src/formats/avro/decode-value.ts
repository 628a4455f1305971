import { MAX_NESTING } from '../../base/limits.js';
import { STANDARD_SPELLING } from '../../model/values/spelling.js';
import { ExactNumber } from '../../model/values/value-type.js';
import type { Cursor } from './cursor.js';
import type { WireType } from './wire-type.js';

type WireScalar = Extract<WireType, { kind: 'scalar' }>;

/** Items may take no bytes, so their number needs a bound of its own. */
const MOST_EMPTY_ITEMS = 1_000_000;

/** A logical value in a form that keeps its meaning in a column of another unit or scale. */
function withMeaning({ type }: WireScalar, raw: unknown): unknown {
  const isFloat = type.kind === 'float' && Number.isFinite(raw);
  if (type.avro.logicalType === undefined && !isFloat) return raw;
  const canonical = type.fromValue(raw, STANDARD_SPELLING, 0);
  if (typeof canonical !== 'string') return raw;
  return type.kind === 'decimal' || type.kind === 'float'
    ? new ExactNumber(canonical, type.kind)
    : type.toValue(canonical);
}

function decodeItems<T>(cursor: Cursor, item: () => T): T[] {
  const items: T[] = [];
  for (let count = cursor.blockLength(); count > 0; count = cursor.blockLength()) {
    if (items.length + count > cursor.end + MOST_EMPTY_ITEMS) cursor.fail();
    while (count-- > 0 && !cursor.isBroken) items.push(item());
  }
  return items;
}

/** Any value as plain JavaScript. */
export function decodeValue(wire: WireType, cursor: Cursor, depth = 0): unknown {
  if (cursor.isBroken || depth > MAX_NESTING * 2) return cursor.fail();
  const inner = (type: WireType): unknown => decodeValue(type, cursor, depth + 1);
  switch (wire.kind) {
    case 'scalar': {
      const raw = cursor.scalar(wire.form, wire.size);
      return withMeaning(wire, raw instanceof Uint8Array ? raw.slice() : raw);
    }
    case 'enum':
      return wire.symbols[cursor.count(wire.symbols.length - 1)];
    case 'union':
      return inner(wire.branches[cursor.count(wire.branches.length - 1)]!);
    case 'array':
      return decodeItems(cursor, () => inner(wire.element));
    case 'map':
      return new Map(decodeItems(cursor, () => [cursor.text(), inner(wire.element)] as const));
    case 'record':
      return Object.fromEntries(wire.fields.map(([name, type]) => [name, inner(type)]));
  }
}
