import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import * as fc from 'fast-check';
import { zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { readFiles } from '../../src/adapters/node/index.js';
import { quoted, trickyText } from '../support/arbitraries.js';
import { avroFile } from '../support/avro.js';
import { graphOf } from '../support/graphs.js';
import {
  bytesOf,
  cutAt,
  decimal,
  logical,
  runs,
  schemaOf,
  tempDir,
  tempFile,
  value,
} from '../support/helpers.js';
import { memoryStore, pipelineOn } from '../support/pipelines.js';

const schema = schemaOf({
  id: 'long',
  text: ['null', 'string'],
  size: 'double',
  price: decimal(19, 2),
  at: logical('long', 'timestamp-micros'),
  day: logical('int', 'date'),
  ok: ['boolean', 'null'],
  blob: 'bytes',
  place: ['null', schemaOf({ x: 'float' }, {}, 'place')],
  lines: {
    type: 'array',
    items: schemaOf({ sku: 'string', tags: { type: 'array', items: 'long' } }, {}, 'line'),
  },
});

const long = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n });
const record = fc.record({
  id: fc.oneof(long, fc.integer().map(BigInt)),
  text: fc.option(trickyText.filter(Boolean)),
  size: fc.oneof(
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.integer().map((number) => number / 1000),
  ),
  price: long,
  at: fc.bigInt({ min: -(10n ** 16n), max: 10n ** 17n }),
  day: fc.integer({ min: -700_000, max: 2_900_000 }),
  ok: fc.option(fc.boolean()),
  blob: fc.uint8Array({ minLength: 1 }).map((bytes) => Buffer.from(bytes)),
  place: fc.option(
    fc.record({ x: fc.integer({ min: -9999, max: 9999 }).map((number) => number / 8) }),
  ),
  lines: fc.array(fc.record({ sku: trickyText, tags: fc.array(long, { maxLength: 2 }) }), {
    maxLength: 2,
  }),
});

const priceText = (cents) => `${cents}e-2`;
const dayText = (day) => new Date(day * 86_400_000).toISOString().slice(0, 10);
const sizeText = (size) => (Object.is(size, -0) ? '-0' : String(size));
const linesJson = (lines) =>
  `[${lines.map(({ sku, tags }) => `{"sku":${JSON.stringify(sku)},"tags":[${tags}]}`)}]`;

function timeText(micros) {
  const part = ((micros % 1000n) + 1000n) % 1000n;
  return new Date(Number((micros - part) / 1000n))
    .toISOString()
    .replace('Z', `${String(part).padStart(3, '0')}Z`);
}

function toJson({ id, text, size, price, at, day, ok, blob, place, lines }, space) {
  const members = {
    id,
    text: JSON.stringify(text),
    size: sizeText(size),
    price: priceText(price),
    at: `"${timeText(at)}"`,
    day: `"${dayText(day)}"`,
    ok,
    blob: `"${blob.toString('base64')}"`,
    place: JSON.stringify(place),
    lines: linesJson(lines),
  };
  return `{${space}${Object.entries(members)
    .map(([key, member]) => `"${key}":${space}${member}`)
    .join(`,${space}`)}${space}}`;
}

function toCsv({ id, text, size, price, at, day, ok, blob, place, lines }) {
  return [
    id,
    text && quoted(text),
    sizeText(size),
    priceText(price),
    timeText(at),
    dayText(day),
    ok,
    blob.toString('base64'),
    place?.x,
    quoted(linesJson(lines)),
  ].join(',');
}

function toAvro(given) {
  const price = Buffer.alloc(8);
  price.writeBigInt64BE(given.price);
  return { ...given, price };
}

test('the same data gives the same graph in every format, wrapping and split', async () => {
  await fc.assert(
    fc.property(
      fc.array(record, { minLength: 1, maxLength: 8 }),
      fc.integer({ min: 150, max: 2000 }),
      fc.array(fc.nat()),
      async (records, splitBytes, cuts) => {
        const store = await memoryStore({ splitBytes, compress: false });
        const pipeline = pipelineOn(store, { schema });
        const graph = async (source) => graphOf(store, value(await pipeline.run(source)));
        const expected = await graph(
          records.map((given) => ({ ...given, price: priceText(given.price) })),
        );

        const files = {
          'a.CSV': bytesOf(
            `id,text,size,price,at,day,ok,blob,place.x,lines\n${records.map(toCsv).join('\n')}`,
          ),
          'a.jsonl': bytesOf(records.map((given) => `${toJson(given, '')}\r\n`).join('')),
          'a.json': bytesOf(
            `\ufeff[\n${records.map((given) => toJson(given, '\n ')).join(' ,\n')}\n]`,
          ),
          ...Object.fromEntries(
            ['null', 'deflate', 'snappy'].map((codec) => [
              `${codec}.avro`,
              avroFile(schema, records.map(toAvro), { codec, perBlock: 2 }),
            ]),
          ),
        };
        const directory = tempDir();
        for (const [name, bytes] of Object.entries(files)) {
          const members = Buffer.concat(
            cutAt(bytes, cuts.slice(0, 2)).map((piece) => gzipSync(piece)),
          );
          const sources = [
            readFiles(tempFile(name, bytes, directory)),
            readFiles(tempFile(`${name}.gz`, members, directory)),
            readFiles(tempFile(`${name}.zip`, zipSync({ [name]: bytes }), directory)),
            Readable.from(cutAt(bytes, cuts)),
            Readable.from(cutAt(members, cuts)),
          ];
          for (const source of sources) expect(await graph(source), name).toEqual(expected);
        }
      },
    ),
    runs(20),
  );
});
