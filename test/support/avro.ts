import { crc32, deflateRawSync } from 'node:zlib';
import avro from 'avsc';
import snappy from 'snappyjs';

const SYNC = Buffer.from('0123456789abcdef');
const LONG = avro.Type.forSchema('long');
const METADATA = avro.Type.forSchema({ type: 'map', values: 'bytes' });

const BIG_LONG = avro.types.LongType.__with({
  fromBuffer: (bytes) => bytes.readBigInt64LE(),
  toBuffer: (value) => Buffer.from(BigInt64Array.of(BigInt(value)).buffer),
  fromJSON: BigInt,
  toJSON: Number,
  isValid: (value) => typeof value === 'bigint' || Number.isInteger(value),
  compare: (a, b) => Number(a > b) - Number(a < b),
});

const COMPRESSORS = {
  deflate: deflateRawSync,
  snappy(block) {
    const checksum = Buffer.alloc(4);
    checksum.writeUInt32BE(crc32(block));
    return Buffer.concat([snappy.compress(block), checksum]);
  },
};

/** An Avro container whose records avsc encodes. Longs may be bigints, and logical values are raw. */
export function avroFile(
  schema,
  records,
  { codec = 'null', perBlock = 3, compress = COMPRESSORS[codec] } = {},
) {
  const type = avro.Type.forSchema(schema, {
    typeHook: (node) => (node === 'long' || node?.type === 'long' ? BIG_LONG : undefined),
  });
  const metadata = {
    'avro.schema': Buffer.from(JSON.stringify(schema)),
    'avro.codec': Buffer.from(codec),
  };
  const pieces = [Buffer.from('Obj\x01'), METADATA.toBuffer(metadata), SYNC];
  for (let first = 0; first < records.length; first += perBlock) {
    const inBlock = records.slice(first, first + perBlock);
    const block = Buffer.concat(inBlock.map((record) => type.toBuffer(record)));
    const stored = compress?.(block) ?? block;
    pieces.push(LONG.toBuffer(inBlock.length), LONG.toBuffer(stored.length), stored, SYNC);
  }
  return Buffer.concat(pieces);
}
