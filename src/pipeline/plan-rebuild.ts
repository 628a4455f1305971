import { ok, okAsync, type Result } from 'neverthrow';
import { fail, type LakeError, quote } from '../base/errors.js';
import { atOnce, type Outcome } from '../base/results.js';
import type { DateRange, RawZone } from '../raw/raw-zone.js';
import { fromLast, type Landing, withoutReplaced } from '../store/landing.js';
import type { Ledger, LedgerEntry } from '../store/ledger.js';
import { type StoredDefinition, strategyOf } from './definition.js';

/** The input of one run. */
export interface Step {
  readonly slice?: string;
  readonly isComplete?: boolean;
  readonly landings: readonly Landing[];
}

export interface RebuildPlan {
  readonly steps: readonly Step[];
  /** What the first runs knew of their source, so that the next run goes on where they stopped. */
  readonly ledger: readonly LedgerEntry[];
  readonly cursor: unknown;
}

const GIVE_A_RANGE = 'To rebuild from what Raw has, give "from".';

/** Each complete input deleted what it lacked, so it takes a run of its own. The others can share one. */
function joined(inputs: readonly Step[]): Step[] {
  const steps: { landings: Landing[]; isComplete?: boolean }[] = [];
  for (const { landings, isComplete } of inputs) {
    const last = steps.at(-1);
    if (last && !last.isComplete && !isComplete)
      for (const landing of landings) last.landings.push(landing);
    else steps.push({ landings: [...landings], isComplete });
  }
  return steps;
}

/** Even a full refresh may keep the earlier records of its quarantined rows. */
function buildsOnEach(
  definition: StoredDefinition,
  inputs: readonly Pick<Step, 'isComplete'>[],
): boolean {
  const strategy = strategyOf(definition);
  return (
    strategy === 'incremental-dedupe' ||
    (strategy === 'full-refresh' && inputs.every(({ isComplete }) => isComplete))
  );
}

function stepsOf(definition: StoredDefinition, inputs: readonly Step[]): Result<Step[], LakeError> {
  const isEmpty = ({ landings }: Step): number =>
    Number(landings.every(({ files }) => files.length === 0));
  if (strategyOf(definition) === 'incremental-drop-and-load') {
    const unsliced = inputs.find(({ slice }) => slice === undefined);
    // An empty slice has nothing to infer a schema from, so it cannot be the first.
    return unsliced
      ? fail(
          'invalid-options',
          `${quote(unsliced.landings[0]!.directory)} was not landed as a slice. Give a range without it.`,
        )
      : ok(
          inputs
            .toSorted((a, b) => isEmpty(a) - isEmpty(b))
            .map(({ slice, landings }) => ({ slice, landings })),
        );
  }
  if (buildsOnEach(definition, inputs)) return ok(joined(inputs));
  const current = fromLast(inputs, ({ isComplete }) => isComplete);
  return ok([{ landings: current.flatMap(({ landings }) => landings) }]);
}

function entriesIn(ledger: Ledger, sections: RegExp): LedgerEntry[] {
  return ledger.entries.filter(([key]) => sections.test(key));
}

/** Reads again exactly what the data set is made of. */
export function planAsItWas(
  zone: RawZone,
  definition: StoredDefinition,
  ledger: Ledger,
  cursor: unknown,
): Outcome<RebuildPlan> {
  const slices = new Set(ledger.slices.map(([, { name }]) => name));
  const entries = ledger.namesIn('raw').map((name) => ({ name, ...ledger.get('raw', name) }));
  const find = (directory: string, without: readonly string[] = []): Outcome<Landing> =>
    zone
      .landingAt(directory)
      .andThen((landing) =>
        landing
          ? ok({ ...landing, files: landing.files.filter(({ path }) => !without.includes(path)) })
          : fail('not-found', `Raw no longer has ${quote(directory)}. ${GIVE_A_RANGE}`),
      );
  return (
    entries.length === 0 || entries.some(({ directories }) => directories === undefined)
      ? fail(
          'no-input',
          `The data set has rows that were not landed in Raw or were mended in a replay, and would lose them. ${GIVE_A_RANGE}`,
        )
      : ok()
  )
    .asyncAndThen(() =>
      atOnce(entries, ({ name, directories, without, isComplete }) =>
        atOnce(directories!, (directory) => find(directory, without), 1).map((landings) => ({
          slice: slices.has(name) ? name : landings[0]?.slice,
          isComplete,
          landings,
        })),
      ),
    )
    .andThen((inputs) => stepsOf(definition, inputs))
    .map((steps) => ({
      steps,
      cursor,
      ledger: entriesIn(ledger, /^(?:file|run|raw):/),
    }));
}

/** A file that was loaded again, after a rollback or a deletion or by another model, counts once, and as its last. */
function withoutRepeats(landings: readonly Landing[]): Landing[] {
  const seen = new Set<string>();
  return landings
    .toReversed()
    .map((landing) => {
      if (
        landing.isComplete ||
        landing.slice !== undefined ||
        !landing.noted?.some(([key]) => key.startsWith('file:'))
      )
        return landing;
      const isFirst = (id: string): boolean => !seen.has(id) && Boolean(seen.add(id));
      return {
        ...landing,
        files: landing.files.filter(({ name, digest }) => isFirst(`${digest} ${name}`)),
      };
    })
    .reverse();
}

export function planOfRange(
  zone: RawZone,
  definition: StoredDefinition,
  ledger: Ledger,
  range: DateRange,
): Outcome<RebuildPlan> {
  const { raw, model, entity } = definition;
  return (
    raw ? ok(raw) : fail('invalid-definition', 'The definition needs "raw" to name its source.')
  )
    .asyncAndThen(({ sourceType, sourceSystem }) =>
      zone.list({ sourceType, sourceSystem, entity, ...range }),
    )
    .map((listed) => listed.filter(({ isRolledBack }) => !isRolledBack))
    .andThen((all) => {
      if (all.length === 0)
        return fail('no-input', 'Raw has nothing from this source in that range.');
      const hasHistory = buildsOnEach(definition, all) && all.some(({ isComplete }) => isComplete);
      const current = hasHistory
        ? fromLast(all, ({ standsAlone }) => standsAlone)
        : withoutReplaced(all);
      const inputs = withoutRepeats(current).map((landing) => ({
        ...landing,
        landings: [landing],
      }));
      const entries = inputs.map(
        ({ slice, run, directory, isComplete, files }, index): LedgerEntry => {
          const read = new Set(files);
          const without = current[index]!.files.filter((file) => !read.has(file)).map(
            ({ path }) => path,
          );
          return [`raw:${slice ?? run}`, { directories: [directory], isComplete, without }];
        },
      );
      // Run ids belong to a model, and loaded files to the source.
      const noted = all.flatMap((one) =>
        (one.noted ?? []).filter(([key]) => one.model === model || key.startsWith('file:')),
      );
      return stepsOf(definition, inputs).map((steps) => ({
        steps,
        ledger: [...noted, ...entriesIn(ledger, /^(?:file|run):/), ...entries],
        cursor: all.at(-1)!.cursor,
      }));
    });
}

/** A correction lands under the day on which it is made, and so may lie outside the range of what it corrects. */
export function checkNoneReplaced(
  zone: RawZone,
  ledger: Ledger,
  steps: readonly Step[],
): Outcome<unknown> {
  return atOnce(steps, ({ slice, landings }) => {
    const entry = ledger.get('raw', slice!);
    const [directory] = entry?.directories ?? [];
    const inRange = landings.at(-1)!;
    const refuse = (successor: string): Result<never, LakeError> =>
      fail(
        'invalid-options',
        `The slice ${quote(slice!)} has since been replaced by ${successor}. Change the range, or give withReplaced to go back.`,
      );
    if (entry === undefined || directory === inRange.directory) return okAsync();
    if (directory === undefined)
      return okAsync().andThen(() => refuse('rows that were not landed'));
    return zone
      .landingAt(directory)
      .andThen((current) =>
        current && current.committedAt >= inRange.committedAt ? refuse(quote(directory)) : ok(),
      );
  });
}
