export interface SortKey {
  readonly path: string;
  /** With `asc`, the default, the greatest value wins. With `desc` the least does. */
  readonly order?: 'asc' | 'desc' | 'ascending' | 'descending';
}

export interface DeleteMarker {
  readonly path: string;
  readonly equals: string | number | bigint | boolean;
}

export interface KeyOptions<Sort extends SortKey = SortKey> {
  /** JSONPaths to the values that together identify a record. */
  readonly uniqueKeys?: readonly string[];
  /** They decide, one after another, which version of a record wins. */
  readonly sortKeys?: readonly (string | Sort)[];
  /** Marks a record as a delete of its key. */
  readonly deleted?: DeleteMarker;
}

export function inFull<Sort extends SortKey>(key: string | Sort): Sort {
  return typeof key === 'string' ? ({ path: key } as Sort) : key;
}

export function isDescending({ order = 'asc' }: SortKey): boolean {
  return order.startsWith('desc');
}

export function pathsOf({ uniqueKeys = [], sortKeys = [], deleted }: KeyOptions): string[] {
  return [
    ...uniqueKeys,
    ...sortKeys.map((key) => inFull(key).path),
    ...(deleted ? [deleted.path] : []),
  ];
}
