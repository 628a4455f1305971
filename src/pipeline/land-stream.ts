import { ok, type Result } from 'neverthrow';
import { peek } from '../base/chunks.js';
import { fail, type LakeError } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import { formatOfContent, isGzip } from '../formats/format-of.js';
import { isUtf8Label } from '../formats/transcoder.js';
import type { RawFile } from '../store/landing.js';
import type { Site } from '../work/crew.js';
import { Pacer } from '../work/pacer.js';
import { ProgressMeter } from '../work/progress.js';
import type { ReadOptions } from './conversion.js';
import { asRawFile, copyChunks } from './copy-task.js';
import { tellsFormat } from './open-content.js';
import type { StreamBytes } from './stream-bytes.js';

/** Text and objects are landed as UTF-8, which an option for files would then misread. */
export function checkReadable(
  { format, encoding }: ReadOptions,
  areObjects: boolean,
): Result<void, LakeError> {
  const isMisread = areObjects && (format ?? 'json') !== 'json';
  return isUtf8Label(encoding) && !isMisread
    ? ok()
    : fail(
        'invalid-source',
        `${areObjects ? 'Objects are landed in Raw as JSON' : 'Text is landed in Raw as UTF-8'}. Leave "${isMisread ? 'format' : 'encoding'}" out of the definition.`,
      );
}

/** Stores a stream as one file, under a name that tells its format. */
export function landStream(
  bytes: StreamBytes,
  size: number | undefined,
  { ports, interrupt, onProgress }: Site,
  options: ReadOptions,
  directory: string,
): Outcome<RawFile> {
  const meter = new ProgressMeter('landing', ports.clock, size, interrupt, onProgress);
  const pacer = new Pacer({ ...ports, interrupt, onProgress: (made) => meter.update(0, made) });
  return (bytes.isDecoded ? checkReadable(options, false) : ok())
    .asyncAndThen(() => peek(bytes.chunks, tellsFormat))
    .andThen(({ top, chunks }) => {
      const format = isGzip(top)
        ? 'gz'
        : (options.format ?? formatOfContent(top, options.encoding));
      const name = `stream.${format}`;
      return copyChunks(chunks, `${directory}/${name}`, pacer, ports)
        .andTee(() => pacer.report())
        .andThrough(() => (format === 'csv' || format === 'jsonl' ? bytes.checkLines() : ok()))
        .map((copy) => asRawFile(copy, name));
    });
}
