import { err, type Err, ok, type Result, ResultAsync, safeTry } from 'neverthrow';
import { LakeError, messageOf } from './errors.js';

export type Outcome<T> = ResultAsync<T, LakeError>;

/** Turns a rejection, which only a fault or a host's callback can cause, into an error value. */
export function contained<T>(work: () => PromiseLike<Result<T, LakeError>>): Outcome<T> {
  const attempt = async (): Promise<Result<T, LakeError>> => work();
  return new ResultAsync(attempt().catch((cause: unknown) => err(unexpected(cause))));
}

/** Calls a library that throws. A LakeError that one of our callbacks threw through it stays as it is. */
export function attempt<T>(
  work: () => T | PromiseLike<T>,
  explain: (thrown: unknown) => LakeError = unexpected,
): Outcome<T> {
  return ResultAsync.fromPromise((async () => work())(), (thrown) =>
    thrown instanceof LakeError ? thrown : explain(thrown),
  );
}

export function unexpected(cause: unknown, who = 'Something'): LakeError {
  return new LakeError('unexpected', `${who} threw: ${messageOf(cause)}`, { cause });
}

/** Runs `cleanUp` after the work, however it ends. The work's outcome stands. */
export function finishing<T>(
  work: () => PromiseLike<Result<T, LakeError>>,
  cleanUp: (outcome: Result<T, LakeError>) => unknown,
): Outcome<T> {
  return contained(async () => {
    const outcome = await contained(work);
    await cleanUp(outcome);
    return outcome;
  });
}

/** `safeTry` for a method: `yield*` unwraps a Result or returns its error, and `this` is `self`. */
export function steps<Self, T>(
  self: Self,
  body: (this: Self) => AsyncGenerator<Err<never, LakeError>, Result<T, LakeError>>,
): Outcome<T> {
  return safeTry(() => body.call(self));
}

async function loop(
  step: () => Outcome<unknown>,
  isDone: () => boolean,
): Promise<Result<void, LakeError>> {
  while (!isDone()) {
    const outcome = await step();
    if (outcome.isErr()) return err(outcome.error);
  }
  return ok();
}

/** For loops over chunks and batches, where a `safeTry` generator costs more than a small step. */
export function repeat(step: () => Outcome<unknown>, isDone: () => boolean): Outcome<void> {
  return new ResultAsync(loop(step, isDone));
}

export function inTurn<T>(items: readonly T[], step: (item: T) => Outcome<unknown>): Outcome<void> {
  let next = 0;
  return repeat(
    () => step(items[next++]!),
    () => next === items.length,
  );
}

/** Enough calls to hide a remote store's delay, and too few to use up a client's sockets. */
const CALLS_AT_ONCE = 16;

/** Has several steps under way at once, and gives their values in order. After an error it starts no more, and waits for the rest. */
export function atOnce<T, Value>(
  items: readonly T[],
  step: (item: T, index: number) => Outcome<Value>,
  most = CALLS_AT_ONCE,
): Outcome<Value[]> {
  const values: Value[] = [];
  let failure: LakeError | undefined;
  let next = 0;
  async function lane(): Promise<void> {
    while (next < items.length && failure === undefined) {
      const index = next++;
      const outcome = await contained(() => step(items[index]!, index));
      if (outcome.isOk()) values[index] = outcome.value;
      else failure ??= outcome.error;
    }
  }
  const lanes = Promise.all(Array.from({ length: Math.min(most, items.length) }, lane));
  return new ResultAsync(lanes.then(() => (failure ? err(failure) : ok(values))));
}
