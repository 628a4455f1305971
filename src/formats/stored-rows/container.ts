import { ByteBuffer } from '../../base/byte-buffer.js';
import { toBytes } from '../../base/bytes.js';
import type { Table } from '../../model/table.js';
import { AVRO_MAGIC } from '../format-of.js';
import { containerSchema } from './stored-columns.js';
import { appendInt, appendWithLength } from './varints.js';

/** Blocks are not compressed, so that one can be read for the price of its bytes. */
export function containerHeader(table: Table, sync: Uint8Array): Uint8Array {
  const out = new ByteBuffer();
  out.append(AVRO_MAGIC);
  appendInt(out, 2);
  for (const text of ['avro.schema', JSON.stringify(containerSchema(table)), 'avro.codec', 'null'])
    appendWithLength(out, toBytes(text));
  appendInt(out, 0);
  out.append(sync);
  return out.filled();
}
