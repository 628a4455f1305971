import { ok, okAsync, type Result } from 'neverthrow';
import * as v from 'valibot';
import { MILLIS_PER_HOUR } from '../base/calendar.js';
import { fail, type LakeError } from '../base/errors.js';
import { checkOptions, flag, type OptionRules, optionsOf } from '../base/options.js';
import { atOnce, inTurn, type Outcome, steps } from '../base/results.js';
import {
  type DateOrTimestamp,
  dateRule,
  firstMillisOf,
  lastMillisOf,
} from '../model/values/period.js';
import { Catalog } from '../store/catalog.js';
import { readSealed, unlessMissing } from '../store/documents.js';
import { type Landing, LANDING_RECORD, landingOf, withoutReplaced } from '../store/landing.js';
import { timeOfId } from '../store/layout.js';
import type { Manifest } from '../store/manifest.js';
import type { StorePorts } from '../store/open-run.js';
import { ABANDONED_AFTER_HOURS } from '../store/prune.js';
import { marksOf, saysRolledBack } from '../store/rollback-marks.js';
import {
  numberIn,
  parseRawPath,
  type Period,
  periodOf,
  rawFolder,
  type RawName,
  rawNameRules,
} from './raw-path.js';
import type { Found } from './raw-source.js';

/** Both ends are included. */
export interface DateRange {
  readonly from?: DateOrTimestamp;
  readonly to?: DateOrTimestamp;
}

export interface RawQuery extends RawName, DateRange {}

export interface ReadRawQuery extends RawQuery {
  /** Also reads the landings that were rolled back, or that a later one in the range has replaced. */
  readonly withReplaced?: boolean;
}

export interface PruneRawOptions extends RawName {
  /** Without it, only what killed runs left is removed. */
  readonly before?: DateOrTimestamp;
  readonly dryRun?: boolean;
}

export const dateRangeRules: OptionRules<DateRange> = {
  from: v.optional(dateRule),
  to: v.optional(dateRule),
};

const rawQuery = optionsOf<RawQuery>({ ...rawNameRules, ...dateRangeRules });
const readQuery = optionsOf<ReadRawQuery>({
  ...rawNameRules,
  ...dateRangeRules,
  withReplaced: flag,
});
const pruneOptions = optionsOf<PruneRawOptions>({
  ...rawNameRules,
  before: v.optional(dateRule),
  dryRun: flag,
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
  readonly marks: readonly string[];
}

/** Finds what runs have landed. */
export class RawZone {
  constructor(private readonly ports: StorePorts) {}

  list(query: RawQuery): Outcome<Landing[]> {
    return checkOptions(rawQuery, query).asyncAndThen((checked) => this.find(checked));
  }

  toRead(query: ReadRawQuery): Outcome<Found> {
    return checkOptions(readQuery, query).asyncAndThen((checked) =>
      this.find(checked).map((all): Found => {
        if (checked.withReplaced) return { landings: all };
        const rolledBack = all.filter(({ isRolledBack }) => isRolledBack);
        return { landings: withoutReplaced(all.filter((one) => !one.isRolledBack)), rolledBack };
      }),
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
            ? [folder]
            : [],
        ),
      );
      // The record goes first, so that no landing is listed with files or marks missing.
      yield* inTurn(dryRun ? [] : going.flat(), ({ path, marks }) =>
        inTurn([`${path}/${LANDING_RECORD}`, path, ...marks], (one) => files.remove(one)),
      );
      return ok(going.flat().map(({ path }) => path));
    });
  }

  private find(query: RawQuery): Outcome<Landing[]> {
    return steps(this, async function* () {
      const period = yield* periodFrom(query);
      // Only a newest run can lack its marks. Those of any before it are there by the time of the listing.
      const newest = yield* this.newestOf(query.entity);
      const due = new Map(newest.flatMap(({ marks = {} }) => Object.entries(marks)));
      const folders = yield* this.runFolders(rawFolder(query), [], period);
      const found = yield* atOnce(folders, ({ path, marks }) =>
        this.landingAt(path).map((landing) =>
          landing && (due.get(path) ?? saysRolledBack(marks))
            ? { ...landing, isRolledBack: true }
            : landing,
        ),
      );
      return ok(found.filter((landing) => landing !== undefined).sort(inOrderOfCommits));
    });
  }

  private newestOf(entity: string | undefined): Outcome<Manifest[]> {
    const catalog = new Catalog(this.ports);
    return catalog
      .names()
      .andThen((names) =>
        atOnce(
          names.filter((name) => name.entity === entity),
          (name) => catalog.newest(name),
        ),
      )
      .map((runs) => runs.filter((run) => run !== undefined));
  }

  private amongNewest(directory: string): Outcome<Landing | undefined> {
    return this.newestOf(parseRawPath(directory).unwrapOr(undefined)?.entity)
      .map((runs) => runs.find((run) => run.raw?.directory === directory))
      .map((run) => run && landingOf(run));
  }

  /** Goes down only into the years, months, days and hours that meet the period. */
  private runFolders(
    folder: string,
    date: readonly number[],
    wanted: Period,
  ): Outcome<RunFolder[]> {
    return this.ports.files.list(folder).andThen((entries) => {
      const beside = entries.flatMap(({ name, isFolder }) => (isFolder ? [] : `${folder}/${name}`));
      return atOnce(
        entries.filter(({ isFolder }) => isFolder),
        ({ name }) => {
          const path = `${folder}/${name}`;
          const number = numberIn(name, date.length);
          if (number === undefined)
            return okAsync(
              date.length >= LEVEL_OF_DAYS
                ? [{ path, marks: marksOf(path, beside), ...periodOf(date) }]
                : [],
            );
          const { start, end } = periodOf([...date, number]);
          return start < wanted.end && end > wanted.start
            ? this.runFolders(path, [...date, number], wanted)
            : okAsync([]);
        },
        // Only the days are listed side by side, or the calls would multiply from level to level.
        date.length === LEVEL_OF_DAYS - 1 ? undefined : 1,
      ).map((found) => found.flat());
    });
  }
}
