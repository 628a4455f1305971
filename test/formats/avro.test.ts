import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { openStore, readFiles } from '../../src/adapters/node/index.js';
import { avroFile } from '../support/avro.js';
import {
  decimal,
  errorOf,
  logical,
  runs,
  schemaOf,
  tempDir,
  tempFile,
  value,
} from '../support/helpers.js';
import { DEFINITION, items, pipelineOn, readAll, recordsIn } from '../support/pipelines.js';

const { schema } = DEFINITION;
const only = (type, cell, reader = type) =>
  recordsIn(avroFile(schemaOf({ x: type }), [{ x: cell }]), { schema: schemaOf({ x: reader }) });

describe('values', () => {
  test.each([
    ['long', 2n ** 63n - 1n, 2n ** 63n - 1n],
    ['long', -(2n ** 63n), -(2n ** 63n)],
    ['long', -4503599627370497n, -4503599627370497],
    ['long', -(2n ** 53n), -(2n ** 53n)],
    [decimal(4, 2), Buffer.from([0xff, 0x6a]), '-1.50'],
    ['float', 0.1, 0.1],
    [logical('int', 'time-millis'), 55730345, '15:28:50.345'],
    [{ type: 'enum', name: 'e', symbols: ['A', 'B'] }, 'B', 'B'],
    [{ type: 'fixed', name: 'f', size: 2 }, Buffer.from([1, 2]), Uint8Array.of(1, 2)],
    [
      logical('fixed', 'uuid', { name: 'f', size: 16 }),
      Buffer.alloc(16, 0xab),
      'abababab-abab-abab-abab-abababababab',
    ],
    [
      { type: 'map', values: 'int' },
      { b: 1, a: 2 },
      { a: 2, b: 1 },
    ],
    [['string', 'boolean'], true, true],
    [['null', 'thing'], { x: { x: null } }, { x: { x: null } }],
  ])('%j', async (type, written, read) => {
    expect(await only(type, written)).toEqual([{ x: read }]);
    expect(await recordsIn(avroFile(schemaOf({ x: type }), [{ x: written }]))).toEqual([
      { x: read },
    ]);
  });
});

describe('schema resolution', () => {
  test.each([
    ['int', 5, 'double', 5],
    ['float', 0.5, 'double', 0.5],
    [['null', 'int'], 5, 'long', 5],
    ['string', 'é', 'bytes', Uint8Array.of(0xc3, 0xa9)],
    ['bytes', Buffer.from('é'), 'string', 'é'],
    [
      logical('long', 'timestamp-millis'),
      1500,
      logical('long', 'timestamp-micros'),
      '1970-01-01T00:00:01.5Z',
    ],
    [decimal(4, 1), Buffer.from([15]), decimal(6, 3), '1.500'],
    [
      { type: 'enum', name: 'e', symbols: ['A', 'NEW'] },
      'NEW',
      { type: 'enum', name: 'e', symbols: ['OTHER', 'A'], default: 'OTHER' },
      'OTHER',
    ],
  ])('%j %s is read as %j', async (type, written, reader, read) => {
    expect(await only(type, written, reader)).toEqual([{ x: read }]);
  });

  test('fields match by name or alias, extra ones are skipped, and absent ones take their default', async () => {
    const file = avroFile(
      schemaOf({ extra: { type: 'array', items: 'string' }, old: 'string', id: 'int' }),
      [{ extra: ['a'], old: 'b', id: 1 }],
    );
    const reader = schemaOf(
      { id: 'long', name: 'string', size: 'int' },
      { name: { aliases: ['old'] }, size: { default: 7 } },
    );
    expect(value(await readAll(file, { schema: reader }))).toMatchObject({
      records: [{ id: 1, name: 'b', size: 7 }],
      skippedColumns: ['extra'],
    });
  });

  test('a value that the reader cannot hold is a bad row, with its number under threads too', async () => {
    const records = items(60).map((item, index) =>
      index === 47 ? { ...item, id: 2 ** 40 } : item,
    );
    const file = tempFile('a.avro', avroFile(schemaOf({ id: 'long', name: 'string' }), records));
    const store = value(await openStore(tempDir(), { splitBytes: 200, threads: 2 }));
    expect(errorOf(await pipelineOn(store).run(readFiles(file)))).toMatchObject({
      code: 'bad-row',
      location: { file, record: 48, column: 'id' },
    });
  });
});

describe('a field is read as the same value in an array is', () => {
  const [millis, micros, nanos] = ['millis', 'micros', 'nanos'].map((unit) =>
    logical('long', `timestamp-${unit}`),
  );
  const counts = fc
    .tuple(
      fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
      fc.nat(62),
      fc.constantFrom(1n, 1000n, 10n ** 6n),
    )
    .map(([count, shift, unit]) => ((count >> BigInt(shift)) / unit) * unit);
  const bytes = (minLength, maxLength) =>
    fc.uint8Array({ minLength, maxLength }).map((some) => Buffer.from(some));
  const texts = (...some) => fc.oneof(fc.constantFrom(...some), fc.string({ unit: 'grapheme' }));

  test.each([
    ['long', counts, ['long', 'int', 'double']],
    [millis, counts, [millis, nanos]],
    [nanos, counts, [millis, micros, nanos]],
    [
      logical('int', 'time-millis'),
      fc.integer({ min: -9, max: 9e7 }),
      [logical('long', 'time-micros')],
    ],
    ['float', fc.float(), ['float', 'double']],
    [decimal(30, 3), bytes(0, 14), [decimal(30, 3), decimal(5, 3), decimal(32, 5)]],
    [logical('fixed', 'uuid', { name: 'f', size: 16 }), bytes(16, 16), [logical('string', 'uuid')]],
    [logical('string', 'uuid'), fc.mixedCase(fc.uuid()), [logical('string', 'uuid'), 'string']],
    [
      'string',
      texts('12', '1e3', '2024-02-29', '2024-02-29 10:00:00', 'A', 'a"\n'),
      ['string', { type: 'string', maxLength: 2 }, 'int', 'double', logical('int', 'date'), millis],
    ],
  ])('%j', async (type, values, readers) => {
    const forms = [(one) => one, (one) => ['null', one], (one) => [one, 'null']];
    const read = async (written, cell, reader) =>
      (
        await readAll(avroFile(schemaOf({ x: written, y: 'int' }), [{ x: cell, y: 24 }]), {
          schema: schemaOf({ x: reader, y: 'int' }),
        })
      ).match(
        ({ records }) => [records[0].x].flat()[0],
        ({ code }) => code,
      );
    const inArray = (items) => ({ type: 'array', items });
    await fc.assert(
      fc.asyncProperty(
        fc.option(values),
        fc.constantFrom(...readers),
        fc.constantFrom(...forms),
        fc.constantFrom(...forms),
        async (cell, reader, from, to) => {
          fc.pre(cell !== null || from !== forms[0]);
          expect(await read(from(type), cell, to(reader))).toEqual(
            await read(inArray(from(type)), [cell], inArray(to(reader))),
          );
        },
      ),
      runs(200),
    );
  });
});

describe('damage', () => {
  const options = { schema, format: 'avro', onBadRow: 'quarantine' };

  test("a map's key that is not UTF-8 is an error", async () => {
    const file = Buffer.from(
      avroFile(schemaOf({ x: { type: 'map', values: 'int' } }), [{ x: { '~~~': 1 } }]),
    );
    file[file.lastIndexOf('~~~')] = 0xff;
    expect(errorOf(await readAll(file, { format: 'avro' })).message).toMatch(/damaged/);
  });

  test('a file that is cut off is an error, unless that is just after a block', async () => {
    const file = avroFile(schema, items(6));
    const whole = [];
    for (let length = 0; length <= file.length; length++) {
      const outcome = await readAll(file.subarray(0, length), options);
      if (outcome.isOk()) whole.push(outcome.value.records.length);
      else expect(outcome.error.code).toBe('malformed-input');
    }
    expect(whole).toEqual([0, 3, 6]);
  });

  test.each(['null', 'deflate', 'snappy'])(
    'no flipped bit in a %s file throws, hangs or loses a row',
    async (codec) => {
      const file = avroFile(schema, items(6), { codec });
      const start = avroFile(schema, [], { codec }).length;
      for (let bit = start * 8; bit < file.length * 8; bit++) {
        const damaged = Buffer.from(file);
        damaged[bit >> 3] ^= 1 << (bit & 7);
        const outcome = await readAll(damaged, { schema, format: 'avro' });
        if (outcome.isErr())
          expect(outcome.error.code).toMatch(/malformed-input|bad-row|limit-exceeded/);
        // Only snappy has a checksum, without which a changed value cannot be told.
        else if (codec === 'snappy') expect(outcome.value.records).toEqual(items(6));
        else expect(outcome.value.records).toHaveLength(6);
      }
    },
  );

  test('a zstandard block is checked against its checksum', async () => {
    // The first two items, as `zstd --check` compresses them.
    const frame = Buffer.from(
      '28b52ffd045891000000020c6974656d203002020c6974656d203110d43e74',
      'hex',
    );
    const file = () => avroFile(schema, items(2), { codec: 'zstandard', compress: () => frame });
    expect(await recordsIn(file(), { schema })).toEqual(items(2));
    frame[13] ^= 1;
    expect(errorOf(await readAll(file(), options)).message).toMatch(/checksum/);
  });

  test('an unknown codec is named', async () => {
    expect(
      errorOf(await readAll(avroFile(schema, items(1), { codec: 'bzip2' }), options)).message,
    ).toMatch(/"bzip2".*"zstandard"/);
  });
});
