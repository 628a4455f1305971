import { nestedRules, slotToJson } from './nested.js';
import { type CollectionType, Refusal, type Slot } from './value-type.js';

export function arrayType(element: Slot): CollectionType {
  return {
    kind: 'array',
    element,
    ...nestedRules<unknown[]>('an array', Array.isArray, (values, spelling, depth) => {
      let json = '[';
      for (let index = 0; index < values.length; index++) {
        const item = slotToJson(element, values[index], spelling, depth);
        if (item instanceof Refusal) return item.within(`[${index}]`);
        json += index === 0 ? item : `,${item}`;
      }
      return `${json}]`;
    }),
  };
}
