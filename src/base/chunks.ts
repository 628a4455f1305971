import { err, ok, okAsync, ResultAsync, safeTry } from 'neverthrow';
import type { LakeError } from './errors.js';
import type { Outcome } from './results.js';

/** Gives the next chunk, valid until the next call, or undefined at the end. */
export type Chunks = () => Outcome<Uint8Array | undefined>;

export const CHUNK_BYTES = 256 * 1024;

/** The bytes of a file from `start` up to `end`. */
export function chunksOf(
  read: (position: number, length: number) => Outcome<Uint8Array>,
  start: number,
  end: number,
): Chunks {
  let position = start;
  return () =>
    position >= end
      ? okAsync(undefined)
      : read(position, Math.min(CHUNK_BYTES, end - position)).map((bytes) => {
          position += bytes.length;
          return bytes.length > 0 ? bytes : undefined;
        });
}

/** Sends chunks through a stream transform. `refuse` gives the error for whatever that throws. */
export function transformed(
  chunks: Chunks,
  transform: (input: AsyncIterable<Uint8Array>) => AsyncIterable<Uint8Array>,
  refuse: (cause: unknown) => LakeError,
): Chunks {
  let failure: LakeError | undefined;
  async function* input(): AsyncIterable<Uint8Array> {
    for (;;) {
      const next = await chunks();
      if (next.isErr()) failure = next.error;
      if (next.isErr() || next.value === undefined) return;
      // A transform may hold on to a chunk while it asks for the next.
      yield new Uint8Array(next.value);
    }
  }
  const output = transform(input())[Symbol.asyncIterator]();
  return () =>
    ResultAsync.fromPromise(output.next(), (cause) => failure ?? refuse(cause)).andThen((next) =>
      failure ? err(failure) : ok(next.done ? undefined : next.value),
    );
}

export function forEachChunk(
  chunks: Chunks,
  take: (bytes: Uint8Array) => Outcome<void>,
): Outcome<void> {
  return safeTry(async function* () {
    for (let bytes = yield* chunks(); bytes !== undefined; bytes = yield* chunks())
      yield* take(bytes);
    return ok();
  });
}
