import { err, errAsync, ok, type Result } from 'neverthrow';
import { checkKind } from '../base/arguments.js';
import { fail, LakeError, messageOf, quote } from '../base/errors.js';
import type { Commit, Destination, Holding } from '../ports/destination.js';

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

export function checkDestination(destination: Destination): Result<Destination, LakeError> {
  const what = 'a destination, such as postgres(client, { table }) or oxigraph(store, { graph })';
  return checkKind(destination, 'inspect', what);
}

export function checkOwner(
  { label }: Pick<Destination, 'label'>,
  { commit, isEmpty }: Holding,
  dataSetId: Commit['dataSetId'],
  takeOver: boolean,
): Result<void, LakeError> {
  return takeOver || isEmpty || commit?.dataSetId === dataSetId
    ? ok()
    : notOwner(label, commit?.dataSet);
}

export function checkSignal(signal: AbortSignal | undefined): Result<void, LakeError> {
  const reason = 'The call was cancelled. The destination keeps what had been committed to it.';
  return signal?.aborted ? err(new LakeError('cancelled', reason, { cause: signal.reason })) : ok();
}

/** A destination is made inside a call to `sync`, so a mistake in its options waits for that call. */
export function destinationOr(made: Result<Destination, LakeError>): Destination {
  return made.match(
    (destination) => destination,
    (error) => ({ label: '', inspect: () => errAsync(error), apply: () => errAsync(error) }),
  );
}
