import { err, ok, type Result } from 'neverthrow';
import { startsWith, toText } from '../../base/bytes.js';
import { fail, LakeError, quote, quoteAll } from '../../base/errors.js';
import { parseSchema } from '../../table/parse-schema.js';
import { AVRO_MAGIC } from '../format-of.js';
import type { Cursor } from './cursor.js';
import { type WireRecord, wireTypeOf } from './wire-type.js';

export const SYNC_BYTES = 16;

/** Gives a block's bytes. It throws if they are damaged, or would be more than `MAX_BLOCK_BYTES`. */
export type Decompress = (block: Uint8Array) => Uint8Array;

export interface ContainerHeader {
  readonly schemaText: string;
  readonly wire: WireRecord;
  readonly decompress: Decompress;
  readonly sync: Uint8Array;
}

export function malformedAvro(how: string): LakeError {
  return new LakeError('malformed-input', `The Avro file ${how}`);
}

/** Undefined if the header is not all there. */
export function readContainerHeader(
  cursor: Cursor,
  codecs: ReadonlyMap<string, Decompress>,
): Result<ContainerHeader | undefined, LakeError> {
  const magic = cursor.fixed(AVRO_MAGIC.length);
  if (!cursor.isBroken && !startsWith(magic, AVRO_MAGIC))
    return fail('malformed-input', 'This is not an Avro container: it does not start with "Obj".');
  const metadata = new Map<string, string>();
  for (let count = cursor.blockLength(); count > 0; count = cursor.blockLength()) {
    while (count-- > 0 && !cursor.isBroken) metadata.set(cursor.text(), toText(cursor.bytes()));
  }
  const sync = cursor.fixed(SYNC_BYTES).slice();
  if (cursor.isBroken)
    return cursor.isShort ? ok(undefined) : err(malformedAvro('has a damaged header.'));

  const codec = metadata.get('avro.codec') ?? 'null';
  const decompress = codecs.get(codec);
  if (decompress === undefined) {
    return fail(
      'malformed-input',
      `The Avro codec ${quote(codec)} cannot be read. Write the file with one of ${quoteAll([...codecs.keys()])}.`,
    );
  }
  const schemaText = metadata.get('avro.schema') ?? '';
  return parseSchema(schemaText)
    .mapErr(({ reason }) => malformedAvro(`has a schema that cannot be used. ${reason}`))
    .andThen(() => {
      const wire = wireTypeOf(JSON.parse(schemaText) as object);
      return wire
        ? ok({ schemaText, wire, decompress, sync })
        : err(malformedAvro('has a schema that is not standard Avro.'));
    });
}
