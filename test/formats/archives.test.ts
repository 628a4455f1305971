import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { readFiles } from '../../src/adapters/node/index.js';
import { bytesOf, errorOf, tempFile, value } from '../support/helpers.js';
import {
  csvOf,
  DEFINITION,
  items,
  memoryStore,
  pipelineOn,
  readAll,
  recordsIn,
} from '../support/pipelines.js';

const { schema } = DEFINITION;
const csv = bytesOf(csvOf(items(50)));

describe('gzip', () => {
  test('is found under any name, even one that was planned as ranges', async () => {
    const pipeline = pipelineOn(await memoryStore({ splitBytes: 50 }));
    for (const [name, bytes] of [
      ['a.csv', gzipSync(csv)],
      ['a.csv.GZ', gzipSync(csv)],
      ['a.csv.gz', csv],
      ['export', gzipSync(csv)],
    ]) {
      expect(value(await pipeline.run(readFiles(tempFile(name, bytes)))).counts.read).toBe(50);
    }
  });

  test('that is cut off or fails its checksum is an error', async () => {
    const whole = gzipSync(csv);
    const flipped = Buffer.from(whole);
    flipped[flipped.length - 5] ^= 1;

    for (const bytes of [
      flipped,
      ...[0, 1, 2, 12, 100, whole.length - 1].map((length) => whole.subarray(0, length)),
    ]) {
      const outcome = await readAll(readFiles(tempFile('a.csv.gz', bytes)), {
        schema,
        onBadRow: 'quarantine',
      });
      expect(errorOf(outcome)).toMatchObject({
        code: 'malformed-input',
        message: expect.stringMatching(/a\.csv\.gz.*gzip/),
      });
    }
  });
});

describe('zip', () => {
  const entries = {
    'feed/stops.txt': csv,
    'feed/trips.txt': bytesOf('other\n1\n'),
    'feed/more stops.json': bytesOf('[{"id":50}]'),
    '__MACOSX/feed/._stops.txt': bytesOf('x'),
  };

  test('entries are chosen by name or glob', async () => {
    const file = tempFile('feed.ZIP', zipSync(entries));
    expect(await recordsIn(readFiles(file, { entries: 'stops.txt' }), { schema })).toEqual(
      items(50),
    );
    expect(await recordsIn(readFiles(file, { entries: 'feed/*stops.*' }), { schema })).toEqual([
      { id: 50, name: null },
      ...items(50),
    ]);
    expect(errorOf(await readAll(readFiles(file))).message).toMatch(/"feed\/trips.txt".*entries/);
    expect(errorOf(await readAll(readFiles(file, { entries: 'x.txt' }))).code).toBe('no-input');
    expect(
      errorOf(await readAll(readFiles(file, { entries: 'trips.txt' }), { schema })).location.file,
    ).toBe(`${file}/feed/trips.txt`);
  });

  test.each([0, 6])('damage at level %d is an error', async (level) => {
    const whole = Buffer.from(zipSync({ 'a.csv': csv }, { level }));
    const flipped = Buffer.from(whole);
    flipped[120] ^= 1;
    for (const bytes of [flipped, whole.subarray(0, -30)]) {
      expect(errorOf(await readAll(readFiles(tempFile('a.zip', bytes)), { schema })).code).toBe(
        'malformed-input',
      );
    }
  });

  test('a workbook is named as such', async () => {
    expect(errorOf(await readAll(readFiles(tempFile('a.xlsx', zipSync(entries))))).message).toMatch(
      /save a workbook as CSV/,
    );
  });
});
