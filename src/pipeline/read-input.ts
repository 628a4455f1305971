import { err, ok, okAsync, type Result, ResultAsync } from 'neverthrow';
import { isWellFormed, toBytes } from '../base/bytes.js';
import { CHUNK_BYTES, type Chunks, inSmallerChunks } from '../base/chunks.js';
import { fail, type LakeError, sourceFailed } from '../base/errors.js';
import { type Outcome, repeat } from '../base/results.js';
import { LineParser } from '../formats/line-parser.js';
import type { Interrupt } from '../work/interrupt.js';
import { openContent } from './open-content.js';
import type { Input, Item, NextItem } from './open-source.js';
import { readObjects } from './read-objects.js';
import { readRanges } from './read-ranges.js';
import type { Reading } from './reading.js';

function awaitItem(next: NextItem, interrupt: Interrupt): Outcome<Item> {
  return interrupt.race(ResultAsync.fromThrowable(async () => next(), sourceFailed)());
}

function readFile(
  first: Uint8Array | string,
  next: NextItem,
  reading: Reading,
  interrupt: Interrupt,
): Outcome<void> {
  const isDecoded = typeof first === 'string';
  const encoding = isDecoded ? undefined : reading.options.encoding;
  let rest: Uint8Array = new Uint8Array();
  let halfCharacter = '';
  let isEnd = false;
  let bytesRead = 0;
  let items = 0;
  let hasLineBreak = false;

  function accept(value: unknown): Result<void, LakeError> {
    items++;
    if (!isDecoded && value instanceof Uint8Array) return ok(void (rest = value));
    if (!isDecoded || typeof value !== 'string')
      return fail(
        'invalid-source',
        `The stream began with ${isDecoded ? 'text' : 'bytes'}, and went on with something else.`,
      );
    const text = halfCharacter + value;
    halfCharacter = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : '';
    const whole = halfCharacter ? text.slice(0, -1) : text;
    hasLineBreak ||= /[\r\n]/.test(whole);
    rest = toBytes(whole);
    return isWellFormed(whole)
      ? ok()
      : fail('invalid-encoding', 'The text has a lone surrogate, which UTF-8 cannot hold.');
  }

  const refill = (): Outcome<void> =>
    awaitItem(next, interrupt).andThen(({ done, value }) =>
      done ? ok(void (isEnd = true)) : accept(value),
    );
  const whole: Chunks = () =>
    repeat(refill, () => isEnd || rest.length > 0).map(() => {
      const bytes = rest;
      rest = new Uint8Array();
      return isEnd ? undefined : bytes;
    });
  const small = inSmallerChunks(whole, CHUNK_BYTES);
  const stored: Chunks = () => small().andTee((bytes) => (bytesRead += bytes?.length ?? 0));
  return accept(first)
    .asyncAndThen(() => openContent(reading, stored, encoding))
    .andThen(({ parser, chunks }) => {
      parser.startFile(Infinity);
      const check = (): Result<void, LakeError> =>
        isDecoded && isEnd && items > 1 && !hasLineBreak && parser instanceof LineParser
          ? fail(
              'invalid-source',
              'The texts are read as chunks of one file, and have no line breaks. If they are lines, end each with one.',
            )
          : ok();
      return reading
        .feed(parser, chunks, encoding, () => bytesRead)
        .orElse((error) => check().andThen(() => err(error)))
        .andThen(check);
    });
}

/** Reads any input from its start, on the calling thread, until it ends or the reading is full. */
export function readInput(
  input: Input,
  reading: Reading,
  interrupt: Interrupt,
  isSample = false,
): Outcome<void> {
  if (input.kind === 'files') {
    return input
      .list()
      .andThen((files) =>
        readRanges(
          { ranges: files.map((file) => ({ file, start: 0, end: file.size })) },
          input.source,
          reading,
        ),
      );
  }
  const next = input.begin(isSample);
  // A stream's first item tells whether it holds a file or records.
  return awaitItem(next, interrupt).andThen(({ done, value }) => {
    if (done) return okAsync();
    return typeof value === 'string' || value instanceof Uint8Array
      ? readFile(value, next, reading, interrupt)
      : readObjects(value, next, reading, interrupt);
  });
}
