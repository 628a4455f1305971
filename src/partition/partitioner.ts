import { err, ok, type Result } from 'neverthrow';
import * as v from 'valibot';
import { concatBytes } from '../base/bytes.js';
import type { LakeError } from '../base/errors.js';
import { gzipSync } from '../base/fflate.js';
import { checkOptions, flag, type OptionRules, optionsOf, wholeNumber } from '../base/options.js';
import { nextRecordStarts } from '../formats/csv/record-starts.js';
import { formatOfName, isSplittable } from '../formats/format-of.js';
import type { EncodedRecords } from '../model/encoded-records.js';
import { DEFAULT_MAX_FILE_BYTES, PartCutter, partExtension, partName } from './part-cutter.js';
import { DEFAULT_SPLIT_BYTES, EXTENT_BYTES, planRanges } from './plan-ranges.js';

export interface PartitionOptions {
  /** The most bytes in a part before compression. Default 100 MB. */
  readonly maxFileBytes?: number;
  /** Whether parts are gzipped. Default true. */
  readonly compress?: boolean;
  /** The most input bytes in one task. Default 128 MB. */
  readonly splitBytes?: number;
}

export interface Part {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly uncompressedBytes: number;
  readonly triples: number;
}

/** A file by its size, or by its content if that is at hand. */
export type InputFile = { readonly name: string } & (
  { readonly size: number } | { readonly bytes: Uint8Array }
);

/** Owns the records that start at or after `start`, and before `end`. */
export interface InputRange {
  readonly name: string;
  readonly start: number;
  readonly end: number;
}

export const partitionRules: OptionRules<PartitionOptions> = {
  maxFileBytes: v.optional(wholeNumber(1)),
  compress: flag,
  splitBytes: v.optional(wholeNumber(1)),
};

/** Cuts output into parts of a bounded size, and input into ranges that can be read in parallel. */
export class Partitioner {
  /** A `splitBytes` that gives each task one of a lake's 250 MB extents. */
  static get EXTENT_BYTES(): number {
    return EXTENT_BYTES;
  }

  private constructor(
    readonly maxFileBytes: number,
    readonly compress: boolean,
    readonly splitBytes: number,
  ) {}

  static create(options: PartitionOptions = {}): Result<Partitioner, LakeError> {
    return checkOptions(optionsOf(partitionRules), options).map(
      ({
        maxFileBytes = DEFAULT_MAX_FILE_BYTES,
        compress = true,
        splitBytes = DEFAULT_SPLIT_BYTES,
      }) => new Partitioner(maxFileBytes, compress, splitBytes),
    );
  }

  /** Parts in memory, each valid alone. A run's `openParts` does the same into a store. */
  split(encoded: EncodedRecords | readonly EncodedRecords[]): Result<Part[], LakeError> {
    const cutter = new PartCutter(this.maxFileBytes);
    const parts: { name: string; chunks: Uint8Array[]; triples: number }[] = [];
    for (const records of [encoded].flat()) {
      const slices = cutter.cut(records);
      if (slices.isErr()) return err(slices.error);
      for (const { opensPart, bytes, triples } of slices.value) {
        const name = partName(parts.length, partExtension(records.format, this.compress));
        if (opensPart) parts.push({ name, chunks: [records.header], triples: 0 });
        parts.at(-1)!.chunks.push(bytes.slice());
        parts.at(-1)!.triples += triples;
      }
    }
    return ok(
      parts.map(({ name, chunks, triples }) => {
        const text = concatBytes(chunks);
        const bytes = this.compress ? gzipSync(text, { level: 1, mtime: 0 }) : text;
        return { name, bytes, uncompressedBytes: text.length, triples };
      }),
    );
  }

  /**
   * The ranges of each task, balanced over `workers`. Files of rows are split, and others stay
   * whole. Where a file's bytes are given, its ranges are moved to the exact record boundaries.
   */
  plan(
    files: readonly InputFile[],
    { workers = 1 }: { readonly workers?: number } = {},
  ): InputRange[][] {
    const planned = files.map((file) => ({
      name: file.name,
      size: 'bytes' in file ? file.bytes.length : file.size,
      isSplittable: isSplittable(file.name),
      align:
        'bytes' in file && formatOfName(file.name) !== 'avro'
          ? nextRecordStarts(file.bytes)
          : (offset: number) => offset,
    }));
    return planRanges(planned, this.splitBytes, workers)
      .map((ranges) =>
        ranges
          .map(({ file: { name, size, align }, start, end }) => ({
            name,
            start: align(start),
            end: end === size ? end : align(end),
          }))
          .filter(({ start, end }) => start < end),
      )
      .filter((ranges) => ranges.length > 0);
  }
}
