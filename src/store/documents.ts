import { err, type Err, ok, type Result } from 'neverthrow';
import { toBytes, toText } from '../base/bytes.js';
import { fail, type LakeError } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import { isObject, type JsonObject } from '../model/values/nested.js';
import { FORMAT_VERSION } from './layout.js';
import { hexChecksum, type Storage } from './stored-file.js';

// The JSON files of the catalog. Each names its format version.

export function damaged(file: string, how: string): Err<never, LakeError> {
  return fail('corrupt', `The file is damaged: ${how} Restore it from a backup.`, {
    location: { file },
  });
}

export function unlessMissing(error: LakeError): Result<undefined, LakeError> {
  return error.code === 'not-found' ? ok(undefined) : err(error);
}

export function encodeDocument(content: object): Uint8Array {
  return toBytes(`${JSON.stringify({ formatVersion: FORMAT_VERSION, ...content }, null, 2)}\n`);
}

export function decodeDocument(file: string, bytes: Uint8Array): Result<JsonObject, LakeError> {
  let parsed: unknown;
  try {
    parsed = JSON.parse(toText(bytes));
  } catch {
    return damaged(file, 'it is not JSON.');
  }
  const { formatVersion, ...content } = isObject(parsed) ? parsed : ({} as JsonObject);
  if (formatVersion === FORMAT_VERSION) return ok(content);
  if (typeof formatVersion !== 'number' || formatVersion < FORMAT_VERSION)
    return damaged(file, 'it has no format version.');
  const reason = `It is in format version ${formatVersion}, and this release reads version ${FORMAT_VERSION}. Upgrade turtlelake.`;
  return fail('newer-format', reason, { location: { file } });
}

function checksumOf({ codec }: Storage, content: object): string {
  return hexChecksum(codec.crc32(toBytes(JSON.stringify(content)), 0));
}

/** Creates a document that never changes, with a checksum of its content. */
export function createSealed(storage: Storage, path: string, content: object): Outcome<void> {
  return storage.files.create(
    path,
    encodeDocument({ ...content, checksum: checksumOf(storage, content) }),
  );
}

export function readSealed<T>(storage: Storage, path: string): Outcome<T> {
  return storage.files
    .read(path)
    .andThen((bytes) => decodeDocument(path, bytes))
    .andThen(({ checksum, ...content }) =>
      checksum === checksumOf(storage, content)
        ? ok(content as T)
        : damaged(path, 'it fails its checksum.'),
    );
}
