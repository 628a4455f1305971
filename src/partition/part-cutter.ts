import { err, ok, type Result } from 'neverthrow';
import { checkKind } from '../base/arguments.js';
import { fail, type LakeError } from '../base/errors.js';
import type { EncodedRecords, RdfFormat } from '../model/encoded-records.js';

export const DEFAULT_MAX_FILE_BYTES = 100_000_000;

/** Bytes for the open part, or, if `opensPart`, for a new one that first gets the header. */
export interface PartSlice {
  readonly opensPart: boolean;
  readonly bytes: Uint8Array;
  readonly records: number;
  readonly triples: number;
}

export function partExtension(format: RdfFormat, compress: boolean): string {
  return (format === 'turtle' ? 'ttl' : 'nt') + (compress ? '.gz' : '');
}

export function partName(number: number, extension: string): string {
  return `part-${String(number).padStart(5, '0')}.${extension}`;
}

function isSame(a: Uint8Array, b: Uint8Array | undefined): boolean {
  return a === b || (a.length === b?.length && a.every((byte, index) => byte === b[index]));
}

/** Decides where a stream of records is cut into parts, filling each as far as it will go. */
export class PartCutter {
  private header: Uint8Array | undefined = undefined;
  private room = 0;

  constructor(private readonly maxFileBytes: number) {}

  cut(records: EncodedRecords): Result<PartSlice[], LakeError> {
    const checked = checkKind(records, 'ends', 'the records that a TurtleWriter encoded');
    if (checked.isErr()) return err(checked.error);
    const { header, bytes, count, ends, triples } = records;
    const slices: PartSlice[] = [];
    // Records that need other prefixes cannot join the open part.
    if (!isSame(header, this.header)) this.room = 0;
    this.header = header;

    for (let first = 0; first < count;) {
      const start = first === 0 ? 0 : ends[first - 1]!;
      const size = ends[first]! - start;
      const opensPart = size > this.room;
      if (opensPart) this.room = this.maxFileBytes - header.length;
      if (size > this.room) {
        const reason =
          `The record takes ${header.length + size} bytes with its prefixes, and a part holds ` +
          `${this.maxFileBytes}. Raise maxFileBytes.`;
        return fail('record-too-large', reason, { location: records.locate(first) });
      }
      let last = ends[count - 1]! - start <= this.room ? count - 1 : first;
      while (last + 1 < count && ends[last + 1]! - start <= this.room) last++;
      const before = first === 0 ? 0 : triples[first - 1]!;
      slices.push({
        opensPart,
        bytes: bytes.subarray(start, ends[last]),
        records: last + 1 - first,
        triples: triples[last]! - before,
      });
      this.room -= ends[last]! - start;
      first = last + 1;
    }
    return ok(slices);
  }
}
