import assert from 'node:assert/strict';
import { errAsync, okAsync, ResultAsync } from 'neverthrow';
import { LakeError } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import { DataStore } from '../lake/data-store.js';
import type { PipelineDefinition } from '../pipeline/definition.js';
import { Pipeline } from '../pipeline/pipeline.js';
import type { RunOptions } from '../pipeline/run-options.js';
import type { Delivery, Destination } from '../ports/destination.js';
import { MemoryFileStore } from '../store/memory-file-store.js';
import type { SyncOptions } from '../sync/sync.js';
import { codeOf, type ContractCheck, succeeds } from './checks.js';

/**
 * An empty target, and ways to reach it past the destination. Records have a `label` and perhaps a `note`,
 * and `lines` that each have a `sku`. In a graph, the IRIs of those predicates end in `#label` and so on.
 */
export interface DestinationUnderTest {
  /** Each call gives a new destination for the same target, as another process would have. */
  connect(): Destination;
  /** Every value of the field that is not null, once for each record or line. */
  values(field: 'label' | 'note' | 'sku'): Promise<string[]>;
  /** Puts in data of someone else's: a triple, or a table with a text column `label` and a row. */
  addForeignData(): Promise<void>;
  /** Drops the graph, the root table or the file, as a user might. */
  drop(): Promise<void>;
}

interface Item {
  readonly id: number;
  readonly label: string;
  readonly version?: number;
  readonly note?: string;
  readonly gone?: boolean;
  readonly lines?: readonly { readonly sku: string }[];
}

const LINE = { type: 'record', name: 'line', fields: [{ name: 'sku', type: 'string' }] };
const FIELDS = [
  { name: 'id', type: 'int' },
  { name: 'label', type: 'string' },
  { name: 'version', type: ['null', 'int'] },
  { name: 'gone', type: ['null', 'boolean'] },
  { name: 'lines', type: ['null', { type: 'array', items: LINE }] },
];
const BASE = 'https://example.org/';
const KEYED = {
  strategy: 'incremental-dedupe',
  uniqueKeys: ['$.id'],
  sortKeys: ['$.version'],
  deleted: { path: '$.gone', equals: true },
} as const;
const HOSTILE = [
  `'); DROP TABLE items; --`,
  '" } } ; DROP ALL ; INSERT DATA { <urn:a> <urn:b> "',
  '\\',
  '\\N',
  '\\.',
  '\\u0022 \\U0001F600 \\\\u005C',
  'a\tb\nc\rd\u0001',
  '_:b1 [] $1 ? é€😀',
  '',
];

function item(id: number, label: string, ...skus: string[]): Item {
  return { id, label, lines: skus.map((sku) => ({ sku })) };
}

/** A data set in a store of its own, and the target. */
class Trial {
  private constructor(
    private readonly target: DestinationUnderTest,
    private readonly store: DataStore,
    private readonly definition: Partial<PipelineDefinition>,
  ) {}

  static async of(
    target: DestinationUnderTest,
    definition: Partial<PipelineDefinition>,
  ): Promise<Trial> {
    return new Trial(target, await succeeds(DataStore.open(new MemoryFileStore())), definition);
  }

  get pipeline(): Pipeline {
    const schema = { type: 'record', name: 'items', fields: FIELDS };
    const common = {
      model: 'contract',
      entity: 'items',
      schema,
      keepRows: true,
      rdf: { base: BASE },
    };
    return Pipeline.create(this.store, { ...common, ...this.definition })._unsafeUnwrap();
  }

  changed(changes: Partial<PipelineDefinition>): Trial {
    return new Trial(this.target, this.store, { ...this.definition, ...changes });
  }

  async run(items: readonly Item[], options?: RunOptions): Promise<string> {
    return (await succeeds(this.pipeline.run(items, { allowShrink: true, ...options })))
      .commitToken;
  }

  sync(options?: SyncOptions, destination = this.target.connect()): ReturnType<Pipeline['sync']> {
    return this.pipeline.sync(destination, options);
  }

  async holds(labels: readonly string[], skus: readonly string[] = []): Promise<void> {
    assert.deepEqual((await this.target.values('label')).sort(), labels.toSorted());
    assert.deepEqual((await this.target.values('sku')).sort(), skus.toSorted());
  }

  async syncsTo(labels: readonly string[], skus?: readonly string[]): Promise<void> {
    await succeeds(this.sync());
    await this.holds(labels, skus);
  }
}

/** A destination whose deliveries fail once all of their data has been handed over. */
function failingLate(destination: Destination): Destination {
  const failure = (): Outcome<never> => errAsync(new LakeError('io', 'The store failed.'));
  const broken = (delivery: Delivery): Delivery => ({
    ...delivery,
    graph: () => delivery.graph().map((graph) => ({ ...graph, added: [...graph.added, failure] })),
    rows: () =>
      delivery
        .rows()
        .map((rows) => ({ ...rows, read: (taker) => rows.read(taker).andThen(failure) })),
  });
  return {
    label: destination.label,
    inspect: () => destination.inspect(),
    apply: (delivery) => destination.apply(broken(delivery)),
  };
}

/** The rules of `Destination`. Give each check a new, empty target. */
export const destinationContract: readonly ContractCheck<DestinationUnderTest>[] = [
  {
    name: 'reports the commit token, and applies no run twice',
    async check(target) {
      const trial = await Trial.of(target, { strategy: 'full-refresh-append' });
      await trial.run([item(1, 'a', 'a1')]);
      await trial.syncsTo(['a'], ['a1']);
      await trial.run([item(1, 'a', 'a1', 'a2')]);
      const commitToken = await trial.run([item(2, 'b')]);
      assert.equal((await succeeds(trial.sync())).commitToken, commitToken);
      assert.equal((await succeeds(target.connect().inspect())).commit?.commitToken, commitToken);
      assert.deepEqual((await succeeds(trial.sync())).applied, []);
      await trial.holds(['a', 'a', 'b'], ['a1', 'a1', 'a2']);
    },
  },
  {
    name: 'inserts, updates and deletes by key, with nested records',
    async check(target) {
      const trial = await Trial.of(target, KEYED);
      await trial.run([item(1, 'a', 'a1', 'a2'), item(2, 'b', 'b1'), item(10, 'c', 'c1')]);
      await trial.syncsTo(['a', 'b', 'c'], ['a1', 'a2', 'b1', 'c1']);
      await trial.run([item(1, 'A', 'A1'), { ...item(2, ''), gone: true }]);
      await trial.run([item(4, 'd', 'd1'), { ...item(9, ''), gone: true }]);
      await trial.syncsTo(['A', 'c', 'd'], ['A1', 'c1', 'd1']);
      await trial.run([1, 4, 10].map((id) => ({ ...item(id, ''), gone: true })));
      await trial.syncsTo([]);
      assert.deepEqual((await succeeds(trial.sync())).applied, []);
    },
  },
  {
    name: 'takes a null in a key for a value of its own',
    async check(target) {
      const trial = await Trial.of(target, {
        ...KEYED,
        uniqueKeys: ['$.id', '$.version'],
        sortKeys: [],
      });
      await trial.run([
        item(1, 'a', 'a1'),
        { ...item(1, 'b', 'b1'), version: 0 },
        item(2, 'c', 'c1'),
      ]);
      await trial.syncsTo(['a', 'b', 'c'], ['a1', 'b1', 'c1']);
      await trial.run([item(1, 'A', 'A1'), { ...item(2, ''), gone: true }]);
      await trial.syncsTo(['A', 'b'], ['A1', 'b1']);
    },
  },
  {
    name: 'replaces all in a full refresh, and after a rollback',
    async check(target) {
      const trial = await Trial.of(target, {});
      await trial.run([item(1, 'a', 'a1'), item(2, 'b')]);
      await trial.syncsTo(['a', 'b'], ['a1']);
      await trial.run([item(2, 'b'), item(3, 'c', 'c1')]);
      await trial.syncsTo(['b', 'c'], ['c1']);
      await succeeds(trial.pipeline.rollback(1));
      await trial.syncsTo(['a', 'b'], ['a1']);
    },
  },
  {
    name: 'replaces one slice, and leaves the others',
    async check(target) {
      const trial = await Trial.of(target, { strategy: 'incremental-drop-and-load' });
      const slice = "tue's";
      await trial.run([item(1, 'a', 'a1')], { slice: 'mon' });
      await trial.run([item(2, 'b', 'b1'), item(3, 'c')], { slice });
      await trial.syncsTo(['a', 'b', 'c'], ['a1', 'b1']);
      await trial.run([item(4, 'd', 'd1')], { slice });
      await trial.syncsTo(['a', 'd'], ['a1', 'd1']);
      await trial.run([], { slice: 'mon' });
      await trial.syncsTo(['d'], ['d1']);
    },
  },
  {
    name: 'keeps what another slice says about the same subject',
    async check(target) {
      const rdf = { base: BASE, subject: 'item/{id}' };
      const trial = await Trial.of(target, { strategy: 'incremental-drop-and-load', rdf });
      await trial.run([item(1, 'a', 'a1')], { slice: 'mon' });
      await trial.run([item(1, 'b', 'b1')], { slice: 'tue' });
      await trial.syncsTo(['a', 'b'], ['a1', 'b1']);
      await trial.run([item(2, 'c')], { slice: 'tue' });
      await trial.syncsTo(['a', 'c'], ['a1']);
    },
  },
  {
    name: 'follows a new field, a wider type and other keys',
    async check(target) {
      const trial = await Trial.of(target, KEYED);
      await trial.run([item(1, 'a', 'a1')]);
      await trial.syncsTo(['a'], ['a1']);
      const fields = [...FIELDS, { name: 'note', type: ['null', 'string'] }];
      const wider = trial.changed({ schema: { type: 'record', name: 'items', fields } });
      await wider.run([{ ...item(2, 'b'), note: 'new' }]);
      await wider.syncsTo(['a', 'b'], ['a1']);
      assert.deepEqual(await target.values('note'), ['new']);

      const longer = [{ name: 'id', type: 'long' }, ...fields.slice(1)];
      const widest = trial.changed({ schema: { type: 'record', name: 'items', fields: longer } });
      await widest.run([item(2 ** 40, 'c', 'c1')]);
      await widest.syncsTo(['a', 'b', 'c'], ['a1', 'c1']);

      const rekeyed = widest.changed({ uniqueKeys: ['$.label'] });
      await rekeyed.run([item(1, 'x', 'x1'), item(1, 'y')], { rebuild: true });
      await rekeyed.syncsTo(['x', 'y'], ['x1']);
    },
  },
  {
    name: 'catches up when it was dropped, or is behind the kept history',
    async check(target) {
      const trial = await Trial.of(target, KEYED);
      await trial.run([item(1, 'a', 'a1')]);
      await trial.syncsTo(['a'], ['a1']);
      await target.drop();
      await trial.syncsTo(['a'], ['a1']);
      await trial.run([{ ...item(1, ''), gone: true }, item(2, 'b', 'b1')]);
      await trial.run([item(3, 'c')]);
      await succeeds(trial.pipeline.prune({ keepRuns: 1 }));
      await trial.syncsTo(['b', 'c'], ['b1']);
    },
  },
  {
    name: "refuses someone else's data, unless it is told to take over",
    async check(target) {
      const [first, second] = [await Trial.of(target, {}), await Trial.of(target, KEYED)];
      await first.run([item(1, 'a', 'a1')]);
      await second.run([item(1, 'b')]);
      await target.addForeignData();
      assert.equal(await codeOf(first.sync()), 'not-owner');
      await succeeds(first.sync({ takeOver: true }));
      assert.equal(await codeOf(second.sync()), 'not-owner');
      await first.holds(['a'], ['a1']);
      await succeeds(second.sync({ takeOver: true }));
      assert.equal(await codeOf(first.sync()), 'not-owner');
      await second.holds(['b']);
    },
  },
  {
    name: 'refuses data that came after it was inspected, and serves only one of two data sets that race',
    async check(target) {
      const [first, second] = [await Trial.of(target, {}), await Trial.of(target, {})];
      await first.run([item(1, 'a')]);
      await second.run([item(1, 'a')]);
      const real = target.connect();
      const apply = (delivery: Delivery): ReturnType<Destination['apply']> =>
        ResultAsync.fromSafePromise(target.addForeignData()).andThen(() => real.apply(delivery));
      const late = { label: real.label, inspect: () => real.inspect(), apply };
      assert.equal(await codeOf(first.sync({}, late)), 'not-owner');
      await target.drop();
      const codes = await Promise.all([first, second].map((trial) => codeOf(trial.sync())));
      assert.notDeepEqual(codes, ['ok', 'ok']);
    },
  },
  {
    name: 'keeps its data and its token when a delivery fails',
    async check(target) {
      const trial = await Trial.of(target, KEYED);
      const commitToken = await trial.run([item(1, 'a', 'a1')]);
      assert.equal(await codeOf(trial.sync({}, failingLate(target.connect()))), 'io');
      await trial.syncsTo(['a'], ['a1']);
      for (const rebuild of [false, true]) {
        await trial.run([item(1, 'b', 'b1')], { rebuild });
        assert.equal(await codeOf(trial.sync({}, failingLate(target.connect()))), 'io');
        assert.equal((await succeeds(target.connect().inspect())).commit?.commitToken, commitToken);
        await trial.holds(['a'], ['a1']);
      }
      await trial.syncsTo(['b'], ['b1']);
    },
  },
  {
    name: 'applies a run once when a second caller acts on what it saw before',
    async check(target) {
      const trial = await Trial.of(target, { strategy: 'full-refresh-append' });
      await trial.run([item(1, 'a')]);
      await trial.syncsTo(['a']);
      const late = target.connect();
      const seen = [await succeeds(late.inspect())];
      await trial.run([item(2, 'b')]);
      await trial.syncsTo(['a', 'b']);
      const stale: Destination = {
        label: late.label,
        inspect: () => (seen.length > 0 ? okAsync(seen.pop()!) : late.inspect()),
        apply: (delivery) => late.apply(delivery),
      };
      assert.deepEqual((await succeeds(trial.sync({}, stale))).applied, []);
      await trial.holds(['a', 'b']);
    },
  },
  {
    name: 'keeps quotes, backslashes and fragments of queries as text',
    async check(target) {
      const trial = await Trial.of(target, { ...KEYED, uniqueKeys: ['$.label'] });
      const items = (suffix: string): Item[] =>
        HOSTILE.map((text, id) => item(id, text, text + suffix));
      await trial.run(items(''));
      await trial.syncsTo(HOSTILE, HOSTILE);
      await trial.run(items('!'));
      await trial.syncsTo(
        HOSTILE,
        HOSTILE.map((text) => `${text}!`),
      );
    },
  },
];
