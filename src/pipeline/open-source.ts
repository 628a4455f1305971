import { err, ok, type Result } from 'neverthrow';
import { fail, LakeError, messageOf } from '../base/errors.js';
import type { FileSource, Source } from '../ports/source.js';

export interface StreamInput {
  readonly kind: 'stream';
  readonly size: number | undefined;
  /** Throws or rejects as the host's iterator does. */
  next(): IteratorResult<unknown> | Promise<IteratorResult<unknown>>;
  /** Lets the host's stream release what it holds. It does not wait, as the stream may be stalled. */
  close(): void;
}

export type Input = StreamInput | { readonly kind: 'files'; readonly source: FileSource };

export function sourceFailed(cause: unknown): LakeError {
  return new LakeError('source-failed', `The source failed: ${messageOf(cause)}`, { cause });
}

function streamOf(
  iterator: Iterator<unknown> | AsyncIterator<unknown>,
  size?: number,
): StreamInput {
  // Asked for at once: a Node stream that fails with nobody listening ends the process.
  let first: Promise<IteratorResult<unknown>> | undefined = (async () => iterator.next())();
  first.catch(() => {});
  return {
    kind: 'stream',
    size,
    next() {
      const next = first ?? iterator.next();
      first = undefined;
      return next;
    },
    close: () => void (async () => iterator.return?.())().catch(() => {}),
  };
}

export function openSource(source: Source): Result<Input, LakeError> {
  if (typeof source !== 'object' || source === null) {
    const advice =
      typeof source === 'string'
        ? 'For a path or a glob, pass readFiles(path). For text, pass its bytes.'
        : 'Pass readFiles(path), bytes, a stream or an iterable of objects.';
    return fail(
      'invalid-source',
      `A source cannot be of type ${source === null ? 'null' : typeof source}. ${advice}`,
    );
  }
  if (source instanceof ArrayBuffer) return openSource(new Uint8Array(source));
  if (source instanceof Uint8Array) return ok(streamOf([source].values(), source.length));
  try {
    if (Symbol.asyncIterator in source) return ok(streamOf(source[Symbol.asyncIterator]()));
    if (Symbol.iterator in source) return ok(streamOf(source[Symbol.iterator]()));
  } catch (cause) {
    return err(sourceFailed(cause));
  }
  if (typeof source.list === 'function') return ok({ kind: 'files', source });
  return fail(
    'invalid-source',
    'The source is not iterable. Await it if it is a promise, or put it in an array if it is one record.',
  );
}
