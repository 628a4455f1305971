import { sumOf } from '../base/sum-of.js';
import { HASHES } from '../dedupe/row-keys.js';
import { bytesOf, rowsOf, type Segment } from '../store/kept-rows.js';
import { BLOCK_BYTES } from './segment-writer.js';
import { hashesPerBucket, type Spill } from './spill.js';

/** Versions of rows, listed in their order of arrival. It is plain JSON. */
export interface Sources {
  /** Only the keys that the other two have are looked up in these. */
  readonly probed?: readonly Segment[];
  readonly segments?: readonly Segment[];
  readonly spills?: readonly Spill[];
}

/** The orders from `from` up to `to`, to be read in windows of `step`. */
export interface Span {
  readonly from: number;
  readonly to: number;
  readonly step: number;
}

/** A window of this size stays in the processor's cache. */
const WINDOW_BYTES = 1024 * 1024;
/** A larger window than usual spares reading one bucket of the spills several times. */
const MOST_WINDOW_BYTES = 16 * 1024 * 1024;

/** Most bytes of a probed block are only passed over, so a window may hold this many times more. */
const PROBED_WINDOWS = 4;

/** About how many bytes have to be read in full, and how many more are looked up. */
export function sizeOf({ probed = [], segments = [], spills = [] }: Sources): {
  scanned: number;
  probed: number;
} {
  const keys = sumOf(spills, ({ rows }) => rows) + sumOf(segments, rowsOf);
  return {
    scanned: sumOf(spills, ({ bytes }) => bytes) + sumOf(segments, bytesOf),
    probed: sumOf(probed, (segment) => {
      const bytes = bytesOf(segment);
      return Math.min(bytes, keys * Math.max(BLOCK_BYTES, bytes / rowsOf(segment)));
    }),
  };
}

/** Cuts all hashes into `count` spans of whole windows. */
export function spansOfHashes(sources: Sources, count: number): Span[] {
  const { scanned, probed } = sizeOf(sources);
  const stepFor = (bytes: number): number =>
    2 **
    Math.max(
      0,
      Math.floor(Math.log2((HASHES * bytes) / Math.max(scanned + probed / PROBED_WINDOWS, bytes))),
    );
  const [largest] = (sources.spills ?? []).toSorted((a, b) => b.bytes - a.bytes);
  const bucket = largest ? Math.min(hashesPerBucket(largest), stepFor(MOST_WINDOW_BYTES)) : 0;
  const step = Math.min(
    Math.max(stepFor(WINDOW_BYTES), bucket),
    2 ** Math.floor(Math.log2(HASHES / count)),
  );
  const edge = (index: number): number => Math.floor(((HASHES / step) * index) / count) * step;
  return Array.from({ length: count }, (_, index) => ({
    from: edge(index),
    to: edge(index + 1),
    step,
  }));
}

/** Rows without keys are ordered only within their file, so each file is read alone. */
export function fileByFile({ schema, files }: Segment): { sources: Sources; span: Span }[] {
  return files.map((file) => ({
    sources: { segments: [{ schema, files: [file] }] },
    span: {
      from: file.from,
      to: file.to,
      step: Math.ceil((file.count * WINDOW_BYTES) / file.rows.bytes),
    },
  }));
}

/** The sources without the files that have nothing in the span. */
export function within({ probed, segments, spills }: Sources, { from, to }: Span): Sources {
  const narrowed = ({ schema, files }: Segment): Segment => ({
    schema,
    files: files.filter((file) => file.from < to && file.to > from),
  });
  return { probed: probed?.map(narrowed), segments: segments?.map(narrowed), spills };
}
