import { ByteBuffer } from '../../base/byte-buffer.js';
import { toBytes } from '../../base/bytes.js';
import { AVRO_MAGIC } from '../format-of.js';
import { appendInt, appendWithLength } from './varints.js';

/** Blocks are not compressed, so that one can be read for the price of its bytes. */
export function containerHeader(schema: object, sync: Uint8Array): Uint8Array {
  const out = new ByteBuffer();
  out.append(AVRO_MAGIC);
  appendInt(out, 2);
  for (const text of ['avro.schema', JSON.stringify(schema), 'avro.codec', 'null'])
    appendWithLength(out, toBytes(text));
  appendInt(out, 0);
  out.append(sync);
  return out.filled();
}
