import * as fc from 'fast-check';
import { BASE, schemaOf, value } from './helpers.js';

// The rules for keys, written naively, and records that put them to the test.

const nullable = (type) => ['null', type];
const LINE = { type: 'record', name: 'line', fields: [{ name: 'sku', type: 'string' }] };

export const KEYS = {
  uniqueKeys: ['$.shop', '$.id'],
  sortKeys: ['$.version', { path: '$.rank', order: 'desc' }],
  deleted: { path: '$.op', equals: 'delete' },
};

export const KEYED = {
  ...KEYS,
  strategy: 'incremental-dedupe',
  schema: schemaOf({
    shop: nullable('string'),
    id: 'int',
    version: nullable('int'),
    rank: nullable('double'),
    op: 'string',
    lines: { type: 'array', items: LINE },
  }),
  rdf: { base: BASE },
};

const orNull = (arbitrary) => fc.option(arbitrary, { freq: 3 });

export const versions = fc.record(
  {
    shop: fc.constantFrom(null, '', 'a'),
    id: fc.integer({ min: 0, max: 2 }),
    version: orNull(fc.constantFrom(-10, -9, 9, 10)),
    rank: orNull(fc.constantFrom(0.5, 2)),
    op: fc.constantFrom('put', 'put', 'delete'),
    lines: fc.array(fc.record({ sku: fc.constantFrom('x', 'y') }, { noNullPrototype: true }), {
      maxLength: 2,
    }),
  },
  { noNullPrototype: true },
);

export const histories = fc.array(fc.array(versions, { maxLength: 40, size: 'max' }), {
  minLength: 1,
  maxLength: 7,
});

export const keyOf = ({ shop, id }) => JSON.stringify([shop, id]);
export const sorted = (records) => records.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
const rankOf = ({ version, rank }) => [version ?? -Infinity, rank === null ? -Infinity : -rank];
const isAtLeast = (a, b) => a[0] > b[0] || (a[0] === b[0] && a[1] >= b[1]);

export class KeyModel {
  /** By key, the sort values that stand, and the record unless it is deleted. */
  state = new Map();

  get records() {
    return sorted([...this.state.values()].flatMap(({ record }) => record ?? []));
  }

  /** Gives the counts and the changes of a run. */
  run(input, { deleteMissing = false } = {}) {
    const before = new Map(this.state);
    const won = new Set();
    for (const record of input) {
      const stored = this.state.get(keyOf(record));
      const isDelete = record.op === 'delete';
      const isBlind = isDelete && record.version === null && record.rank === null;
      const rank = isBlind && stored ? stored.rank : rankOf(record);
      if (stored && !isAtLeast(rank, stored.rank)) continue;
      this.state.set(keyOf(record), { rank, record: isDelete ? undefined : record });
      won.add(keyOf(record));
    }
    const present = new Set(input.map(keyOf));
    const missing = [...before].filter(
      ([key, { record }]) => deleteMissing && record && !present.has(key),
    );
    for (const [key, { rank }] of missing) this.state.set(key, { rank });

    const counts = { inserted: 0, updated: 0, unchanged: 0, deleted: 0 };
    const changes = [];
    for (const key of [...won, ...missing.map(([name]) => name)].sort()) {
      const [was, is] = [before, this.state].map((state) => state.get(key)?.record);
      if (JSON.stringify(was) === JSON.stringify(is)) counts.unchanged++;
      else if (was && is) changes.push({ kind: 'updated', record: is, before: was });
      else changes.push({ kind: is ? 'inserted' : 'deleted', record: is ?? was });
    }
    for (const { kind } of changes) counts[kind]++;
    const { length: read } = input;
    const others = { rejected: 0, filtered: 0, missing: missing.length };
    return { counts: { read, ...counts, stale: read - won.size, ...others }, changes };
  }
}

export const byKey = (changes) =>
  changes
    .map(({ kind, record, before }) => (before ? { kind, record, before } : { kind, record }))
    .sort((a, b) => (keyOf(a.record) < keyOf(b.record) ? -1 : 1));

export async function collect(batches) {
  const all = [];
  for await (const batch of batches) all.push(...value(batch));
  return all;
}

export async function firstError(batches) {
  for await (const batch of batches) if (batch.isErr()) return batch.error;
  throw new Error('Expected an error, but every batch was read.');
}
