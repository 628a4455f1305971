import { TimeZone } from '../../base/time-zone.js';
import type { Refusal } from './value-type.js';

/** Settles what the text of a value leaves open. */
export interface SpellingOptions {
  /** The IANA zone of timestamps that name none. Default UTC. */
  readonly timeZone?: string;
  /** Which instant a time means when that zone's clocks skip or repeat it. By default it is refused. */
  readonly ambiguousTime?: 'earlier' | 'later';
  /** The order of day and month in a date such as 01/02/2024. By default it is refused. */
  readonly dateOrder?: 'day-first' | 'month-first';
  /**
   * What text such as 45356 is in a date column: Avro's days since 1970, or a spreadsheet's serial.
   * By default it is Avro's count, unless that gives a date which suggests otherwise.
   */
  readonly dateNumbers?: 'avro' | 'spreadsheet';
  /** By default a point, and a number that could be read either way is refused. */
  readonly decimalSeparator?: '.' | ',';
}

export interface Spelling extends Omit<SpellingOptions, 'timeZone'> {
  readonly zone?: TimeZone;
  /** Set where the numbers that come as strings are not all spelled in one way. */
  readonly ofNumber?: (text: string) => Spelling | Refusal;
}

/** How canonical text is spelled, and so how it is read back. */
export const STANDARD_SPELLING: Spelling = { decimalSeparator: '.', dateNumbers: 'avro' };

export function spellingOf(options: SpellingOptions): Spelling {
  const { timeZone, ...others } = spellingOptionsIn(options);
  const zone = timeZone === undefined || timeZone === 'UTC' ? undefined : new TimeZone(timeZone);
  return { zone, ...others };
}

/** Only the options for values, of all that a definition has. */
export function spellingOptionsIn(options: SpellingOptions): SpellingOptions {
  const { timeZone, ambiguousTime, dateOrder, dateNumbers, decimalSeparator } = options;
  return { timeZone, ambiguousTime, dateOrder, dateNumbers, decimalSeparator };
}

/** The standard spelling, but for what the options say. */
export function standardSpellingWith(options: SpellingOptions = {}): Spelling {
  const { decimalSeparator = '.', dateNumbers = 'avro' } = options;
  return spellingOf({ ...options, decimalSeparator, dateNumbers });
}

/** For values from the host, whose decimals may be those that turtlelake gave it. */
export function spellingOfHost(options?: SpellingOptions): Spelling {
  return standardSpellingWith({ ...options, decimalSeparator: '.' });
}
