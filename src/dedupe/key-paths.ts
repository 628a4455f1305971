import { ok, Result } from 'neverthrow';
import { combineMistakes, fail, type LakeError, quote } from '../base/errors.js';
import { parsePath } from '../jsonpath/parse-path.js';
import type { Step } from '../jsonpath/steps.js';

/** The names and indexes that lead from a record to one value. */
export type Route = readonly (string | number)[];

export interface KeyPaths {
  /** The path to the records in a document, if there is one. */
  readonly records: string | undefined;
  readonly routes: ReadonlyMap<string, Route>;
}

function turnOf({ descends, selectors }: Step): string | number | undefined {
  const [only] = selectors;
  if (descends || selectors.length > 1) return undefined;
  return only!.kind === 'name' ? only!.name : only!.kind === 'index' ? only!.index : undefined;
}

/** The start of a path's text that gives these steps. */
function spell(path: string, steps: readonly Step[]): string {
  const wanted = JSON.stringify(steps);
  let end = 1;
  while (JSON.stringify(parsePath(path.slice(0, end)).unwrapOr(null)) !== wanted) end++;
  return path.slice(0, end);
}

interface SplitPath {
  readonly path: string;
  /** The steps up to the last that can select several values. */
  readonly prefix: readonly Step[];
  readonly route: Route;
}

function split(path: string): Result<SplitPath, LakeError> {
  return parsePath(path).andThen((steps) => {
    const end = steps.findLastIndex((step) => turnOf(step) === undefined) + 1;
    const route = steps.slice(end).map((step) => turnOf(step)!);
    return route.length > 0
      ? ok({ path, prefix: steps.slice(0, end), route })
      : fail(
          'invalid-path',
          `${quote(path)} does not end at one value of a record, as "$.id" and "$.items[*].id" do.`,
        );
  });
}

/** Whether two paths select the same records. `$.items` means the elements, as `$.items[*]` does. */
function isSamePlace(a: readonly Step[], b: readonly Step[]): boolean {
  const [first, second] = [a, b].map((steps) =>
    JSON.stringify(steps).replace(/,?{"descends":false,"selectors":\[{"kind":"wildcard"}]}]$/, ']'),
  );
  return first === second;
}

/** Splits key paths into the records that their shared prefix selects, and the route within each. */
export function splitKeyPaths(
  paths: readonly string[],
  givenRecords?: string,
): Result<KeyPaths, LakeError> {
  return Result.combineWithAllErrors(paths.map(split))
    .mapErr((mistakes) => combineMistakes(mistakes, 'invalid-path'))
    .andThen((all) => {
      const first = all.find(({ prefix }) => prefix.length > 0);
      const records = givenRecords ?? (first && spell(first.path, first.prefix));
      const steps = parsePath(records ?? '$').unwrapOr(undefined);
      const stray =
        steps && all.find(({ prefix }) => prefix.length > 0 && !isSamePlace(prefix, steps));
      return stray
        ? fail(
            'invalid-path',
            `${quote(stray.path)} does not lie in the records at ${quote(records!)}. All keys have to be read from one record.`,
          )
        : ok({ records, routes: new Map(all.map(({ path, route }) => [path, route])) });
    });
}
