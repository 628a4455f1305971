import { ok, type Result, ResultAsync } from 'neverthrow';
import { toBytes } from '../base/bytes.js';
import { CHUNK_BYTES, type Chunks, inSmallerChunks } from '../base/chunks.js';
import { fail, type LakeError, sourceFailed } from '../base/errors.js';
import { type Outcome, repeat } from '../base/results.js';
import type { Interrupt } from '../work/interrupt.js';
import type { Item, NextItem } from './open-source.js';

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
  private rest: Uint8Array = new Uint8Array();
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
    const refill = (): Outcome<void> =>
      awaitItem(next, interrupt).andThen(({ done, value }) =>
        done ? ok(void (this.isEnd = true)) : this.accept(value),
      );
    const whole: Chunks = () =>
      repeat(refill, () => this.isEnd || this.rest.length > 0).map(() => {
        const bytes = this.rest;
        this.rest = new Uint8Array();
        return this.isEnd ? undefined : bytes;
      });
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

  private accept(value: unknown): Result<void, LakeError> {
    if (value instanceof ArrayBuffer) return this.accept(new Uint8Array(value));
    const { isDecoded } = this;
    this.items++;
    if (!isDecoded && value instanceof Uint8Array) return ok(void (this.rest = value));
    if (!isDecoded || typeof value !== 'string')
      return fail(
        'invalid-source',
        `The stream began with ${isDecoded ? 'text' : 'bytes'}, and went on with something else.`,
      );
    const text = this.halfCharacter + value;
    this.halfCharacter = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
    const whole = this.halfCharacter ? text.slice(0, -1) : text;
    this.hasLineBreak ||= /[\r\n]/.test(whole);
    this.rest = toBytes(whole);
    return whole.isWellFormed()
      ? ok()
      : fail('invalid-encoding', 'The text has a lone surrogate, which UTF-8 cannot hold.');
  }
}
