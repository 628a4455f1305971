import { err, ok, type Result } from 'neverthrow';
import { fail, type LakeError, sourceFailed } from './errors.js';

// For callers without TypeScript, whose usual slip is to pass a Result that they have not unwrapped.

/** `member` is one that every value of the wanted kind has. */
export function checkKind<T>(given: T, member: keyof T, what: string): Result<T, LakeError> {
  if (typeof given === 'object' && given !== null && member in given) return ok(given);
  const isResult = typeof (given as { andThen?: unknown } | undefined)?.andThen === 'function';
  return fail('invalid-options', `Expected ${what}.${isResult ? ' Unwrap the Result first.' : ''}`);
}

/** Takes all of a synchronous iterable. A Result is iterable too, but is never meant as one. */
export function toList<T>(given: Iterable<T>, what: string): Result<readonly T[], LakeError> {
  if (Array.isArray(given)) return ok(given as T[]);
  const isResult = (given as { andThen?: unknown } | undefined)?.andThen !== undefined;
  if (isResult || typeof given !== 'object' || typeof given?.[Symbol.iterator] !== 'function') {
    return fail(
      'invalid-options',
      `Expected an array or another synchronous iterable of ${what}.${isResult ? ' Unwrap the Result first.' : ''}`,
    );
  }
  try {
    return ok(Array.from(given));
  } catch (cause) {
    return err(sourceFailed(cause));
  }
}
