import { HASHES } from '../dedupe/row-keys.js';
import { bytesOf, rowsOf, type Segment, sumOf } from '../store/kept-rows.js';
import { BLOCK_BYTES } from './segment-writer.js';
import { BUCKETS, type Spill } from './spill.js';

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

/** A window stays in the processor's cache, unless that would make its reads too small. */
const WINDOW_BYTES = 1024 * 1024;
const MOST_WINDOW_BYTES = 16 * 1024 * 1024;
const BYTES_PER_PILE = 16 * 1024;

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

/** Cuts all hashes into `count` spans of whole buckets. */
export function spansOfHashes(sources: Sources, count: number): Span[] {
  const { scanned, probed } = sizeOf(sources);
  const piles = sumOf(sources.spills ?? [], (spill) => spill.piles.length);
  const windowBytes = Math.max(WINDOW_BYTES, Math.min(piles * BYTES_PER_PILE, MOST_WINDOW_BYTES));
  const buckets = Math.floor((BUCKETS * windowBytes) / Math.max(scanned + probed, windowBytes));
  const spans = Math.min(count, BUCKETS);
  const edge = (index: number): number =>
    Math.floor((BUCKETS * index) / spans) * (HASHES / BUCKETS);
  const step = Math.max(1, buckets) * (HASHES / BUCKETS);
  return Array.from({ length: spans }, (_, index) => ({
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
