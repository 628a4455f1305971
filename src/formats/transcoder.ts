import { ok, type Result } from 'neverthrow';
import { toBytes } from '../base/bytes.js';
import { fail, LakeError, quote } from '../base/errors.js';

/** Gives the UTF-8 for the next chunk of a file. A call without a chunk ends the file. */
export type Transcoder = (chunk?: Uint8Array) => Result<Uint8Array, LakeError>;

export function isUtf8Label(encoding = 'utf-8'): boolean {
  return new TextDecoder(encoding).encoding === 'utf-8';
}

export function notUtf8(): LakeError {
  return new LakeError(
    'invalid-encoding',
    "The bytes are not UTF-8. Set the encoding option to the file's own, such as 'windows-1252' or 'utf-16le'.",
  );
}

export function transcoderFrom(encoding = 'utf-8'): Transcoder {
  if (isUtf8Label(encoding)) return (chunk) => ok(chunk ?? new Uint8Array());
  const decoder = new TextDecoder(encoding, { fatal: true });
  return (chunk) => {
    try {
      return ok(toBytes(decoder.decode(chunk, { stream: chunk !== undefined })));
    } catch (cause) {
      return fail(
        'invalid-encoding',
        `The bytes are not ${quote(encoding)}. Check the encoding option.`,
        { cause },
      );
    }
  };
}
