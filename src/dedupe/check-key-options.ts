import * as v from 'valibot';
import { type OptionRules, optionsOf } from '../base/options.js';
import type { DeleteMarker, KeyOptions, SortKey } from './key-options.js';

// Apart from the options' types, so that workers need not load the validator.

export const sortKeyRules: OptionRules<SortKey> = {
  path: v.string(),
  order: v.optional(v.picklist(['asc', 'desc', 'ascending', 'descending'])),
};

export const pathList = v.pipe(v.array(v.string()), v.nonEmpty('must have at least one path.'));

export function keyRules<Sort extends SortKey>(
  sortKey: OptionRules<Sort>,
): OptionRules<KeyOptions<Sort>> {
  const inFull = optionsOf(sortKey);
  return {
    uniqueKeys: v.optional(pathList),
    sortKeys: v.optional(v.array(v.lazy((key) => (typeof key === 'string' ? v.string() : inFull)))),
    deleted: v.optional(
      optionsOf<DeleteMarker>({
        path: v.string(),
        equals: v.union([v.string(), v.number(), v.bigint(), v.boolean()]),
      }),
    ),
  };
}
