import { Byte, repeatedByte, skipPlainText } from '../../base/bytes.js';
import type { Batch } from '../../model/batch.js';
import { parseJson } from '../../model/values/parse-json.js';
import { Refusal } from '../../model/values/value-type.js';
import { MOST_UNKNOWN_KEYS, type RecordFiller } from '../objects/record-filler.js';
import { skipSpace, skipValue } from './json-bytes.js';
import { appendUnescaped } from './json-strings.js';
import { isKeyAt, type KeyPlan, type ObjectPlan, planKey, planObject } from './key-plans.js';
import { skipValidValue } from './skip-valid-value.js';

const QUOTES = repeatedByte(Byte.Quote);

export const enum JsonWord {
  Null = 0x6c6c756e,
}

function endsValue(byte: number): boolean {
  return (
    byte === Byte.Comma ||
    byte === Byte.CloseBrace ||
    byte === Byte.CloseBracket ||
    byte <= Byte.Space
  );
}

export interface ObjectPlace {
  /** Whether an object may take several lines. */
  readonly crossesLines: boolean;
  /** At most how many levels of a cell's JSON lie around its values. */
  readonly depth: number;
  /** Whether the JSON is a cell's own, and so needs no checking. */
  readonly isCanonical: boolean;
}

/**
 * Reads a JSON object from a batch's own bytes straight into a row. It gives up at anything wrong,
 * and the caller then parses the text in full to find out what.
 */
export class ObjectReader {
  private readonly batch: Batch;
  private readonly plan: ObjectPlan;
  private readonly crossesLines: boolean;
  private readonly depth: number;
  private limit = 0;
  private parsedEnd = 0;

  constructor(
    private readonly filler: RecordFiller,
    { crossesLines, depth, isCanonical }: ObjectPlace,
  ) {
    this.batch = filler.batch;
    const { spelling, isInferred } = filler;
    this.crossesLines = crossesLines;
    this.depth = depth;
    this.plan = planObject(filler.plan, { spelling, isInferred, depth, isCanonical });
  }

  /** Fills the next row, which the caller may then count. Returns the position after the object, or -1. */
  read(at: number, limit: number, position: number): number {
    this.limit = limit;
    return this.object(this.plan, at, this.filler.openRow(position));
  }

  /** The same for a table whose only column is the value at `at`. */
  readElement(at: number, limit: number, position: number): number {
    this.limit = limit;
    return this.value(this.plan.keys[0]!, at, this.filler.openRow(position));
  }

  skipSpace(from: number): number {
    return skipSpace(this.batch.data.bytes, from, this.crossesLines);
  }

  private object(plan: ObjectPlan, start: number, firstCell: number): number {
    const { filler, limit } = this;
    const { data } = this.batch;
    if (data.bytes[start] !== Byte.OpenBrace) return -1;
    let at = this.skipSpace(start + 1);
    plan.record.enteredIn = filler.serial;
    let previous: KeyPlan | undefined;
    let met = 0;
    for (let more = data.bytes[at] !== Byte.CloseBrace; more;) {
      let key = previous === undefined ? plan.first : previous.next;
      if (key !== undefined && isKeyAt(data.view, at, key, limit)) {
        at = (at + key.length) | 0;
      } else {
        const name = data.bytes[at] === Byte.Quote ? this.parse(at) : undefined;
        at = this.skipSpace(Math.max(this.parsedEnd, 0));
        if (typeof name !== 'string' || data.bytes[at++] !== Byte.Colon) return -1;
        key =
          plan.keys[plan.record.byKey.get(name)?.index ?? plan.keys.length] ??
          plan.unknown.get(name);
        if (key === undefined && filler.noteUnknown(plan.record, name)) return -1;
        if (key === undefined && plan.unknown.size < MOST_UNKNOWN_KEYS)
          plan.unknown.set(name, (key = planKey(name)));
        if (previous === undefined) plan.first = key ?? plan.first;
        else previous.next = key ?? previous.next;
      }
      if (data.bytes[at]! <= Byte.Space) at = this.skipSpace(at);
      previous = key ?? previous;
      if (key?.member === undefined) {
        at = skipValidValue(data, at, limit, this.crossesLines) | 0;
        if (at > limit) return -1;
      } else {
        if (key.member.metIn === filler.serial) return -1;
        key.member.metIn = filler.serial;
        met++;
        at = this.value(key, at, firstCell) | 0;
      }
      if (at < 0) return -1;
      if (data.bytes[at]! <= Byte.Space) at = this.skipSpace(at);
      more = data.bytes[at] === Byte.Comma;
      if (more && data.bytes[++at]! <= Byte.Space) at = this.skipSpace(at);
    }
    if (data.bytes[at] !== Byte.CloseBrace || at >= limit) return -1;
    return met === plan.keys.length || !filler.setUnmet(firstCell, plan.record) ? at + 1 : -1;
  }

  private value(key: KeyPlan, at: number, firstCell: number): number {
    const { batch } = this;
    const { bytes, view } = batch.data;
    const { readBare } = key;
    const member = key.member!;
    const cell = (firstCell + member.first) | 0;
    const first = bytes[at]!;
    if (first === Byte.Quote) {
      const end =
        member.readText === undefined
          ? skipPlainText(view, at + 1, QUOTES)
          : member.readText(batch, at + 1, cell);
      if (end >= 0 && bytes[end] === Byte.Quote) {
        if (member.readText !== undefined) return end + 1;
        if (end - at - 1 <= key.textBytes) {
          batch.setPlain(cell, at + 1, end);
          return end + 1;
        }
      } else if (key.textBytes >= 0) {
        const next = this.escapedText(key, at, cell);
        if (next >= 0) return next;
      }
    } else if (view.getInt32(at, true) === JsonWord.Null) {
      return this.filler.set(firstCell, member, null) ? -1 : at + 4;
    } else if (readBare !== undefined) {
      const end = readBare(batch, at, cell);
      // JSON has one spelling of each boolean, which is the one that needs no copy.
      const isJson = !key.isBoolean || batch.start(cell) === at;
      if (end >= 0 && isJson && endsValue(bytes[end]!)) return end;
    } else if (key.inner !== undefined) {
      return this.object(key.inner, at, firstCell);
    } else if (key.readCollection !== undefined) {
      const end = skipValue(batch.data, at, this.limit, this.crossesLines);
      if (end >= 0 && key.readCollection(batch, at, end, cell)) return end;
    }
    const value = this.parse(at);
    return value instanceof Refusal || this.filler.set(firstCell, member, value)
      ? -1
      : this.parsedEnd;
  }

  private escapedText({ textBytes }: KeyPlan, at: number, cell: number): number {
    const { batch } = this;
    const start = batch.data.length;
    const end = appendUnescaped(batch.data, at, this.limit);
    if (end < 0 || batch.data.length - start > textBytes) return -1;
    batch.setScanned(cell, start, batch.data.length);
    return end;
  }

  /** The value at `at`, or a Refusal. Sets `parsedEnd`. */
  private parse(at: number): unknown {
    const { data } = this.batch;
    this.parsedEnd = skipValue(data, at, this.limit, this.crossesLines);
    if (this.parsedEnd < 0) return parseJson('');
    const last = this.parsedEnd - 1;
    const isPlainString =
      data.bytes[at] === Byte.Quote &&
      data.bytes[last] === Byte.Quote &&
      skipPlainText(data.view, at + 1, QUOTES) === last;
    return isPlainString
      ? data.text(at + 1, last)
      : parseJson(data.text(at, this.parsedEnd), this.depth);
  }
}
