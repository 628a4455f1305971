import { isObject, type JsonObject, nestedRules, slotToJson } from './nested.js';
import { wellFormedText } from './string.js';
import { type CollectionType, Refusal, type Slot } from './value-type.js';

function sortedEntries(map: JsonObject): [string, unknown][] {
  const entries: [string, unknown][] =
    map instanceof Map
      ? Array.from(map, ([key, value]) => [String(key), value])
      : Object.entries(map);
  return entries.sort((a, b) => (a[0] < b[0] ? -1 : 1));
}

/** Canonical text has its keys sorted, since a map has no order. */
export function mapType(element: Slot): CollectionType {
  return {
    kind: 'map',
    element,
    ...nestedRules('an object', isObject, (map, spelling, depth) => {
      const members: string[] = [];
      for (const [key, value] of sortedEntries(map)) {
        const checkedKey = wellFormedText(key);
        const json =
          checkedKey instanceof Refusal ? checkedKey : slotToJson(element, value, spelling, depth);
        if (json instanceof Refusal) return json.within(`[${JSON.stringify(key)}]`);
        members.push(`${JSON.stringify(key)}:${json}`);
      }
      return `{${members.join(',')}}`;
    }),
  };
}
