import { err, ok, type Result } from 'neverthrow';
import { afterByteOrderMark, Byte } from '../../base/bytes.js';
import { type ErrorLocation, LakeError, shorten } from '../../base/errors.js';
import {
  hasStem,
  namesArrays,
  nothingAtPath,
  type RecordsPath,
  selectRecords,
} from '../../jsonpath/select.js';
import type { Batch, Original, RowOrigin } from '../../model/batch.js';
import { toJsonText } from '../../model/values/json-text.js';
import { parseJson } from '../../model/values/parse-json.js';
import { Refusal } from '../../model/values/value-type.js';
import { InputBuffer, linesBeforeBadBytes, recordTooLong } from '../input-buffer.js';
import type { Intake } from '../intake.js';
import { BATCH_BYTES, type Parser } from '../reader.js';
import { notUtf8 } from '../transcoder.js';
import { DocumentWalker, Stop } from './document-walker.js';
import { countLineFeeds, skipValue } from './json-bytes.js';
import { JsonRecords } from './json-records.js';
import { ObjectReader } from './object-reader.js';

/** Where a row's record stood, and the record itself if it was only a part of that text. */
interface Source {
  readonly start: number;
  readonly end: number;
  readonly selected?: unknown;
}

/** Streams the records out of one JSON document, or out of several in a row. */
export class DocumentParser implements Parser, RowOrigin {
  readonly isDone = false;
  passed = 0;

  private readonly batch: Batch;
  private readonly input: InputBuffer;
  private readonly walker: DocumentWalker;
  private readonly objects: ObjectReader;
  private readonly records: JsonRecords;
  private sources: Source[] = [];
  /** A place in the buffer whose line is known. */
  private mark = { at: 0, line: 1 };

  constructor(
    private readonly intake: Intake,
    private readonly path: RecordsPath,
  ) {
    this.batch = intake.filler.batch;
    this.input = new InputBuffer(this.batch.data);
    this.walker = new DocumentWalker(this.batch.data, path.steps);
    this.objects = new ObjectReader(intake.filler, {
      crossesLines: true,
      depth: 0,
      isCanonical: false,
    });
    this.records = new JsonRecords(intake);
  }

  get offset(): number {
    return this.input.offset;
  }

  startFile(): void {
    this.input.restartAt(0);
    this.walker.restart();
    this.records.startFile();
    this.passed = 0;
    this.mark = { at: 0, line: 1 };
  }

  push(chunk: Uint8Array): void {
    this.mark = { line: this.lineAt(this.input.at), at: 0 };
    this.input.append(chunk);
  }

  end(): void {
    this.input.isEnd = true;
  }

  nextBatch(): Result<Batch | undefined, LakeError> {
    const { input, batch, walker } = this;
    if (!input.isReady || (input.offset === 0 && input.length < 3 && !input.isEnd))
      return ok(undefined);
    input.clearAppended();
    batch.rowCount = 0;
    batch.origin = this;
    this.sources = [];
    // A space after the last byte ends a number there.
    if (input.isEnd) batch.data.bytes[input.length] = Byte.Space;
    const from = input.at;
    walker.at = input.offset === 0 ? afterByteOrderMark(batch.data.bytes) : from;
    const error = this.readRecords(input.length + Number(input.isEnd));
    input.at = Math.min(walker.at, input.length);
    const bytes = batch.data.bytes.subarray(
      from,
      error ? Math.max(input.at, this.endOfText()) : input.at,
    );
    if (!this.intake.isUtf8(bytes)) {
      return err(
        notUtf8().at({
          line: this.lineAt(from) + linesBeforeBadBytes(bytes, (line) => this.intake.isUtf8(line)),
        }),
      );
    }
    if (error) return err(error);
    return batch.rowCount > 0 ? ok(batch) : this.stalled();
  }

  locate(row: number): ErrorLocation {
    return { line: this.lineAt(this.sources[row]!.start), record: this.batch.positions[row] };
  }

  original(row: number): Original {
    return this.originalOf(this.sources[row]!);
  }

  private originalOf({ start, end, selected }: Source): Original {
    return {
      text: selected === undefined ? this.batch.data.text(start, end) : toJsonText(selected),
    };
  }

  /** The end of the bytes read, less any character that a chunk may have cut. */
  private endOfText(): number {
    let end = this.input.length;
    while (end > 0 && !this.input.isEnd && this.batch.data.bytes[end - 1]! >= Byte.FirstNonAscii)
      end--;
    return end;
  }

  private lineAt(at: number): number {
    const { data } = this.batch;
    const { mark } = this;
    mark.line +=
      at < mark.at ? -countLineFeeds(data, at, mark.at) : countLineFeeds(data, mark.at, at);
    mark.at = at;
    return mark.line;
  }

  private malformed({ code, reason }: Refusal): LakeError {
    const at = Math.min(this.walker.at, this.input.length);
    const value = shorten(this.batch.data.text(at, Math.min(at + 40, this.input.length)));
    return new LakeError(code === 'bad-row' ? 'malformed-input' : code, reason, {
      location: { line: this.lineAt(at), value: value || undefined },
    });
  }

  private stalled(): Result<undefined, LakeError> {
    const { input, walker } = this;
    if (this.intake.survey?.isFull) return ok(undefined);
    if (input.isOverLimit) {
      return err(
        recordTooLong(
          'If it holds many records, set the records option to their path, as in "$.items[*]".',
        ).at({ line: this.lineAt(input.at) }),
      );
    }
    input.awaitMore();
    if (!input.isEnd) return ok(undefined);
    if (walker.isInDocument || input.at < input.length || walker.documents === 0)
      return err(this.malformed(new Refusal('The JSON ends too early. The file may be cut off.')));
    return walker.lacksStem || walker.lacksLastName ? err(nothingAtPath(this.path)) : ok(undefined);
  }

  private readRecords(limit: number): LakeError | undefined {
    const { batch, walker, intake } = this;
    const stop = walker.at + BATCH_BYTES;
    const isQuick = walker.rest.length === 0 && intake.survey === undefined;
    while (
      (batch.rowCount === 0 || (walker.at < stop && batch.rowCount < intake.batchRows)) &&
      !intake.survey?.isFull
    ) {
      const reached = walker.walk(limit);
      if (reached === Stop.NeedsMore) break;
      if (reached === Stop.AtNothing) return nothingAtPath(this.path);
      if (reached instanceof Refusal) return this.malformed(reached);
      const start = walker.at;
      let end = isQuick ? this.objects.read(start, limit, this.passed + 1) : -1;
      if (end >= 0) {
        this.passed++;
        this.sources[batch.rowCount++] = { start, end };
      } else {
        end = skipValue(batch.data, start, limit);
        if (end < 0) break;
        const error = this.readMatch(start, end);
        if (error) return error;
      }
      walker.passValue(end);
    }
    return undefined;
  }

  private readMatch(start: number, end: number): LakeError | undefined {
    const { rest, filtersMatch } = this.walker;
    const match = parseJson(this.batch.data.text(start, end));
    if (match instanceof Refusal) return this.malformed(match);
    if (rest.length === 0)
      return match === null && namesArrays(this.path.steps) && !this.walker.isAtElement
        ? undefined
        : this.take(match, { start, end });
    if (this.walker.hasStemInRest && !hasStem(rest, match)) return nothingAtPath(this.path);
    for (const selected of selectRecords(rest, filtersMatch ? [match] : match)) {
      const error = this.take(selected, { start, end, selected });
      if (error) return error;
    }
    return undefined;
  }

  private take(given: unknown, text: Source): LakeError | undefined {
    const record = this.records.asRecord(given);
    if (record === undefined) return undefined;
    const source = record === given ? text : { ...text, selected: record };
    this.sources[this.batch.rowCount] = source;
    const error = this.records.take(record, ++this.passed);
    return (
      error &&
      this.intake.reject(error.at({ line: this.lineAt(source.start), record: this.passed }), () =>
        this.originalOf(source),
      )
    );
  }
}
