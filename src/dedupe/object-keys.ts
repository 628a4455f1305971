import { LakeError, quote } from '../base/errors.js';
import { badCell } from '../model/batch.js';
import { isObject } from '../model/values/nested.js';
import { Refusal, showValue } from '../model/values/value-type.js';
import { inFull, isDescending, type KeyOptions, type SortKey } from './key-options.js';
import type { KeyPaths, Route } from './key-paths.js';
import { keyText, normalized, valueAt } from './plain-values.js';
import { compareNulls, NO_KEY, type Ranking } from './rules.js';
import {
  compareSortValues,
  type SortType,
  sortTypeOf,
  type SortValue,
  toSortValue,
} from './sort-values.js';

export interface TypedSortKey extends SortKey {
  /** By default that of the first value. Text in ISO 8601 is a timestamp. */
  readonly type?: SortType;
}

/** One version of a record. A tombstone has no record. */
export interface ObjectVersion {
  record: object | undefined;
  sortValues: readonly (SortValue | null)[];
}

export type ObjectKey = number | string;

const NO_SORT_VALUES: ObjectVersion['sortValues'] = [];

/** Reads the keys of plain objects, and ranks their versions. */
export class ObjectKeys implements Ranking<ObjectVersion> {
  /** Each is fixed by the sort key's option, or else by its first value. */
  sortTypes: (SortType | undefined)[];
  private readonly unique: readonly Route[];
  private readonly sort: readonly { path: string; route: Route; sign: number }[];
  private readonly marker: { route: Route; equals: unknown } | undefined;

  constructor(
    { uniqueKeys = [], sortKeys = [], deleted }: KeyOptions<TypedSortKey>,
    { routes }: KeyPaths,
  ) {
    const sortsBy = sortKeys.map(inFull);
    this.unique = uniqueKeys.map((path) => routes.get(path)!);
    this.sort = sortsBy.map((key) => ({
      path: key.path,
      route: routes.get(key.path)!,
      sign: isDescending(key) ? -1 : 1,
    }));
    this.sortTypes = sortsBy.map(({ type }) => type);
    this.marker = deleted && {
      route: routes.get(deleted.path)!,
      equals: normalized(deleted.equals),
    };
  }

  keyOf(record: unknown): ObjectKey | LakeError {
    if (!isObject(record))
      return new LakeError('bad-row', `Expected an object, but found ${showValue(record)}.`);
    let key = '';
    let hasValue = false;
    for (const route of this.unique) {
      const value = normalized(valueAt(record, route));
      if (typeof value === 'number' && this.unique.length === 1) return value;
      hasValue ||= value !== null;
      key += `${keyText(value)},`;
    }
    return hasValue ? key : new LakeError('bad-row', NO_KEY);
  }

  versionOf(record: object): ObjectVersion | LakeError {
    const { marker, sort, sortTypes } = this;
    const sortValues = new Array<SortValue | null>(sort.length);
    for (let index = 0; index < sort.length; index++) {
      const { route, path } = sort[index]!;
      const value = valueAt(record, route);
      const read =
        value === null ? null : toSortValue(value, (sortTypes[index] ??= sortTypeOf(value)));
      if (read instanceof Refusal) {
        const type = sortTypes[index];
        const advice = type
          ? ` The sort key's type is ${quote(type)}; its "type" option sets it.`
          : '';
        return badCell(read, path, showValue(value), advice);
      }
      sortValues[index] = read;
    }
    const isDelete = marker && normalized(valueAt(record, marker.route)) === marker.equals;
    return {
      record: isDelete ? undefined : record,
      sortValues: sort.length === 0 ? NO_SORT_VALUES : sortValues,
    };
  }

  compare(a: ObjectVersion, b: ObjectVersion): number {
    for (let index = 0; index < this.sort.length; index++) {
      const first = a.sortValues[index] ?? null;
      const second = b.sortValues[index] ?? null;
      const order =
        first === null || second === null
          ? compareNulls(first === null, second === null)
          : compareSortValues(first, second) * this.sort[index]!.sign;
      if (order !== 0) return order;
    }
    return 0;
  }

  isDelete({ record }: ObjectVersion): boolean {
    return record === undefined;
  }

  lacksSortValue({ sortValues }: ObjectVersion): boolean {
    return sortValues.every((value) => value === null);
  }
}
