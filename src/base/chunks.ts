import { err, ok, okAsync, ResultAsync } from 'neverthrow';
import { ByteBuffer } from './byte-buffer.js';
import { concatBytes } from './bytes.js';
import type { LakeError } from './errors.js';
import { type Outcome, repeat } from './results.js';

/** Gives the next chunk, valid until the next call, or undefined at the end. */
export type Chunks = () => Outcome<Uint8Array | undefined>;

export const CHUNK_BYTES = 256 * 1024;
/** What to move in one call to a file, where there is that much. Each call costs a dozen promises. */
export const TRANSFER_BYTES = 1024 * 1024;

/** The bytes of a file from `start` up to `end`. */
export function chunksOf(
  read: (position: number, length: number) => Outcome<Uint8Array>,
  start: number,
  end: number,
  size = CHUNK_BYTES,
): Chunks {
  let position = start;
  return () =>
    position >= end
      ? okAsync(undefined)
      : read(position, Math.min(size, end - position)).map((bytes) => {
          position += bytes.length;
          return bytes.length > 0 ? bytes : undefined;
        });
}

export function onlyChunk(bytes: Uint8Array): Chunks {
  const left = [bytes];
  return () => okAsync(left.pop());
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
  let isEnd = false;
  const step = (): Outcome<unknown> =>
    chunks().andThen((bytes) => (bytes ? take(bytes) : ok(void (isEnd = true))));
  return repeat(step, () => isEnd);
}

export interface Peeked {
  /** The first bytes, valid until `chunks` is called twice. */
  readonly top: Uint8Array;
  /** All of the bytes, from the start. */
  readonly chunks: Chunks;
}

/** Reads ahead until `isEnough` says so, or the chunks end. */
export function peek(chunks: Chunks, isEnough: (top: Uint8Array) => boolean): Outcome<Peeked> {
  let top: Uint8Array = new Uint8Array();
  let isEnd = false;
  const step = (): Outcome<unknown> =>
    chunks().map((bytes) => {
      isEnd = bytes === undefined;
      if (bytes) top = top.length === 0 && isEnough(bytes) ? bytes : concatBytes([top, bytes]);
    });
  return repeat(step, () => isEnd || isEnough(top)).map(() => {
    let first: Uint8Array | undefined = top;
    const again: Chunks = () => {
      const bytes = first;
      first = undefined;
      return bytes !== undefined || isEnd ? okAsync(bytes) : chunks();
    };
    return { top, chunks: again };
  });
}

interface PushStream {
  push(bytes: Uint8Array, isLast: boolean): void;
}

const SLICE_BYTES = 4096;

/** Runs a decompressor in small steps, and throws before its output can far pass `mostBytes`. */
export function gatherBounded(
  bytes: Uint8Array,
  mostBytes: number,
  open: (take: (output: Uint8Array) => void) => PushStream,
): Uint8Array {
  const gathered = new ByteBuffer(bytes.length * 4);
  const stream = open((output) => {
    if (gathered.length + output.length > mostBytes)
      throw new RangeError(`It holds more than ${mostBytes} bytes.`);
    gathered.append(output);
  });
  for (let at = 0; at < bytes.length; at += SLICE_BYTES)
    stream.push(bytes.subarray(at, at + SLICE_BYTES), at + SLICE_BYTES >= bytes.length);
  return gathered.filled();
}

/** The same bytes in chunks of at most `size`. */
export function inSmallerChunks(chunks: Chunks, size: number): Chunks {
  let rest: Uint8Array | undefined = new Uint8Array();
  const cut = (bytes: Uint8Array | undefined): Uint8Array | undefined => {
    rest = bytes?.subarray(size);
    return bytes?.subarray(0, size);
  };
  return () => (rest?.length === 0 ? chunks().map(cut) : okAsync(cut(rest)));
}
