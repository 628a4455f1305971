import { ok, type Result } from 'neverthrow';
import * as v from 'valibot';
import { MILLIS_PER_HOUR } from '../base/calendar.js';
import { fail, type LakeError, quote } from '../base/errors.js';
import { checkOptions, type OptionRules, optionsOf, wholeNumber } from '../base/options.js';
import { checkPath } from '../ports/file-store.js';
import { nameRule, RAW } from '../store/layout.js';

/** Whose bytes a part of the Raw zone holds. */
export interface RawName {
  /** The kind of source, such as `internal`. Default `external`. */
  readonly sourceType?: string;
  readonly sourceSystem: string;
  readonly entity: string;
}

/** Whether a date's folders are `2024/03/05`, the default, or `year=2024/month=03/day=05`. */
export type DateFolders = 'plain' | 'named';

export interface RawPlace extends RawName {
  readonly year: number;
  readonly month: number;
  readonly day: number;
  readonly hour?: number;
  readonly folders?: DateFolders;
  readonly run: string;
  readonly file?: string;
}

/** From `start` up to `end`, in milliseconds since 1970. */
export interface Period {
  readonly start: number;
  readonly end: number;
}

const UNITS = ['year', 'month', 'day', 'hour'] as const;
const DEFAULT_SOURCE_TYPE = 'external';

export const rawNameRules: OptionRules<RawName> = {
  sourceType: v.optional(nameRule),
  sourceSystem: nameRule,
  entity: nameRule,
};
export const dateFoldersRule = v.optional(v.picklist(['plain', 'named']));

const oneName = v.pipe(
  v.string(),
  v.check((name) => !name.includes('/') && checkPath(name).isOk(), 'must be a single name.'),
);
const rawPlace = optionsOf<RawPlace>({
  ...rawNameRules,
  year: wholeNumber(1),
  month: wholeNumber(1),
  day: wholeNumber(1),
  hour: v.optional(wholeNumber(0)),
  folders: dateFoldersRule,
  run: v.pipe(
    oneName,
    v.check((run) => numberIn(run, 3) === undefined, 'must not look like an hour.'),
  ),
  file: v.optional(oneName),
});

export function rawFolder({
  sourceType = DEFAULT_SOURCE_TYPE,
  sourceSystem,
  entity,
}: RawName): string {
  return `${RAW}/${sourceType}/${sourceSystem}/${entity}`;
}

/** The number in the name of a year's folder, at level 0, or a month's, a day's or an hour's. */
export function numberIn(name: string, level: number): number | undefined {
  const digits =
    level < UNITS.length &&
    new RegExp(`^(?:${UNITS[level]}=)?(\\d{${level === 0 ? 4 : 2}})$`).exec(name);
  return digits ? Number(digits[1]) : undefined;
}

function timeOf([year, month = 1, day = 1, hour = 0]: readonly number[]): number {
  // Date.UTC takes the years up to 99 for those from 1900.
  return new Date(hour * MILLIS_PER_HOUR).setUTCFullYear(year!, month - 1, day);
}

/** What the folder of a year, or of a year and a month, and so on, covers. */
export function periodOf(numbers: readonly number[]): Period {
  const start = timeOf(numbers);
  const isHour = numbers.length === UNITS.length;
  return {
    start,
    end: isHour ? start + MILLIS_PER_HOUR : timeOf(numbers.with(-1, numbers.at(-1)! + 1)),
  };
}

export function dateAt(time: number): Required<Pick<RawPlace, (typeof UNITS)[number]>> {
  const date = new Date(time);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth() + 1];
  return { year, month, day: date.getUTCDate(), hour: date.getUTCHours() };
}

/** The path of a run's folder in Raw, or of a file in it. */
export function rawPath(given: RawPlace): Result<string, LakeError> {
  return checkOptions(rawPlace, given).andThen((place) => {
    const numbers = UNITS.flatMap((unit) => place[unit] ?? []);
    const real = dateAt(timeOf(numbers));
    if (place.year > 9999 || numbers.some((number, level) => number !== real[UNITS[level]!]))
      return fail('invalid-options', `There is no such date as ${numbers.join('/')}.`);
    const dates = numbers.map((number, level) => {
      const digits = String(number).padStart(level === 0 ? 4 : 2, '0');
      return place.folders === 'named' ? `${UNITS[level]}=${digits}` : digits;
    });
    return ok([rawFolder(place), ...dates, place.run, place.file ?? []].flat().join('/'));
  });
}

/** The inverse of `rawPath`. */
export function parseRawPath(path: string): Result<RawPlace, LakeError> {
  const [, sourceType, sourceSystem, entity, ...rest] = String(path).split('/');
  const [year, month, day, hour] = UNITS.map((_, level) => numberIn(rest[level] ?? '', level));
  const [run, file] = rest.slice(hour === undefined ? 3 : 4);
  const folders = rest[0]?.includes('=') ? 'named' : 'plain';
  const found = { sourceType, sourceSystem, entity, year, month, day, hour, folders, run, file };
  const entries = Object.entries(found).filter(([, part]) => part !== undefined);
  const place = Object.fromEntries(entries) as unknown as RawPlace;
  return rawPath(place).unwrapOr(undefined) === path
    ? ok(place)
    : fail(
        'invalid-name',
        `${quote(String(path))} is not the path of a run's folder or file in Raw.`,
      );
}
