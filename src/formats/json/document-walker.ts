import type { ByteBuffer } from '../../base/byte-buffer.js';
import { Byte } from '../../base/bytes.js';
import { MAX_NESTING } from '../../base/limits.js';
import { namesArrays } from '../../jsonpath/select.js';
import type { Selector, Step } from '../../jsonpath/steps.js';
import { parseJson, tooDeep } from '../../model/values/parse-json.js';
import { Refusal } from '../../model/values/value-type.js';
import { isSpace, skipValue } from './json-bytes.js';

const enum Expect {
  Value,
  ValueOrEnd,
  Key,
  KeyOrEnd,
  Colon,
  CommaOrEnd,
}

export const enum Stop {
  /** At a value that the path selects. The caller reads it, and calls `passValue`. */
  AtMatch,
  NeedsMore,
  /** After a document that lacks what the path names before its first wildcard. */
  AtNothing,
}

/** An open array or object. */
interface Frame {
  readonly isArray: boolean;
  /** How many steps of the path lead to it, or -1 if it is off the path. */
  readonly matched: number;
  /** Of the child being read. */
  key: string | number;
}

function canStream({ descends, selectors: [only, ...others] }: Step): boolean {
  return (
    !descends &&
    others.length === 0 &&
    (only!.kind === 'name' ||
      only!.kind === 'wildcard' ||
      (only!.kind === 'index' && only!.index >= 0))
  );
}

/**
 * Walks JSON documents of any size, checking their syntax, and stops at each value that the start
 * of a path selects. It holds one token at a time.
 */
export class DocumentWalker {
  /** What is left of the path, to be applied to each match in memory. */
  readonly rest: readonly Step[];
  /** Whether `rest` starts with a filter, and so applies to a list of the one match. */
  readonly filtersMatch: boolean;
  /** Whether the names before the path's first wildcard go on in `rest`. */
  readonly hasStemInRest: boolean;
  at = 0;
  /** How many documents have begun. */
  documents = 0;
  /** The most steps of the path that the current document has had, and that any has. */
  private deepest = 0;
  private deepestEver = 0;
  /** Whether the last match is an element of an array that the path names. */
  isAtElement = false;

  private readonly selectors: readonly Selector[];
  private readonly stem: number;
  private readonly opensArrays: boolean;
  private frames: Frame[] = [];
  private expect = Expect.Value;

  constructor(
    private readonly data: ByteBuffer,
    steps: readonly Step[],
  ) {
    const stop = steps.findIndex((step) => !canStream(step));
    const streamed = stop < 0 ? steps : steps.slice(0, stop);
    this.rest = steps.slice(streamed.length);
    const [next] = this.rest;
    this.filtersMatch =
      next?.descends === false &&
      next.selectors.length === 1 &&
      next.selectors[0]!.kind === 'filter';
    this.selectors = [
      ...streamed.map((step) => step.selectors[0]!),
      ...(this.filtersMatch ? [{ kind: 'wildcard' } as const] : []),
    ];
    this.stem = [...this.selectors, undefined].findIndex((selector) => selector?.kind !== 'name');
    this.hasStemInRest = next !== undefined && this.stem === this.selectors.length;
    this.opensArrays = next === undefined && namesArrays(steps);
  }

  get isInDocument(): boolean {
    return this.frames.length > 0;
  }

  get lacksStem(): boolean {
    return this.deepest < this.stem;
  }

  /** Whether the path's last name was looked for, and was nowhere. */
  get lacksLastName(): boolean {
    return this.selectors.at(-1)?.kind === 'name' && this.deepestEver === this.selectors.length - 1;
  }

  restart(): void {
    this.frames = [];
    this.expect = Expect.Value;
    this.documents = this.deepestEver = 0;
  }

  passValue(end: number): void {
    this.at = end;
    this.expect = this.isInDocument ? Expect.CommaOrEnd : Expect.Value;
  }

  walk(limit: number): Stop | Refusal {
    const { bytes } = this.data;
    for (;;) {
      while (this.at < limit && isSpace(bytes[this.at]!)) this.at++;
      if (this.at >= limit) return Stop.NeedsMore;
      const stop = this.step(bytes[this.at]!, limit);
      if (stop !== undefined) return stop;
    }
  }

  private step(byte: number, limit: number): Stop | Refusal | undefined {
    const { expect, frames } = this;
    const frame = frames.at(-1);
    const mayEnd =
      expect === Expect.ValueOrEnd || expect === Expect.KeyOrEnd || expect === Expect.CommaOrEnd;
    if (mayEnd && byte === (frame!.isArray ? Byte.CloseBracket : Byte.CloseBrace)) {
      frames.pop();
      return void this.passValue(this.at + 1);
    }
    if (expect === Expect.Value || expect === Expect.ValueOrEnd)
      return this.value(byte, frame, limit);
    if (expect === Expect.Key || expect === Expect.KeyOrEnd)
      return byte === Byte.Quote ? this.token(limit, frame) : this.unexpected('a key in quotes');
    if (byte !== (expect === Expect.Colon ? Byte.Colon : Byte.Comma))
      return this.unexpected(expect === Expect.Colon ? '":"' : '"," or a closing bracket');
    if (frame!.isArray) frame!.key = (frame!.key as number) + 1;
    this.expect = expect === Expect.Colon || frame!.isArray ? Expect.Value : Expect.Key;
    this.at++;
    return undefined;
  }

  private matchedAt(frame: Frame | undefined): number {
    if (frame === undefined) return 0;
    if (frame.matched < 0) return -1;
    const selector = this.selectors[frame.matched];
    const wanted =
      selector?.kind === 'name'
        ? selector.name
        : selector?.kind === 'index'
          ? selector.index
          : frame.key;
    return wanted === frame.key ? frame.matched + 1 : -1;
  }

  private value(byte: number, frame: Frame | undefined, limit: number): Stop | Refusal | undefined {
    const matched = this.matchedAt(frame);
    const isArray = byte === Byte.OpenBracket;
    const { length } = this.selectors;
    if (frame === undefined && this.documents > 0 && this.lacksStem) return Stop.AtNothing;
    if (frame === undefined) this.documents++;
    this.deepest = frame === undefined ? 0 : Math.max(this.deepest, matched);
    this.deepestEver = Math.max(this.deepestEver, matched);
    this.isAtElement = matched > length;
    if (byte === Byte.CloseBracket || byte === Byte.CloseBrace || byte === Byte.Comma)
      return this.unexpected('a value');
    if (matched > length || (matched === length && !(isArray && this.opensArrays)))
      return Stop.AtMatch;
    if (!isArray && byte !== Byte.OpenBrace) return this.token(limit, undefined);
    if (this.frames.push({ isArray, matched, key: 0 }) > MAX_NESTING) return tooDeep();
    this.expect = isArray ? Expect.ValueOrEnd : Expect.KeyOrEnd;
    this.at++;
    return undefined;
  }

  /** Passes a scalar, which is the next key of `keyOf` if that is given. */
  private token(limit: number, keyOf: Frame | undefined): Stop | Refusal | undefined {
    const end = skipValue(this.data, this.at, limit);
    if (end < 0) return Stop.NeedsMore;
    const token = parseJson(this.data.text(this.at, end));
    if (token instanceof Refusal) return this.unexpected(keyOf ? 'a key in quotes' : 'a value');
    this.passValue(end);
    if (keyOf === undefined) return undefined;
    keyOf.key = token as string;
    this.expect = Expect.Colon;
    return undefined;
  }

  private unexpected(what: string): Refusal {
    return new Refusal(`The JSON is malformed: expected ${what}.`);
  }
}
