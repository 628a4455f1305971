import { quote } from '../../base/errors.js';
import { isObject, nestedRules, slotToJson } from './nested.js';
import { entriesOf } from './record.js';
import { wellFormedText } from './string.js';
import { type CollectionType, Refusal, type Slot } from './value-type.js';

/** Canonical text has its keys sorted, since a map has no order. */
export function mapType(element: Slot): CollectionType {
  return {
    kind: 'map',
    element,
    ...nestedRules('an object', isObject, (map, spelling, depth) => {
      const members: string[] = [];
      let previous: string | undefined;
      for (const [key, value] of entriesOf(map).sort((a, b) => (a[0] < b[0] ? -1 : 1))) {
        if (key === previous) return new Refusal(`Two keys of the Map are ${quote(key)} as text.`);
        previous = key;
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
