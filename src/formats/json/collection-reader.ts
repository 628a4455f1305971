import { Byte } from '../../base/bytes.js';
import type { Slot, SpanReader, ValueType } from '../../model/values/value-type.js';
import { buildTable } from '../../table/build-table.js';
import { ElementReader, type ElementRules, elementTable } from './element-reader.js';

/** Each level of arrays and maps copies its text once more, so deeper ones take the complete path. */
const DEEPEST = 12;

/** Null if the elements have no table. */
function readerOf(element: Slot, rules: ElementRules): ElementReader | null {
  const { type } = element;
  const isRecord = type.kind === 'record';
  const table = isRecord
    ? buildTable('', type).unwrapOr(undefined)
    : elementTable('element', 'element', element);
  return table ? new ElementReader(table, isRecord, rules) : null;
}

/** Sets the cell of an array or a map from its JSON, without making objects of it. */
export function collectionReader(type: ValueType, rules: ElementRules): SpanReader | undefined {
  if (!('element' in type) || type.maxLength !== undefined) return undefined;
  if (rules.isCanonical)
    return (batch, start, end, cell) => (batch.setSpecial(cell, start, end), true);
  if (rules.depth >= DEEPEST) return undefined;
  const { kind, element } = type;
  const opener = kind === 'array' ? Byte.OpenBracket : Byte.OpenBrace;
  // Made when first needed, since a recursive type has many places that no input reaches.
  let elements: ElementReader | null | undefined;
  return (batch, start, end, cell) => {
    const { data } = batch;
    if (data.bytes[start] !== opener) return false;
    if (elements === undefined) elements = readerOf(element, rules);
    const copy = data.length;
    const isRead =
      kind === 'array'
        ? elements?.appendArray(data, start, end, element.nullable)
        : elements?.appendMap(data, start, end, element.nullable);
    if (isRead) batch.setSpecial(cell, copy, data.length);
    return isRead === true;
  };
}
