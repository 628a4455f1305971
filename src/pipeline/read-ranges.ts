import { ok, safeTry } from 'neverthrow';
import { chunksOf } from '../base/chunks.js';
import type { LakeError } from '../base/errors.js';
import { contained, type Outcome } from '../base/results.js';
import { guessRecordStart } from '../formats/csv/guess-record-start.js';
import type { ByteRange } from '../partition/plan-ranges.js';
import type { FileSource, OpenFile, SourceFile } from '../ports/source.js';
import type { Seams, Task } from './task.js';
import type { TextInput } from './text-input.js';

const FIRST_WINDOW_BYTES = 16 * 1024;
const LAST_WINDOW_BYTES = 4 * 1024 * 1024;

/** An error that already names a file is about that one, such as a part that could not be written. */
function inFile(error: LakeError, { name }: SourceFile): LakeError {
  return error.location.file === undefined && error.code !== 'cancelled'
    ? error.at({ file: name })
    : error;
}

function guessStart(file: OpenFile, start: number, delimiter: number): Outcome<number> {
  return safeTry(async function* () {
    for (let length = FIRST_WINDOW_BYTES; ; length *= 16) {
      // The byte before the range tells whether a record starts right at it.
      const window = yield* file.read(start - 1, length);
      const found = guessRecordStart(window, delimiter);
      if (found >= 0) return ok(start - 1 + found);
      if (window.length < length || length >= LAST_WINDOW_BYTES)
        return ok(start - 1 + window.length);
    }
  });
}

/** Reads a task's ranges into its input, and records in `seams` where they really lay. */
export function readRanges(
  { ranges, exactStart, conversion }: Pick<Task, 'ranges' | 'exactStart' | 'conversion'>,
  source: Pick<FileSource, 'open'>,
  input: TextInput,
  seams: Seams,
): Outcome<void> {
  const { parser } = input;
  let bytesBefore = 0;

  function readRange(open: OpenFile, { file, start, end }: ByteRange<SourceFile>): Outcome<void> {
    const stop = end < file.size ? end : Infinity;
    const bytesRead = (): number => bytesBefore + Math.max(0, Math.min(parser.offset, end) - start);
    const feedFrom = (offset: number): Outcome<void> =>
      input.feed(
        chunksOf((position, length) => open.read(position, length), offset, file.size),
        conversion.encoding,
        bytesRead,
      );

    return safeTry(async function* () {
      // A range in mid-file reads just the header from the top.
      parser.startFile(start === 0 ? stop : 0);
      yield* feedFrom(0);
      const { layout } = parser;
      if (start === 0 || layout === undefined) return ok();
      const known = exactStart ?? (start <= parser.offset ? parser.offset : undefined);
      seams.began = known ?? (yield* guessStart(open, start, layout.delimiter));
      parser.resumeAt(seams.began, stop);
      return feedFrom(seams.began);
    });
  }

  return safeTry(async function* () {
    for (const range of ranges) {
      if (input.sink.isFull) break;
      const open = yield* source.open(range.file);
      const read = await contained(() => readRange(open, range));
      // A file that changed is the cause of whatever else went wrong in it.
      yield* open
        .close()
        .andThen(() => read)
        .mapErr((error) => inFile(error, range.file));
      yield* input.sink.advance((bytesBefore += range.end - range.start));
      Object.assign(seams, {
        ended: parser.offset,
        lines: parser.lines,
        rangesRead: seams.rangesRead + 1,
      });
    }
    return ok();
  });
}
