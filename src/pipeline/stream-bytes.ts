import { err, ok, type Result, ResultAsync } from 'neverthrow';
import { ByteBuffer } from '../base/byte-buffer.js';
import { toBytes } from '../base/bytes.js';
import { CHUNK_BYTES, type Chunks, inSmallerChunks } from '../base/chunks.js';
import { fail, type LakeError, sourceFailed } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import type { Interrupt } from '../work/interrupt.js';
import type { Item, NextItem } from './open-source.js';

const MOST_BYTES_AWAITED = 32 * 1024;

export function awaitItem(next: NextItem, interrupt: Interrupt): Outcome<Item> {
  return interrupt.race(ResultAsync.fromThrowable(async () => next(), sourceFailed)());
}

/** A stream's first item tells whether it holds a file or records. */
export function isPartOfFile(item: unknown): boolean {
  return typeof item === 'string' || item instanceof Uint8Array || item instanceof ArrayBuffer;
}

/** The items again, from one that has been taken already. */
export function startingWith(first: unknown, next: NextItem): NextItem {
  const left = [{ value: first }];
  return () => left.pop() ?? next();
}

/** The one file that a stream of bytes or of texts holds. */
export class StreamBytes {
  readonly chunks: Chunks;
  bytesRead = 0;
  private readonly held = new ByteBuffer();
  private halfCharacter = '';
  private isEnd = false;
  private items = 0;
  private hasLineBreak = false;

  /** `isDecoded` says that it comes as text, and so is UTF-8 here. */
  constructor(
    next: NextItem,
    readonly isDecoded: boolean,
    interrupt: Interrupt,
  ) {
    const whole: Chunks = () => interrupt.race(this.gather(next, interrupt));
    const small = inSmallerChunks(whole, CHUNK_BYTES);
    this.chunks = () => small().andTee((bytes) => (this.bytesRead += bytes?.length ?? 0));
  }

  /** For a format with lines: texts that are all on one were most likely meant as lines. */
  checkLines(): Result<void, LakeError> {
    return this.isDecoded && this.isEnd && this.items > 1 && !this.hasLineBreak
      ? fail(
          'invalid-source',
          'The texts are read as chunks of one file, and have no line breaks. If they are lines, end each with one.',
        )
      : ok();
  }

  /** Joins small items, such as single lines. It waits for few at first, so that a slow stream's mistakes show soon. */
  private async gather(
    next: NextItem,
    interrupt: Interrupt,
  ): Promise<Result<Uint8Array | undefined, LakeError>> {
    const { held } = this;
    const wanted = Math.min(this.bytesRead / 8, MOST_BYTES_AWAITED);
    held.length = 0;
    while (!this.isEnd && held.length <= wanted && interrupt.check().isOk()) {
      let item: Item;
      try {
        item = await next();
      } catch (cause) {
        return err(sourceFailed(cause));
      }
      if ((this.isEnd = item.done === true)) break;
      const bytes = this.bytesOf(item.value);
      if (bytes.isErr() || (held.length === 0 && bytes.value.length > wanted)) return bytes;
      held.append(bytes.value);
    }
    return interrupt.check().map(() => (held.length > 0 ? held.filled() : undefined));
  }

  private bytesOf(value: unknown): Result<Uint8Array, LakeError> {
    if (value instanceof ArrayBuffer) return this.bytesOf(new Uint8Array(value));
    const { isDecoded } = this;
    this.items++;
    if (!isDecoded && value instanceof Uint8Array) return ok(value);
    if (!isDecoded || typeof value !== 'string')
      return fail(
        'invalid-source',
        `The stream began with ${isDecoded ? 'text' : 'bytes'}, and went on with something else.`,
      );
    const text = this.halfCharacter + value;
    this.halfCharacter = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
    const whole = this.halfCharacter ? text.slice(0, -1) : text;
    this.hasLineBreak ||= /[\r\n]/.test(whole);
    return whole.isWellFormed()
      ? ok(toBytes(whole))
      : fail('invalid-encoding', 'The text has a lone surrogate, which UTF-8 cannot hold.');
  }
}
