import type { Result } from 'neverthrow';
import { fail, LakeError, messageOf, quote } from '../base/errors.js';

export function databaseFailed(label: string, cause: unknown, retryable = false): LakeError {
  return new LakeError('database-failed', `${label}: ${messageOf(cause)}`, { cause, retryable });
}

export function overtaken(label: string): Result<never, LakeError> {
  return fail('conflict', `${label} is being written by another caller. Try again.`, {
    retryable: true,
  });
}

export function notOwner(label: string, owner: string | undefined): Result<never, LakeError> {
  const whose =
    owner === undefined
      ? 'data that turtlelake did not write'
      : `the data of another data set, named ${quote(owner)}. If yours has that name, the other is of another store, or was deleted`;
  return fail('not-owner', `${label} holds ${whose}. Choose another target, or set takeOver.`);
}
