import { err, ok, type Result } from 'neverthrow';
import { fail, type LakeError, sourceFailed } from './errors.js';

// For callers without TypeScript, whose usual slip is to pass a Result that they have not unwrapped.

/** It is iterable, but yields nothing of what it holds. */
export function isResult(given: unknown): boolean {
  return typeof (given as { andThen?: unknown } | undefined)?.andThen === 'function';
}

function unexpected(given: unknown, what: string): Result<never, LakeError> {
  const advice = isResult(given) ? ' Unwrap the Result first.' : '';
  return fail('invalid-options', `Expected ${what}.${advice}`);
}

/** `member` is one that every value of the wanted kind has. */
export function checkKind<T>(given: T, member: keyof T, what: string): Result<T, LakeError> {
  if (typeof given === 'object' && given !== null && member in given) return ok(given);
  return unexpected(given, what);
}

/** Takes all of a synchronous iterable. */
export function toList<T>(given: Iterable<T>, what: string): Result<readonly T[], LakeError> {
  if (Array.isArray(given)) return ok(given as T[]);
  if (
    isResult(given) ||
    typeof given !== 'object' ||
    typeof given?.[Symbol.iterator] !== 'function'
  )
    return unexpected(given, `an array or another synchronous iterable of ${what}`);
  try {
    return ok(Array.from(given));
  } catch (cause) {
    return err(sourceFailed(cause));
  }
}
