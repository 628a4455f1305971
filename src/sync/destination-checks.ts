import { errAsync, ok, type Result } from 'neverthrow';
import { checkKind } from '../base/arguments.js';
import { LakeError } from '../base/errors.js';
import type { Commit, Destination, Holding } from '../ports/destination.js';
import { notOwner } from './errors.js';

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

/** A destination is made inside a call to `sync`, so a mistake in its options waits for that call. */
export function destinationOr(made: Result<Destination, LakeError>): Destination {
  return made.match(
    (destination) => destination,
    (error) => ({ label: '', inspect: () => errAsync(error), apply: () => errAsync(error) }),
  );
}
