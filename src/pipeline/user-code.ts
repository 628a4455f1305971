import { err, ok, ResultAsync } from 'neverthrow';
import { LakeError, messageOf, quote } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import type { Conversion } from './conversion.js';

/* eslint-disable @typescript-eslint/no-explicit-any -- The host knows its records' type, and may say so. */
export type Filter = (record: any) => boolean | Promise<boolean>;
/** Null drops the record. */
export type Transform = (record: any) => object | null | Promise<object | null>;
/* eslint-enable @typescript-eslint/no-explicit-any */

export interface UserFunctions {
  readonly filter?: Filter;
  readonly transform?: Transform;
}

async function load(url: string | undefined, name: keyof UserFunctions): Promise<unknown> {
  if (url === undefined) return undefined;
  try {
    const module = (await import(/* @vite-ignore */ /* webpackIgnore: true */ url)) as Record<
      string,
      Record<string, unknown> | undefined
    >;
    const found = module[name] ?? module.default?.[name] ?? module.default;
    if (typeof found !== 'function')
      throw new Error(`It exports no function as ${quote(name)} or as its default.`);
    return found;
  } catch (cause) {
    return new LakeError(
      'invalid-definition',
      `The ${name} module ${url} cannot be used. ${messageOf(cause)}`,
      { cause },
    );
  }
}

/** The host's own functions, and those of the modules that a conversion names. */
export function loadUserCode(
  { filter, transform }: Conversion,
  given: UserFunctions = {},
): Outcome<UserFunctions> {
  return ResultAsync.fromSafePromise(
    Promise.all([load(filter, 'filter'), load(transform, 'transform')]),
  ).andThen((loaded) => {
    const error = loaded.find((one) => one instanceof LakeError);
    return error
      ? err(error)
      : ok({
          filter: (loaded[0] as Filter) ?? given.filter,
          transform: (loaded[1] as Transform) ?? given.transform,
        });
  });
}
