import { gunzipSync } from 'node:zlib';
import { parse } from 'csv-parse/sync';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Partitioner, TurtleWriter } from '../../src/index.js';
import { quoted, trickyText } from '../support/arbitraries.js';
import { byN3 } from '../support/graphs.js';
import { BASE, bytesOf, errorOf, runs, tableOf, value } from '../support/helpers.js';

const partitioner = (options) => value(Partitioner.create(options));

describe('output', () => {
  const writer = value(
    TurtleWriter.create(tableOf({ id: 'int', text: 'string' }), { base: BASE, subject: 'n/{id}' }),
  );

  test('parts are within the limit, full, valid alone, and hold every record once', async () => {
    await fc.assert(
      fc.property(
        fc.array(fc.array(trickyText)),
        fc.integer({ min: 420, max: 1200 }),
        (groups, maxFileBytes) => {
          let id = 0;
          const batches = groups.map((texts) => texts.map((text) => ({ id: id++, text })));
          const parts = value(
            partitioner({ maxFileBytes }).split(
              batches.map((records) => value(writer.encode(records))),
            ),
          );
          const texts = parts.map(({ bytes }) => gunzipSync(bytes).toString());
          expect(texts.flatMap((text) => byN3(text))).toEqual(
            byN3(value(writer.write(batches.flat()))),
          );
          parts.forEach(({ name, uncompressedBytes, triples }, index) => {
            expect(name).toBe(`part-${String(index).padStart(5, '0')}.ttl.gz`);
            expect([uncompressedBytes, triples]).toEqual([
              Buffer.byteLength(texts[index]),
              byN3(texts[index]).length,
            ]);
            expect(uncompressedBytes).toBeLessThanOrEqual(maxFileBytes);
            const next = texts[index + 1]?.split('\n').find((line) => !line.startsWith('@'));
            if (next)
              expect(uncompressedBytes + Buffer.byteLength(`${next}\n`)).toBeGreaterThan(
                maxFileBytes,
              );
          });
        },
      ),
      runs(200),
    );
  });

  test('a record that fills a part exactly fits, and one byte more is an error', () => {
    const records = [{ id: 1, text: 'x'.repeat(500) }];
    const size = Buffer.byteLength(value(writer.write(records)));
    expect(
      value(partitioner({ maxFileBytes: size }).split(value(writer.encode(records)))),
    ).toHaveLength(1);
    const error = errorOf(
      partitioner({ maxFileBytes: size - 1 }).split(value(writer.encode(records))),
    );
    expect(error).toMatchObject({
      code: 'record-too-large',
      location: { record: 1 },
      message: expect.stringContaining('maxFileBytes'),
    });
  });

  test('the defaults are 100 MB gzipped, and 128 MB of input', () => {
    expect(partitioner()).toMatchObject({ maxFileBytes: 100e6, compress: true, splitBytes: 128e6 });
    expect(errorOf(Partitioner.create({ maxFileBytes: 0 })).code).toBe('invalid-options');
  });
});

describe('input', () => {
  const sizes = (tasks) =>
    tasks.map((ranges) => ranges.reduce((total, { start, end }) => total + end - start, 0));

  test('ranges cover each file once, in order, and only rows are split', async () => {
    const file = fc.record({
      extension: fc.constantFrom('csv', 'JSONL', 'json', 'csv.gz'),
      size: fc.oneof(fc.nat(100), fc.nat(900e6)),
    });
    await fc.assert(
      fc.property(
        fc.array(file),
        fc.integer({ min: 5e6, max: 300e6 }),
        fc.integer({ min: 1, max: 9 }),
        (given, splitBytes, workers) => {
          const files = given.map(({ extension, size }, index) => ({
            name: `${index}.${extension}`,
            size,
          }));
          const tasks = partitioner({ splitBytes }).plan(files, { workers });
          const joined = [];
          for (const { name, start, end } of tasks.flat()) {
            if (start === 0) joined.push({ name, size: 0 });
            else expect(name).toMatch(/csv$|JSONL$/);
            expect({ name, size: start }).toEqual(joined.at(-1));
            joined.at(-1).size = end;
          }
          expect(joined).toEqual(files.filter(({ size }) => size > 0));
          sizes(tasks).forEach((size, index) => {
            if (size > splitBytes)
              expect(tasks[index].map(({ name }) => name)).toEqual([
                expect.stringMatching(/json$|gz$/),
              ]);
          });
        },
      ),
      runs(500),
    );
  });

  test.each([
    [177e6, 2, undefined, 2],
    [300e6, 2, undefined, 4],
    [1e6, 8, undefined, 1],
    [1000e6, 1, Partitioner.EXTENT_BYTES, 4],
  ])(
    '%d bytes on %d workers, split at %s, are %d even tasks',
    (size, workers, splitBytes, count) => {
      expect(
        sizes(partitioner({ splitBytes }).plan([{ name: 'a.csv', size }], { workers })),
      ).toEqual(new Array(count).fill(size / count));
    },
  );

  test('with the bytes at hand, ranges lie exactly on records, whatever is in quotes', async () => {
    await fc.assert(
      fc.property(
        fc.array(fc.tuple(trickyText, trickyText), { minLength: 1 }),
        fc.integer({ min: 1, max: 60 }),
        (rows, splitBytes) => {
          const bytes = bytesOf(rows.map((cells) => `${cells.map(quoted).join(',')}\r\n`).join(''));
          const ranges = partitioner({ splitBytes })
            .plan([{ name: 'a.csv', bytes }])
            .flat();
          expect(
            ranges.flatMap(({ start, end }) => parse(Buffer.from(bytes.subarray(start, end)))),
          ).toEqual(rows);
        },
      ),
      runs(300),
    );
  });
});
