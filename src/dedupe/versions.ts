import { ByteBuffer, grown } from '../base/byte-buffer.js';
import { Batch } from '../model/batch.js';
import type { Table } from '../model/table.js';
import { Kind, packedHash, packedKind, packedLength, unpackRow } from './packed-rows.js';
import { HASHES, type RowKeys } from './row-keys.js';
import { Contest, type Ranking } from './rules.js';
import { sortByHash } from './sort-by-hash.js';

/** Adds the row that lies at `at` in the batch's own buffer. */
export type RowReader = (batch: Batch, at: number) => void;

/** The origin of rows that are arriving. Stored ones have the number of their reader. */
export const ARRIVING = -1;

const enum Cache {
  Line = 64,
}

/** The numbers from `first` up to `count`, and then those before it. */
function fillFrom(numbers: Int32Array, first: number, count: number): void {
  for (let place = 0; place < count; place++) {
    const number = (first + place) | 0;
    numbers[place] = number < count ? number : number - count;
  }
}

/**
 * Encoded rows in one buffer, sorted by hash and then by arrival. A version is known by its place in
 * that order. Only versions that share a hash are decoded, to tell their keys apart and to rank them.
 */
export class Versions implements Ranking<number> {
  readonly data = new ByteBuffer();
  count = 0;
  /** The versions of the hash that is open. */
  private readonly opened: Batch;
  private readonly readers: readonly RowReader[];
  private openedAt = 0;
  private hasOneKey = true;
  private hashes: Int32Array = new Int32Array(0);
  private starts: Int32Array = new Int32Array(0);
  /** The origin, above two bits for the kind. */
  private sources: Int32Array = new Int32Array(0);
  private order: Int32Array = new Int32Array(0);
  private spare: Int32Array = new Int32Array(0);
  /** Only keeps `prefetch` from being optimised away. */
  private fetched = 0;

  constructor(
    table: Table,
    private readonly keys: RowKeys,
    readersOn: (data: ByteBuffer) => RowReader[] = () => [],
  ) {
    this.readers = readersOn(this.data);
    this.opened = new Batch(table, this.data);
  }

  clear(): void {
    this.count = this.data.length = this.opened.rowCount = 0;
  }

  add(hash: number, start: number, origin: number, kind: Kind): void {
    const index = this.count++;
    if (index === this.hashes.length) this.grow();
    this.hashes[index] = hash;
    this.starts[index] = start;
    this.sources[index] = (origin << 2) | kind;
  }

  /** Adds the packed rows from `start` to the buffer's end, if their hashes are from `least` to `most`. */
  addPacked(start: number, least = 0, most = HASHES - 1): void {
    const { view, length } = this.data;
    for (let at = start; at < length; at += packedLength(view, at)) {
      const hash = packedHash(view, at);
      if (hash >= least && hash <= most) this.add(hash, at, ARRIVING, packedKind(view, at));
    }
  }

  /** Versions were added in their order of arrival, but for those from `earliest` on, which came first. */
  sort(earliest = 0): void {
    const { count, order, spare } = this;
    fillFrom(order, earliest, count);
    this.order = sortByHash(this.hashes, order, spare, count);
    this.spare = this.order === order ? spare : order;
    this.hashes = this.inOrder(this.hashes);
    this.starts = this.inOrder(this.starts);
    this.sources = this.inOrder(this.sources);
  }

  /** Brings rows into the processor's cache. Here their loads overlap, and in decoding each would wait. */
  prefetch(first: number, end: number): void {
    const { starts } = this;
    const { bytes } = this.data;
    const last = (bytes.length - 1) | 0;
    let fetched = 0;
    for (let version = first; version < end; version++) {
      const start = starts[version]!;
      const second = Math.min(start + Cache.Line, last);
      fetched |= bytes[start]! | bytes[second]! | bytes[Math.min(second + Cache.Line, last)]!;
    }
    this.fetched = fetched;
  }

  /** The hashes so far. It is for use before `sort`. */
  sortedHashes(): Int32Array {
    return this.hashes.slice(0, this.count).sort();
  }

  hash(version: number): number {
    return this.hashes[version]!;
  }

  start(version: number): number {
    return this.starts[version]!;
  }

  origin(version: number): number {
    return this.sources[version]! >> 2;
  }

  kind(version: number): Kind {
    return this.sources[version]! & 3;
  }

  /** The first version after those that share the hash of `first`. */
  endOfHash(first: number): number {
    const hash = this.hash(first);
    let end = first + 1;
    while (end < this.count && this.hash(end) === hash) end++;
    return end;
  }

  /** Adds a version to a batch that lies on `data`. */
  read(version: number, into: Batch): void {
    const origin = this.origin(version);
    const row = version - this.openedAt;
    if (row >= 0 && row < this.opened.rowCount) into.shareRow(this.opened, row);
    else if (origin === ARRIVING) unpackRow(into, this.start(version));
    else this.readers[origin]!(into, this.start(version));
  }

  /** Decodes the versions of one hash, and puts those of each key next to each other. */
  open(first: number, end: number): void {
    const { opened, keys } = this;
    this.readAll(first, end);
    let row = 1;
    while (row < opened.rowCount && keys.isSameKey(opened, 0, row)) row++;
    this.hasOneKey = row === opened.rowCount;
    if (this.hasOneKey) return;
    const byKey = Array.from({ length: end - first }, (_, place) => ({
      start: this.starts[first + place]!,
      source: this.sources[first + place]!,
      key: keys.keyText(opened, place),
    })).sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
    byKey.forEach(({ start, source }, place) => {
      this.starts[first + place] = start;
      this.sources[first + place] = source;
    });
    this.readAll(first, end);
  }

  /**
   * Of the arriving versions of one hash, those that can matter whatever is stored: for each key the
   * one whose sort values win, and the last delete that has none.
   */
  contenders(first: number, end: number): number[] {
    const contest = new Contest(this);
    const kept: number[] = [];
    this.open(first, end);
    for (let next = first; next < end; contest.reset()) {
      let blindDelete: number | undefined;
      let present: number | undefined;
      for (const stop = this.endOfKey(next); next < stop; next++) {
        if (this.kind(next) === Kind.Present) present = next;
        else contest.offer(next);
        if (this.isDelete(next) && this.lacksSortValue(next)) blindDelete = next;
      }
      for (const version of new Set([contest.holder ?? present, blindDelete]))
        if (version !== undefined) kept.push(version);
    }
    return kept.sort((a, b) => a - b);
  }

  // The rest is about the versions that are open.

  /** The first version after those that share the key of `first`. */
  endOfKey(first: number): number {
    const { opened, openedAt } = this;
    let row = this.hasOneKey ? opened.rowCount : first - openedAt + 1;
    while (row < opened.rowCount && this.keys.isSameKey(opened, first - openedAt, row)) row++;
    return openedAt + row;
  }

  isSameRow(a: number, b: number): boolean {
    return this.keys.isSameRow(this.opened, a - this.openedAt, b - this.openedAt);
  }

  compare(a: number, b: number): number {
    return this.keys.compare(this.opened, a - this.openedAt, b - this.openedAt);
  }

  isDelete(version: number): boolean {
    return this.kind(version) === Kind.Delete;
  }

  lacksSortValue(version: number): boolean {
    return this.keys.lacksSortValue(this.opened, version - this.openedAt);
  }

  private readAll(first: number, end: number): void {
    this.opened.rowCount = 0;
    this.openedAt = first;
    for (let version = first; version < end; version++) this.read(version, this.opened);
  }

  /** Gives the spare array, filled, and takes this one in its place. */
  private inOrder(numbers: Int32Array): Int32Array {
    const { order, spare, count } = this;
    this.spare = numbers;
    for (let place = 0; place < count; place++) spare[place] = numbers[order[place]!]!;
    return spare;
  }

  private grow(): void {
    this.hashes = grown(this.hashes, 1024);
    const { length } = this.hashes;
    this.starts = grown(this.starts, length);
    this.sources = grown(this.sources, length);
    this.order = new Int32Array(length);
    this.spare = new Int32Array(length);
  }
}
