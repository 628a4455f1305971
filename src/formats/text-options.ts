import * as v from 'valibot';
import { flag, type OptionRules, optionsOf, wholeNumber } from '../base/options.js';
import { TimeZone } from '../base/time-zone.js';
import type { SpellingOptions } from '../model/values/spelling.js';
import type { CsvOptions, TextOptions } from './reader.js';

function isEncoding(label: string): boolean {
  try {
    new TextDecoder(label);
    return true;
  } catch {
    return false;
  }
}

export const spellingRules: OptionRules<SpellingOptions> = {
  timeZone: v.optional(
    v.pipe(
      v.string(),
      v.check(
        (name) => TimeZone.exists(name),
        'must be an IANA time zone, such as "Europe/Berlin".',
      ),
    ),
  ),
  ambiguousTime: v.optional(v.picklist(['earlier', 'later'])),
  dateOrder: v.optional(v.picklist(['day-first', 'month-first'])),
  dateNumbers: v.optional(v.picklist(['avro', 'spreadsheet'])),
  decimalSeparator: v.optional(v.picklist(['.', ','])),
};

export const textRules: OptionRules<TextOptions> = {
  ...spellingRules,
  encoding: v.optional(
    v.pipe(
      v.string(),
      v.check(isEncoding, 'must be an encoding that TextDecoder knows, such as "windows-1252".'),
    ),
  ),
};

export const csvRules: OptionRules<CsvOptions> = {
  header: flag,
  delimiter: v.optional(
    v.pipe(
      v.string(),
      v.regex(/^[^"\r\n\x80-\uffff]$/, 'must be one ASCII character, not a quote or a line break.'),
    ),
  ),
  titleRows: v.optional(wholeNumber(0)),
  unitRows: v.optional(wholeNumber(0)),
  nullValues: v.optional(v.array(v.string())),
};

export const csvOptions = optionsOf(csvRules);
