import { ok, okAsync, type Result } from 'neverthrow';
import * as v from 'valibot';
import { MILLIS_PER_HOUR } from '../base/calendar.js';
import { fail, type LakeError } from '../base/errors.js';
import { checkOptions, type OptionRules, optionsOf } from '../base/options.js';
import { atOnce, inTurn, type Outcome, steps } from '../base/results.js';
import { firstMillisOf, lastMillisOf } from '../model/values/period.js';
import { Catalog } from '../store/catalog.js';
import { readSealed, unlessMissing } from '../store/documents.js';
import { timeOfId } from '../store/layout.js';
import type { StorePorts } from '../store/open-run.js';
import { ABANDONED_AFTER_HOURS } from '../store/prune.js';
import { type Landing, LANDING_RECORD, landingOf, withoutReplaced } from './landing.js';
import {
  numberIn,
  parseRawPath,
  type Period,
  periodOf,
  rawFolder,
  type RawName,
  rawNameRules,
} from './raw-path.js';

/** Both ends are included. Each is a date, a timestamp or a Date. */
export interface DateRange {
  readonly from?: string | Date;
  readonly to?: string | Date;
}

export interface RawQuery extends RawName, DateRange {}

export interface ReadRawQuery extends RawQuery {
  /** Also reads the landings that a later one in the range has replaced. */
  readonly withReplaced?: boolean;
}

export interface PruneRawOptions extends RawName {
  /** Without it, only what killed runs left is removed. */
  readonly before?: string | Date;
  readonly dryRun?: boolean;
}

export const dateRule = v.optional(
  v.custom<string | Date>(
    (date) => typeof date === 'string' || date instanceof Date,
    'must be a Date, or the text of a date or a timestamp.',
  ),
);
export const dateRangeRules: OptionRules<DateRange> = { from: dateRule, to: dateRule };

const rawQuery = optionsOf<RawQuery>({ ...rawNameRules, ...dateRangeRules });
const readQuery = optionsOf<ReadRawQuery>({
  ...rawNameRules,
  ...dateRangeRules,
  withReplaced: v.optional(v.boolean()),
});
const pruneOptions = optionsOf<PruneRawOptions>({
  ...rawNameRules,
  before: dateRule,
  dryRun: v.optional(v.boolean()),
});

const ALWAYS: Period = { start: -Infinity, end: Infinity };
const LEVEL_OF_DAYS = 3;

function periodFrom({ from, to }: DateRange): Result<Period, LakeError> {
  return (from === undefined ? ok(-Infinity) : firstMillisOf(from)).andThen((start) =>
    (to === undefined ? ok(Infinity) : lastMillisOf(to)).andThen((last) =>
      start > last
        ? fail('invalid-options', 'The range ends before it starts.')
        : ok({ start, end: last + 1 }),
    ),
  );
}

function inOrderOfCommits(a: Landing, b: Landing): number {
  return a.model === b.model && a.committedAt === b.committedAt
    ? a.sequence - b.sequence
    : Date.parse(a.committedAt) - Date.parse(b.committedAt);
}

interface RunFolder extends Period {
  readonly path: string;
}

/** Finds what runs have landed. */
export class RawZone {
  constructor(private readonly ports: StorePorts) {}

  list(query: RawQuery): Outcome<Landing[]> {
    return checkOptions(rawQuery, query)
      .andThen(periodFrom)
      .asyncAndThen((period) => this.runFolders(rawFolder(query), [], period))
      .andThen((folders) => atOnce(folders, ({ path }) => this.landingAt(path)))
      .map((found) => found.filter((landing) => landing !== undefined).sort(inOrderOfCommits));
  }

  toRead(given: ReadRawQuery): Outcome<Landing[]> {
    return checkOptions(readQuery, given).asyncAndThen(({ withReplaced, ...query }) =>
      this.list(query).map((all) => (withReplaced ? all : withoutReplaced(all))),
    );
  }

  /** Undefined unless the folder's run was committed. */
  landingAt(directory: string): Outcome<Landing | undefined> {
    const recorded = (): Outcome<Landing | undefined> =>
      readSealed<Landing>(this.ports, `${directory}/${LANDING_RECORD}`).orElse(unlessMissing);
    // Only a data set's newest run can lack its record, which is there by the time it is not the newest.
    return recorded()
      .andThen((landing) => (landing ? okAsync(landing) : this.amongNewest(directory)))
      .andThen((landing) => (landing ? okAsync(landing) : recorded()));
  }

  /** Gives the folders that it removes. */
  prune(options: PruneRawOptions): Outcome<string[]> {
    const { files, clock } = this.ports;
    return steps(this, async function* () {
      const { before, dryRun } = yield* checkOptions(pruneOptions, options);
      const end = before === undefined ? -Infinity : yield* firstMillisOf(before);
      const abandoned = clock.now() - ABANDONED_AFTER_HOURS * MILLIS_PER_HOUR;
      const folders = yield* this.runFolders(rawFolder(options), [], ALWAYS);
      const going = yield* atOnce(folders, (folder) =>
        this.landingAt(folder.path).map((landing) =>
          (landing ? folder.end <= end : timeOfId(folder.path.split('/').at(-1)!) < abandoned)
            ? [folder.path]
            : [],
        ),
      );
      // The record goes first, so that no landing is listed with files missing.
      yield* inTurn(dryRun ? [] : going.flat(), (path) =>
        files.remove(`${path}/${LANDING_RECORD}`).andThen(() => files.remove(path)),
      );
      return ok(going.flat());
    });
  }

  private amongNewest(directory: string): Outcome<Landing | undefined> {
    const catalog = new Catalog(this.ports);
    const entity = parseRawPath(directory).unwrapOr(undefined)?.entity;
    return catalog
      .names()
      .andThen((names) =>
        atOnce(
          names.filter((name) => name.entity === entity),
          (name) => catalog.newest(name),
        ),
      )
      .map((runs) => runs.find((run) => run?.raw?.directory === directory))
      .map((run) => run && landingOf(run));
  }

  /** Goes down only into the years, months, days and hours that meet the period. */
  private runFolders(
    folder: string,
    date: readonly number[],
    wanted: Period,
  ): Outcome<RunFolder[]> {
    return this.ports.files.list(folder).andThen((entries) =>
      atOnce(
        entries.filter(({ isFolder }) => isFolder),
        ({ name }) => {
          const path = `${folder}/${name}`;
          const number = numberIn(name, date.length);
          if (number === undefined)
            return okAsync(date.length >= LEVEL_OF_DAYS ? [{ path, ...periodOf(date) }] : []);
          const { start, end } = periodOf([...date, number]);
          return start < wanted.end && end > wanted.start
            ? this.runFolders(path, [...date, number], wanted)
            : okAsync([]);
        },
        // Only the days are listed side by side, or the calls would multiply from level to level.
        date.length === LEVEL_OF_DAYS - 1 ? undefined : 1,
      ).map((found) => found.flat()),
    );
  }
}
