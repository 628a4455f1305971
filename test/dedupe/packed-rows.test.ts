import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteBuffer } from '../../src/base/byte-buffer.js';
import {
  packedHash,
  packedKind,
  packedLength,
  packRow,
  unpackRow,
} from '../../src/dedupe/packed-rows.js';
import { Batch } from '../../src/model/batch.js';
import { tableOfSchema } from '../../src/table/build-table.js';

const WIDTH = 6;
const table = tableOfSchema({
  type: 'record',
  fields: Array.from({ length: WIDTH }, (_, at) => ({ name: `f${at}`, type: ['null', 'string'] })),
})._unsafeUnwrap();

// Lengths and gaps lie on both sides of what a mark can hold. Any bytes will do, those of a NaN too.
const cell = fc.record({
  length: fc.oneof(fc.nat(4), fc.integer({ min: 60, max: 66 }), fc.nat(1500)),
  gap: fc.integer({ min: -2, max: 6 }),
  kind: fc.constantFrom('plain', 'plain', 'plain', 'special', 'null'),
});
const row = fc.record({
  cells: fc.array(cell, { minLength: WIDTH, maxLength: WIDTH }),
  hash: fc.nat(2 ** 31 - 1),
  kind: fc.nat(2),
});

const cellsOf = (batch) =>
  Array.from({ length: batch.rowCount * WIDTH }, (_, at) =>
    batch.isNull(at)
      ? null
      : `${batch.size(at)} ${batch.data.bytes.subarray(batch.start(at), batch.end(at))}`,
  );

test('rows come back from packing as they were, wherever their cells lay', async () => {
  const pattern = fc.array(fc.oneof(fc.constant(255), fc.nat(255)), { minLength: 7 });
  await fc.assert(
    fc.property(fc.array(row), pattern, (rows, bytes) => {
      const batch = new Batch(table);
      let end = 0;
      for (const { cells } of rows) {
        const first = batch.openRow(0);
        cells.forEach(({ length, gap, kind }, column) => {
          const start = Math.max(0, end + gap);
          if (kind === 'null') return batch.setNull(first + column);
          end = start + length;
          if (kind === 'plain') batch.setPlain(first + column, start, end);
          else batch.setSpecial(first + column, start, end);
        });
        batch.rowCount++;
      }
      batch.data.append(
        Uint8Array.from({ length: end + 200 }, (_, at) => bytes[at % bytes.length]),
      );

      const unpacked = new Batch(table, new ByteBuffer(0));
      const { data } = unpacked;
      const lengths = rows.map(({ hash, kind }, at) => packRow(batch, at, hash, kind, data));
      let at = 0;
      rows.forEach(({ hash, kind }, index) => {
        const header = [packedHash, packedKind, packedLength].map((read) => read(data.view, at));
        expect(header).toEqual([hash, kind, lengths[index]]);
        unpackRow(unpacked, at);
        at += lengths[index];
      });
      expect(cellsOf(unpacked)).toEqual(cellsOf(batch));
    }),
  );
});
