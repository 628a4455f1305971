import { err, ok, type Result } from 'neverthrow';
import * as v from 'valibot';
import { combineMistakes, type ErrorCode, LakeError, quote, quoteAll } from './errors.js';
import { suggest } from './suggest.js';

/** The rules for one object of options, checked at run time for callers without TypeScript. */
export type OptionRules<T> = {
  readonly [Key in keyof Required<T>]: v.GenericSchema<unknown, T[Key]>;
};

const FEW_KEYS = 3;

/** A Map, a promise or a Temporal.Duration would pass for an object that sets nothing. */
function hidesItsKeys(input: unknown): boolean {
  return /^\[object (?:Map|Promise|Temporal\.)/.test(Object.prototype.toString.call(input));
}

/** An object that has no keys but those in `rules`. A misspelt key gets a suggestion. */
export function optionsOf<T>(rules: OptionRules<T>): v.GenericSchema<unknown, T> {
  const known = Object.keys(rules);
  const advice = (): string =>
    `must be an object${known.length <= FEW_KEYS ? `, with ${quoteAll(known)}` : ''}.`;
  return v.pipe(
    v.custom(
      (input) => !hidesItsKeys(input),
      ({ received }) => `cannot be a ${received}. It ${advice()}`,
    ),
    v.objectWithRest(rules, v.unknown(), ({ input, expected }) =>
      input === undefined && expected !== 'Object' ? 'is missing.' : advice(),
    ),
    v.rawCheck(({ dataset, addIssue }) => {
      const input = dataset.value;
      if (typeof input !== 'object' || input === null) return;
      for (const [key, value] of Object.entries(input as Record<string, unknown>)) {
        if (known.includes(key) || value === undefined) continue;
        const step = { type: 'unknown', origin: 'key', input, key, value } as const;
        addIssue({ message: `is not an option. ${suggest(key, known)}`, path: [step] });
      }
    }),
  ) as unknown as v.GenericSchema<unknown, T>;
}

/** Like valibot's `record`, which drops keys such as "constructor" that may name a user's field. */
export function dictionaryOf<T>(
  rules: v.GenericSchema<unknown, T>,
): v.GenericSchema<unknown, Record<string, T>> {
  return v.pipe(
    v.custom<object>((value) => typeof value === 'object' && value !== null, 'must be an object.'),
    v.transform((dictionary) => new Map(Object.entries(dictionary))),
    v.map(v.string(), rules),
    v.transform((entries) => Object.fromEntries(entries)),
  );
}

export function wholeNumber(least: number): v.GenericSchema<unknown, number> {
  const message = `must be a whole number of at least ${least}.`;
  return v.custom<number>(
    (value) => Number.isSafeInteger(value) && Number(value) >= least,
    message,
  );
}

export function callback<T>(): v.GenericSchema<unknown, T> {
  return v.custom<T>((value) => typeof value === 'function', 'must be a function.');
}

export function withMethod<T>(method: keyof T, what: string): v.GenericSchema<unknown, T> {
  return v.custom<T>(
    (value) => typeof (value as T | null)?.[method] === 'function',
    `must be ${what}.`,
  );
}

export const flag = v.optional(v.boolean());
export const signalRule = v.optional(withMethod<AbortSignal>('addEventListener', 'an AbortSignal'));

function describeIssue({ expected, received }: v.BaseIssue<unknown>): string {
  return `must be ${expected ?? 'valid'}, but is ${received}.`;
}

export function checkOptions<T>(
  rules: v.GenericSchema<unknown, T>,
  given: unknown,
  code: ErrorCode = 'invalid-options',
): Result<T, LakeError> {
  const checked = v.safeParse(rules, given, { message: describeIssue });
  if (checked.success) return ok(checked.output);
  const mistakes = checked.issues.map((issue) => {
    const path = v.getDotPath(issue);
    return new LakeError(code, `${path === null ? 'The argument' : quote(path)} ${issue.message}`);
  });
  return err(combineMistakes(mistakes, code));
}
