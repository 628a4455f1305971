import { ok, okAsync, safeTry } from 'neverthrow';
import { type Chunks, chunksOf, TRANSFER_BYTES } from '../base/chunks.js';
import type { LakeError } from '../base/errors.js';
import { inTurn, type Outcome } from '../base/results.js';
import type { Parser, RangeParser } from '../formats/reader.js';
import type { ByteRange } from '../partition/plan-ranges.js';
import { type FileSource, type OpenFile, type SourceFile, withOpenFile } from '../ports/source.js';
import { openContent } from './open-content.js';
import type { Reading } from './reading.js';
import type { Seams, Task } from './task.js';

const FIRST_WINDOW_BYTES = 16 * 1024;
const LAST_WINDOW_BYTES = 4 * 1024 * 1024;

/** An error that already names a file is about that one, such as a part that could not be written. */
function inFile(error: LakeError, { name }: SourceFile): LakeError {
  return error.location.file === undefined && error.code !== 'cancelled'
    ? error.at({ file: name })
    : error;
}

function guessStart(file: OpenFile, start: number, parser: RangeParser): Outcome<number> {
  const from = start - parser.lookBehind;
  return safeTry(async function* () {
    for (let length = FIRST_WINDOW_BYTES; ; length *= 16) {
      const window = yield* file.read(from, length);
      const found = parser.guessStart(window);
      if (found >= 0) return ok(from + found);
      if (window.length < length || length >= LAST_WINDOW_BYTES) return ok(from + window.length);
    }
  });
}

/** Reads a task's ranges, and records in `seams` where they really lay. */
export function readRanges(
  { ranges, exactStart }: Pick<Task, 'ranges' | 'exactStart'>,
  source: Pick<FileSource, 'open'>,
  reading: Reading,
  seams: Seams = { ended: 0, passed: 0 },
): Outcome<void> {
  let bytesBefore = 0;

  function readRange(open: OpenFile, { file, start, end }: ByteRange<SourceFile>): Outcome<void> {
    const stop = end < file.size ? end : Infinity;
    let reached = 0;
    const chunksFrom = (offset: number): Chunks =>
      chunksOf(
        (position, length) =>
          open.read(position, length).andTee((bytes) => (reached = position + bytes.length)),
        offset,
        file.size,
        TRANSFER_BYTES,
      );
    const feed = (parser: Parser, chunks: Chunks, isInRange: boolean): Outcome<void> =>
      reading
        .feed(
          parser,
          chunks,
          reading.options.encoding,
          () => bytesBefore + (isInRange ? Math.max(0, Math.min(reached, end) - start) : 0),
        )
        .map(() => void Object.assign(seams, { ended: parser.offset, passed: parser.passed }));

    function resume(parser: RangeParser): Outcome<void> {
      // A file that ended within its top has no records.
      if (!parser.isDone) return okAsync();
      const known = exactStart ?? (start <= parser.offset ? parser.offset : undefined);
      return (known === undefined ? guessStart(open, start, parser) : okAsync(known)).andThen(
        (began) => {
          seams.began = began;
          parser.resumeAt(began, stop);
          return feed(parser, chunksFrom(began), true);
        },
      );
    }

    const converted = open.converted?.(start, stop);
    if (converted)
      return reading.parserFor('avro').andThen((parser) => {
        parser.startFile(Infinity);
        return feed(parser, converted, true);
      });
    return openContent(reading, chunksFrom(0), reading.options.encoding, file.name).andThen(
      ({ parser, chunks, wasGzipped }) => {
        // Gzip under a plain name was planned as rows. Its first range takes all of it.
        if (wasGzipped && start > 0) return ok();
        // A range in mid-file reads just the header from the top.
        parser.startFile(start > 0 ? 0 : wasGzipped ? Infinity : stop);
        return feed(parser, chunks, start === 0).andThen(() =>
          start === 0 ? ok() : resume(parser as RangeParser),
        );
      },
    );
  }

  return inTurn(ranges, (range) => {
    if (reading.isFull) return okAsync();
    reading.quarantine.place = { file: range.file.name };
    return withOpenFile(source, range.file, (open) => readRange(open, range))
      .mapErr((error) => inFile(error, range.file))
      .andThen(() => reading.pacer.advance((bytesBefore += range.end - range.start)));
  });
}
