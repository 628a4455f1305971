import { err, ok, type Result } from 'neverthrow';
import { ByteBuffer } from '../../base/byte-buffer.js';
import { startsWith } from '../../base/bytes.js';
import { LakeError, messageOf } from '../../base/errors.js';
import { MAX_BLOCK_BYTES } from '../../base/limits.js';
import type { Batch, Original, RowOrigin } from '../../model/batch.js';
import { toJsonText } from '../../model/values/json-text.js';
import { InputBuffer } from '../input-buffer.js';
import { type Intake, takeRecord } from '../intake.js';
import { BATCH_BYTES, type RangeParser } from '../reader.js';
import {
  type ContainerHeader,
  type Decompress,
  malformedAvro,
  readContainerHeader,
  SYNC_BYTES,
} from './container-header.js';
import { Cursor } from './cursor.js';
import { decodeValue } from './decode-value.js';
import { resolve } from './resolve.js';
import { rowDecoder, type RowDecoder } from './row-decoder.js';
import type { WireRecord } from './wire-type.js';

/** Reads Avro containers. A range owns the blocks that start in it. */
export class AvroParser implements RangeParser, RowOrigin {
  readonly lookBehind = SYNC_BYTES;
  passed = 0;

  private readonly batch: Batch;
  private readonly input = new InputBuffer(new ByteBuffer());
  private readonly framing = new Cursor(this.input.data);
  /** On the open blocks, which lie at the front of the batch's buffer. */
  private readonly records: Cursor;
  /** The end of each open block, and the records left in it. */
  private blocks: { end: number; count: number }[] = [];
  private header: ContainerHeader | undefined = undefined;
  private decoding: { schemaText: string; wire: WireRecord; decode: RowDecoder } | undefined =
    undefined;
  private starts: number[] = [];
  private stopAt = Infinity;

  constructor(
    private readonly intake: Intake,
    private readonly codecs: ReadonlyMap<string, Decompress>,
  ) {
    this.batch = intake.filler.batch;
    this.records = new Cursor(this.batch.data);
  }

  get offset(): number {
    return this.input.offset;
  }

  get isDone(): boolean {
    return this.header !== undefined && this.blocks.length === 0 && this.offset >= this.stopAt;
  }

  startFile(stopAt: number): void {
    this.header = undefined;
    this.resumeAt(0, stopAt);
  }

  resumeAt(offset: number, stopAt: number): void {
    this.input.restartAt(offset);
    this.stopAt = stopAt;
    this.passed = 0;
    this.blocks = [];
  }

  guessStart(window: Uint8Array): number {
    const { sync } = this.header!;
    for (let at = window.indexOf(sync[0]!); at >= 0; at = window.indexOf(sync[0]!, at + 1)) {
      if (startsWith(window, sync, at)) return at + SYNC_BYTES;
    }
    return -1;
  }

  push(chunk: Uint8Array): void {
    this.input.append(chunk);
  }

  end(): void {
    this.input.isEnd = true;
  }

  nextBatch(): Result<Batch | undefined, LakeError> {
    const { batch, input, intake } = this;
    batch.rowCount = 0;
    batch.origin = this;
    let error = this.header === undefined ? this.readHeader() : undefined;
    while (
      this.header !== undefined &&
      error === undefined &&
      batch.rowCount === 0 &&
      !intake.survey?.isFull
    ) {
      if (this.blocks.length === 0) error = this.openBlocks(this.header);
      if (this.blocks.length === 0) break;
      error ??= this.readRecords(this.header);
    }
    if (error) return err(error);
    if (batch.rowCount > 0) return ok(batch);
    const isCutOff =
      input.isEnd &&
      !this.isDone &&
      !intake.survey?.isFull &&
      (this.header === undefined || input.at < input.length);
    return isCutOff ? err(malformedAvro('ends too early. It may be cut off.')) : ok(undefined);
  }

  locate(row: number): { record: number } {
    return { record: this.batch.positions[row]! };
  }

  original(row: number): Original {
    const cursor = new Cursor(this.batch.data);
    cursor.reset(this.starts[row]!, this.batch.data.length);
    return { text: toJsonText(decodeValue(this.header!.wire, cursor)) };
  }

  private readHeader(): LakeError | undefined {
    const { input, framing, intake } = this;
    if (!input.isReady) return undefined;
    framing.reset(0, input.length);
    const read = readContainerHeader(framing, this.codecs);
    if (read.isErr()) return read.error;
    input.awaitMore();
    if (read.value === undefined)
      return input.isOverLimit ? malformedAvro('has a damaged header.') : undefined;
    const { schemaText } = read.value;
    if (schemaText !== this.decoding?.schemaText) {
      const { plan, batch, isInferred } = intake.filler;
      // An inferred schema widens to the file's types, so nothing is bent to fit it.
      const wire =
        intake.survey || isInferred
          ? read.value.wire
          : resolve(read.value.wire, batch.table.record);
      this.decoding = { schemaText, wire, decode: rowDecoder(wire, plan, this.records, intake) };
    }
    this.header = { ...read.value, wire: this.decoding.wire };
    input.at = framing.at;
    if (intake.survey) intake.survey.findings.declared ??= JSON.parse(schemaText) as object;
    return undefined;
  }

  /** Decompresses whole blocks into the batch's buffer, until there are enough for a batch. */
  private openBlocks({ sync, decompress }: ContainerHeader): LakeError | undefined {
    const { input, framing } = this;
    const { data } = this.batch;
    data.length = 0;
    while (data.length < BATCH_BYTES && this.offset < this.stopAt) {
      framing.reset(input.at, input.length);
      const count = framing.count(MAX_BLOCK_BYTES);
      const size = framing.count(Number.MAX_SAFE_INTEGER);
      const block = framing.fixed(size);
      const marker = framing.fixed(SYNC_BYTES);
      if (size > MAX_BLOCK_BYTES)
        return new LakeError(
          'limit-exceeded',
          `The Avro block at byte ${this.offset} is damaged, or longer than ${MAX_BLOCK_BYTES} bytes.`,
        );
      if (framing.isShort) break;
      if (framing.isBroken || !startsWith(marker, sync))
        return malformedAvro(`has a damaged block at byte ${this.offset}.`);
      try {
        const records = decompress(block);
        // With room for respelled values too, since growing a large block's buffer would copy it once more.
        data.reserve(records.length + 2 * BATCH_BYTES);
        data.append(records);
      } catch (cause) {
        return malformedAvro(
          `has a block at byte ${this.offset} that cannot be decompressed: ${messageOf(cause)}`,
        );
      }
      this.blocks.push({ end: data.length, count });
      input.at = framing.at;
    }
    this.records.at = 0;
    return undefined;
  }

  private readRecords(header: ContainerHeader): LakeError | undefined {
    const { batch, records, blocks, intake } = this;
    const { decode } = this.decoding!;
    const mostRows = this.intake.batchRows;
    const stop = records.at + 2 * BATCH_BYTES;
    // One byte more, which a reader may borrow.
    batch.data.length = blocks.at(-1)!.end + 1;
    batch.data.reserve(BATCH_BYTES);
    for (let block = blocks[0]; block !== undefined; block = blocks[0]) {
      records.reset(records.at, block.end);
      for (; block.count > 0; block.count--) {
        if (batch.rowCount >= mostRows || records.at > stop || intake.survey?.isFull)
          return undefined;
        const start = (this.starts[batch.rowCount] = records.at);
        const isQuick =
          intake.survey === undefined &&
          decode(intake.filler.openRow(this.passed + 1)) &&
          !records.isBroken;
        this.passed++;
        if (isQuick) batch.rowCount++;
        const error = isQuick ? undefined : this.readAny(header, start, block.end);
        if (error) return error;
      }
      if (records.at !== block.end)
        return malformedAvro('has a block that is longer than its records.').at({
          record: this.passed,
        });
      blocks.shift();
    }
    return undefined;
  }

  private readAny({ wire }: ContainerHeader, start: number, end: number): LakeError | undefined {
    const { records, intake } = this;
    const location = { record: this.passed };
    records.reset(start, end);
    const record = decodeValue(wire, records);
    if (records.isBroken)
      return malformedAvro('has a record that is damaged, nested too deeply, or not UTF-8.').at(
        location,
      );
    const error = takeRecord(intake, record, this.passed);
    return error && intake.reject(error.at(location), () => ({ text: toJsonText(record) }));
  }
}
