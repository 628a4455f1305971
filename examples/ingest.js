// SAP's CSV ingestion sample in one process: a generator, the ingestor, and a tap that prints commit tokens.
// Give another batchSize as the argument: node examples/ingest.js 250
import { DatabaseSync } from 'node:sqlite';
import { Ingestor } from 'turtlelake';
import { sqlite } from 'turtlelake/sqlite';

const batchSize = Number(process.argv[2] ?? 100);
const schema = {
  name: 'sample_demo_deep_record3',
  type: 'record',
  fields: [
    { name: 'idx', type: 'int', colName: '_idx' },
    { name: 'code', type: 'string', maxLength: 5 },
    { name: 'magnitude', type: 'double' },
    { name: 'name', type: 'string', maxLength: 32 },
    {
      name: 'coordinates',
      type: 'record',
      fields: [
        { name: 'latitude', type: 'double' },
        { name: 'longtitude', type: 'double' },
      ],
    },
    { name: 'ts', type: 'long', logicalType: 'timestamp-millis' },
    { name: 'status', type: 'boolean' },
  ],
};

function* generator(count) {
  for (let idx = 0; idx < count; idx++) {
    yield {
      idx,
      code: `C${idx % 100}`,
      magnitude: (idx % 90) / 10,
      name: `reading ${idx}`,
      coordinates: { latitude: (idx % 180) - 90, longtitude: (idx % 360) - 180 },
      ts: Date.UTC(2027, 0, 1, 0, 0, idx),
      status: idx % 2 === 0,
    };
  }
}

const database = new DatabaseSync(':memory:');
const table = sqlite(database, { table: schema.name });
const ingestor = Ingestor.create(table, { name: 'generator', schema, batchSize });
if (ingestor.isErr()) throw ingestor.error;

for await (const batch of ingestor.value.ingest(generator(500))) {
  if (batch.isErr()) throw batch.error;
  console.log(`Commit token ${batch.value.commitToken}: ${batch.value.rows} rows`);
}
console.log({ ...database.prepare(`SELECT * FROM ${schema.name} ORDER BY _idx DESC`).get() });
