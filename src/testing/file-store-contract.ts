import assert from 'node:assert/strict';
import { toBytes, toText } from '../base/bytes.js';
import type { FileStore } from '../ports/file-store.js';
import { codeOf, type ContractCheck, succeeds } from './checks.js';

async function textOf(files: FileStore, path: string): Promise<string> {
  return toText(await succeeds(files.read(path)));
}

async function createAll(files: FileStore, paths: readonly string[]): Promise<void> {
  for (const path of paths) await succeeds(files.create(path, toBytes(path)));
}

/** The rules of `FileStore`. Give each check a new, empty store. */
export const fileStoreContract: readonly ContractCheck<FileStore>[] = [
  {
    name: 'reads back a file, or any range of it',
    async check(files) {
      await succeeds(files.create('a b/é.txt', toBytes('0123456789')));
      assert.equal(await textOf(files, 'a b/é.txt'), '0123456789');
      assert.equal(toText(await succeeds(files.read('a b/é.txt', { start: 2, end: 5 }))), '234');
      assert.equal(toText(await succeeds(files.read('a b/é.txt', { start: 8, end: 50 }))), '89');
      assert.equal(await codeOf(files.read('a b/other.txt')), 'not-found');
    },
  },
  {
    name: 'reads several ranges into one buffer, and refuses any past the end',
    async check(files) {
      const writer = await succeeds(files.openWriter('a/scratch', { isScratch: true }));
      await succeeds(writer.write(toBytes('0123456789')).andThen(() => writer.finish()));
      const buffer = toBytes('-------');
      await succeeds(files.readRanges('a/scratch', [1, 3, 3, 4, 8, 10], buffer.subarray(1)));
      assert.equal(toText(buffer), '-12389-');
      assert.equal(await codeOf(files.readRanges('a/scratch', [8, 11], buffer)), 'corrupt');
      assert.equal(await codeOf(files.readRanges('a/other', [0, 1], buffer)), 'not-found');
    },
  },
  {
    name: 'lets exactly one of several racing creates win',
    async check(files) {
      const contents = ['0', '1', '2', '3', '4', '5'].map((digit) => digit.repeat(10_000));
      const codes = await Promise.all(
        contents.map((content) => codeOf(files.create('a/race', toBytes(content)))),
      );
      assert.deepEqual(codes.toSorted(), [...contents.slice(1).map(() => 'already-exists'), 'ok']);
      assert.equal(await textOf(files, 'a/race'), contents[codes.indexOf('ok')]);
      assert.deepEqual(await succeeds(files.list('a')), [{ name: 'race', isFolder: false }]);
    },
  },
  {
    name: 'replaces a file, whether or not it exists',
    async check(files) {
      await succeeds(files.replace('a/file', toBytes('a long first text')));
      await succeeds(files.replace('a/file', toBytes('second')));
      assert.equal(await textOf(files, 'a/file'), 'second');
    },
  },
  {
    name: 'streams a file from a buffer that the caller reuses',
    async check(files) {
      const writer = await succeeds(files.openWriter('a/stream'));
      const buffer = toBytes('aa');
      await succeeds(writer.write(buffer));
      await succeeds(writer.write(buffer.fill(0x62)));
      await succeeds(writer.finish());
      await writer.abort();
      assert.equal(await textOf(files, 'a/stream'), 'aabb');
    },
  },
  {
    name: 'leaves nothing of an aborted stream',
    async check(files) {
      const writer = await succeeds(files.openWriter('a/stream'));
      await succeeds(writer.write(toBytes('partial')));
      await writer.abort();
      assert.equal(await codeOf(files.read('a/stream')), 'not-found');
    },
  },
  {
    name: 'makes a copy that outlives its original',
    async check(files) {
      await createAll(files, ['a/original']);
      await succeeds(files.copy('a/original', 'b/copy'));
      await succeeds(files.remove('a'));
      assert.equal(await textOf(files, 'b/copy'), 'a/original');
      assert.equal(await codeOf(files.copy('a/original', 'b/second')), 'not-found');
    },
  },
  {
    name: 'lists what is directly in a folder, in order',
    async check(files) {
      await createAll(files, ['top/b', 'top/a/deep/1', 'top/a/2', 'top/B2', 'topping/c']);
      assert.deepEqual(await succeeds(files.list('top')), [
        { name: 'B2', isFolder: false },
        { name: 'a', isFolder: true },
        { name: 'b', isFolder: false },
      ]);
      assert.deepEqual(await succeeds(files.list('absent')), []);
    },
  },
  {
    name: 'removes a folder, but not one whose name starts alike',
    async check(files) {
      await createAll(files, ['m/sales/1', 'm/sales/deep/2', 'm/sales_eu/1']);
      await succeeds(files.remove('m/sales'));
      await succeeds(files.remove('m/sales'));
      assert.deepEqual(await succeeds(files.list('m')), [{ name: 'sales_eu', isFolder: true }]);
    },
  },
  {
    name: 'refuses every path that could leave the store',
    async check(files) {
      await createAll(files, ['a/file']);
      const bytes = toBytes('x');
      for (const path of ['../x', 'a/../../x', '/x', '', '.', 'a//x', '..\\x', 'C:x', 'a/\0']) {
        const calls = [
          files.read(path),
          files.readRanges(path, [0, 1], bytes),
          files.create(path, bytes),
          files.replace(path, bytes),
          files.openWriter(path),
          files.copy(path, 'a/copy'),
          files.copy('a/file', path),
          files.list(path),
          files.remove(path),
        ];
        for (const call of calls) assert.equal(await codeOf(call), 'invalid-name', path);
      }
    },
  },
];
