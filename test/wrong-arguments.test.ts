import { ok } from 'neverthrow';
import { expect, test } from 'vitest';
import {
  AvroTableMapper,
  CsvReader,
  DataStore,
  Partitioner,
  Pipeline,
  TurtleWriter,
} from '../src/index.js';
import { BASE, bytesOf, errorOf, schemaOf, tableOf, value } from './support/helpers.js';
import { DEDUPE, DEFINITION, memoryStore } from './support/pipelines.js';

const table = tableOf({ id: 'int' });
const writer = value(TurtleWriter.create(table, { base: BASE }));
const holdsItself = schemaOf({ a: 'int', b: 'int' });
for (const field of holdsItself.fields) field.type = holdsItself;

test.each([
  [() => TurtleWriter.create(DEFINITION.schema, { base: BASE }), /AvroTableMapper.map/],
  [() => CsvReader.create(ok(table)), /Unwrap the Result/],
  [() => CsvReader.parse(table, 5), /Expected bytes/],
  [() => AvroTableMapper.map(bytesOf('{}')), /'utf8'/],
  [() => AvroTableMapper.map(holdsItself), /defined twice/],
  [() => AvroTableMapper.flatten(DEFINITION.schema, {}), /AvroTableMapper.map/],
  [() => AvroTableMapper.unflatten(table, null), /Expected an object/],
  [() => writer.write({ id: 1 }), /iterable of records/],
  [() => writer.write([Promise.resolve()]), /found a Promise/],
  [() => writer.write({ [Symbol.iterator]: () => JSON.parse('{') }), /source failed/],
  [() => TurtleWriter.writeQuads({ subject: {} }), /iterable of quads/],
  [() => value(Partitioner.create()).split(writer.encode([{ id: 1 }])), /Unwrap the Result/],
  [() => Partitioner.create(new Map([['compress', false]])), /cannot be a Map/],
  [
    async () =>
      Pipeline.create(await memoryStore(), {
        ...DEFINITION,
        ...DEDUPE,
        cursor: { path: '$.at', lookBack: Temporal.Duration.from('PT15M') },
      }),
    /"cursor.lookBack" cannot be a Duration/,
  ],
  [() => DataStore.open('./lake'), /openStore/],
  [() => Pipeline.create(memoryStore(), DEFINITION), /Expected a DataStore/],
  [async () => (await memoryStore()).readText('Catalog/store.json'), /Expected a file/],
])('%s gives an error, and does not throw', async (call, message) => {
  expect(errorOf(await call()).message).toMatch(message);
});
