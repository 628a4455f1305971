import type { ByteBuffer } from '../../base/byte-buffer.js';
import {
  afterLineBreak,
  Byte,
  isLineBreak,
  repeatedByte,
  skipPlainText,
} from '../../base/bytes.js';

export const enum CellState {
  Whole,
  /** The closing quote is not in the bytes read so far. */
  Open,
  /** Something other than a separator follows the closing quote. */
  TextAfterQuote,
}

const QUOTES = repeatedByte(Byte.Quote);

/**
 * Finds one cell of any form. The bytes must have a line break just before `limit`.
 * A quote opens a quoted cell only at the cell's start; elsewhere, as in `5" pipe`, it is text.
 */
export class CellScanner {
  /** The content, without outer spaces or quotes. */
  start = 0;
  end = 0;
  /** The separator or line break after the cell. */
  next = 0;
  isQuoted = false;
  /** Whether the content has no quote, backslash or control character. */
  isPlain = true;
  hasDoubledQuotes = false;
  lineBreaks = 0;
  private readonly delimiters: number;

  constructor(
    private readonly data: ByteBuffer,
    readonly delimiter: number,
  ) {
    this.delimiters = repeatedByte(delimiter);
  }

  scan(from: number, limit: number): CellState {
    const at = this.skipPadding(from);
    this.isQuoted = this.data.bytes[at] === Byte.Quote;
    this.isPlain = true;
    this.hasDoubledQuotes = false;
    this.lineBreaks = 0;
    return this.isQuoted ? this.scanQuoted(at + 1, limit) : this.scanBare(at);
  }

  text(): string {
    const text = this.data.text(this.start, this.end);
    return this.hasDoubledQuotes ? text.replaceAll('""', '"') : text;
  }

  /** Puts the content with single quotes after the data, and points at that. */
  undoubleQuotes(): void {
    const { data, start, end } = this;
    data.reserve(end - start + 1);
    const { bytes } = data;
    let to = (this.start = data.length);
    for (let from = start; from < end; from++)
      if ((bytes[to++] = bytes[from]!) === Byte.Quote) from++;
    this.end = to;
    this.hasDoubledQuotes = false;
    // A stop for any reader.
    bytes[to] = Byte.LineFeed;
    data.length = to + 1;
  }

  private isPadding(byte: number | undefined): boolean {
    return (byte === Byte.Space || byte === Byte.Tab) && byte !== this.delimiter;
  }

  private skipPadding(from: number): number {
    let at = from;
    while (this.isPadding(this.data.bytes[at])) at++;
    return at;
  }

  private endsCell(byte: number): boolean {
    return byte === this.delimiter || isLineBreak(byte);
  }

  /** Takes everything up to the next separator as text. */
  scanBare(start: number): CellState {
    const { bytes, view } = this.data;
    let at = skipPlainText(view, start, this.delimiters);
    while (!this.endsCell(bytes[at]!)) {
      this.isPlain = false;
      at = skipPlainText(view, at + 1, this.delimiters);
    }
    this.next = at;
    while (at > start && this.isPadding(bytes[at - 1])) at--;
    this.start = start;
    this.end = at;
    return CellState.Whole;
  }

  private scanQuoted(start: number, limit: number): CellState {
    const { bytes, view } = this.data;
    let at = skipPlainText(view, start, QUOTES);
    while (bytes[at] !== Byte.Quote || bytes[at + 1] === Byte.Quote) {
      this.isPlain = false;
      if (isLineBreak(bytes[at]!)) {
        this.lineBreaks++;
        at = afterLineBreak(bytes, at);
        if (at >= limit) return CellState.Open;
      } else if (bytes[at++] === Byte.Quote) {
        this.hasDoubledQuotes = true;
        at++;
      }
      at = skipPlainText(view, at, QUOTES);
    }
    this.start = start;
    this.end = at;
    this.next = this.skipPadding(at + 1);
    return this.endsCell(bytes[this.next]!) ? CellState.Whole : CellState.TextAfterQuote;
  }
}

export interface TextRecord {
  readonly cells: readonly string[];
  /** The start of the next record. */
  readonly next: number;
  readonly lines: number;
}

/** Reads one record as strings, for the few lines at the top of a file. */
export function readTextRecord(
  data: ByteBuffer,
  from: number,
  limit: number,
  delimiter: number,
): TextRecord | CellState.Open | CellState.TextAfterQuote {
  const scanner = new CellScanner(data, delimiter);
  const cells: string[] = [];
  let lines = 1;
  for (let at = from; ; at = scanner.next + 1) {
    const state = scanner.scan(at, limit);
    if (state !== CellState.Whole) return state;
    cells.push(scanner.text());
    lines += scanner.lineBreaks;
    if (data.bytes[scanner.next] !== delimiter) {
      return { cells, lines, next: afterLineBreak(data.bytes, scanner.next) };
    }
  }
}
