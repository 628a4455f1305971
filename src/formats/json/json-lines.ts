import { ok, type Result } from 'neverthrow';
import { afterByteOrderMark, afterLineBreak, isLineBreak } from '../../base/bytes.js';
import { amended, LakeError } from '../../base/errors.js';
import type { Batch } from '../../model/batch.js';
import { parseJson } from '../../model/values/parse-json.js';
import { Refusal } from '../../model/values/value-type.js';
import { type Intake, takeRecord } from '../intake.js';
import type { LineFormat, RowReader, Top } from '../line-parser.js';
import { ObjectReader } from './object-reader.js';

function afterFirstLine(window: Uint8Array): number {
  const at = window.subarray(0, -1).findIndex(isLineBreak);
  return at < 0 ? -1 : afterLineBreak(window, at);
}

/** JSON Lines: one object on each line. */
export class JsonLines implements LineFormat, RowReader {
  problem: LakeError | undefined = undefined;
  readonly lines = 1;
  private readonly batch: Batch;
  private readonly objects: ObjectReader;
  private isMalformed = false;
  /** Whether the last bad line was an array, or the first of an indented object. */
  private opensDocument = false;

  constructor(private readonly intake: Intake) {
    this.batch = intake.filler.batch;
    this.objects = new ObjectReader(intake.filler, {
      crossesLines: false,
      depth: 0,
      isCanonical: false,
    });
  }

  readTop(limit: number): Result<Top | undefined, LakeError> {
    const dataStart = afterByteOrderMark(this.batch.data.bytes);
    return ok(
      limit === 0 ? undefined : { rows: this, dataStart, lines: 0, guessStart: afterFirstLine },
    );
  }

  explain(
    problem: LakeError,
    { isFirst, lacksLineBreak }: Parameters<LineFormat['explain']>[1],
  ): LakeError {
    if (this.isMalformed && lacksLineBreak)
      return new LakeError('malformed-input', `${problem.reason} The file may be cut off.`);
    const reason = `${problem.reason} If this is not JSON Lines, set format to 'json'.`;
    return isFirst && this.opensDocument ? amended(problem, { reason }) : problem;
  }

  readRow(from: number, limit: number, line: number): number {
    const { batch, objects } = this;
    this.problem = undefined;
    const start = objects.skipSpace(from);
    const end = this.intake.survey ? -1 : objects.read(start, limit, line);
    const after = end < 0 ? start : objects.skipSpace(end);
    const { bytes } = batch.data;
    if (!isLineBreak(bytes[after]!)) return this.readAny(start, line);
    if (end >= 0) batch.rowCount++;
    return afterLineBreak(bytes, after);
  }

  private readAny(start: number, line: number): number {
    const { data } = this.batch;
    let end = start;
    while (!isLineBreak(data.bytes[end]!)) end++;
    if (this.intake.survey?.isFull) return afterLineBreak(data.bytes, end);
    const text = data.text(start, end);
    const value = parseJson(text);
    this.opensDocument = /^(?:\[\s*(?:\{|$)|\{\s*$)/.test(text);
    this.isMalformed = value instanceof Refusal && value.code === 'bad-row';
    this.problem =
      value instanceof Refusal
        ? new LakeError(value.code, value.reason)
        : takeRecord(this.intake, value, line);
    return afterLineBreak(data.bytes, end);
  }
}
