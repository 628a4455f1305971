import { err, ok, type Result } from 'neverthrow';
import { isResult } from '../base/arguments.js';
import { fail, type LakeError, sourceFailed } from '../base/errors.js';
import { finishing, type Outcome } from '../base/results.js';
import { copyValue } from '../model/values/copy-value.js';
import type { FileSource, Source, SourceFile } from '../ports/source.js';
import { isRawSource, pinned } from '../raw/raw-source.js';
import { type Interrupt, interruptible } from '../work/interrupt.js';

export type Item = IteratorResult<unknown>;
/** Throws or rejects as the host's iterator does. */
export type NextItem = () => Item | Promise<Item>;

export interface StreamInput {
  readonly kind: 'stream';
  readonly size?: number;
  /** Whether it can be read in full more than once. */
  readonly canRepeat: boolean;
  /** Reads from the start. What a sample reads is kept for the next call, which ends that sample. */
  begin(isSample: boolean): NextItem;
  /** Lets the host's stream release what it holds. It does not wait, as the stream may be stalled. */
  close?(): void;
}

export interface FilesInput {
  readonly kind: 'files';
  readonly canRepeat: true;
  readonly source: FileSource;
  /** Listed once, so that every pass reads the same files. */
  list(): Outcome<SourceFile[]>;
}

export type Input = StreamInput | FilesInput;

const DONE: Item = { done: true, value: undefined };

/** An iterator's own `return` waits behind a pending `next`, so a stalled stream is ended directly. */
function iterate(source: AsyncIterable<unknown>): AsyncIterator<unknown> {
  const { getReader, destroy } = source as Partial<ReadableStream> & { destroy?: () => void };
  const reader = getReader?.call(source) as ReadableStreamDefaultReader | undefined;
  if (reader)
    return {
      next: () => reader.read() as Promise<Item>,
      return: () => reader.cancel().then(() => DONE),
    };
  const iterator = source[Symbol.asyncIterator]();
  return destroy
    ? { next: () => iterator.next(), return: async () => (destroy.call(source), DONE) }
    : iterator;
}

function onceOnly(iterator: Iterator<unknown> | AsyncIterator<unknown>): StreamInput {
  const kept: Promise<Item>[] = [];
  let readers = 0;
  function keepNext(): Promise<Item> {
    const next = (async (): Promise<Item> => {
      const item = await iterator.next();
      return item.done ? item : { value: copyValue(item.value) };
    })();
    next.catch(() => {});
    kept.push(next);
    return next;
  }
  // Asked for at once: a Node stream that fails with nobody listening ends the process.
  void keepNext();
  return {
    kind: 'stream',
    canRepeat: false,
    begin(isSample) {
      const reader = ++readers;
      let index = 0;
      return () => {
        if (reader !== readers) return DONE;
        return kept[index++] ?? (isSample ? keepNext() : iterator.next());
      };
    },
    close: () => void (async () => iterator.return?.())().catch(() => {}),
  };
}

export function repeatable(items: readonly unknown[], size?: number): StreamInput {
  return {
    kind: 'stream',
    canRepeat: true,
    size,
    begin() {
      const iterator = items.values();
      return () => iterator.next();
    },
  };
}

function filesOf(source: FileSource): FilesInput {
  let listing: Outcome<SourceFile[]> | undefined;
  return { kind: 'files', canRepeat: true, source, list: () => (listing ??= source.list()) };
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
  if (isResult(source))
    return fail('invalid-source', 'The source is a Result. Pass its value, and throw its error.');
  if (source instanceof ArrayBuffer) return openSource(new Uint8Array(source));
  if (source instanceof Blob) return openSource(source.stream());
  if (source instanceof Uint8Array) return ok(repeatable([source], source.length));
  if (Array.isArray(source)) return ok(repeatable(source));
  try {
    if (Symbol.asyncIterator in source) return ok(onceOnly(iterate(source)));
    if (Symbol.iterator in source) return ok(onceOnly(source[Symbol.iterator]()));
  } catch (cause) {
    return err(sourceFailed(cause));
  }
  if (typeof source.list === 'function')
    return ok(filesOf(isRawSource(source) ? pinned(source) : source));
  return fail(
    'invalid-source',
    'The source is not iterable. Await a promise, pass the body of a response, or put one record in an array.',
  );
}

/** Opens a source and the host's signal for `work`, and lets go of both afterwards. */
export function withSource<T>(
  source: Source,
  signal: AbortSignal | undefined,
  work: (input: Input, interrupt: Interrupt) => Outcome<T>,
): Outcome<T> {
  return openSource(source).asyncAndThen((input) =>
    finishing(
      () => interruptible(signal, (interrupt) => work(input, interrupt)),
      () => input.kind === 'stream' && input.close?.(),
    ),
  );
}
