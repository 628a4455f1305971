import { err, ok, type Result, ResultAsync } from 'neverthrow';
import { LakeError } from '../base/errors.js';
import { finishing, type Outcome } from '../base/results.js';

export function cancelled(cause?: unknown): LakeError {
  return new LakeError(
    'cancelled',
    'The call was cancelled. What it had not yet committed is dropped.',
    { cause },
  );
}

/** Ends a run from outside: on the host's signal, or when one of its callbacks throws. */
export class Interrupt {
  private error: LakeError | undefined;
  private readonly waiting = new Set<(outcome: Result<never, LakeError>) => void>();
  private readonly onAbort = (): void => this.trigger(cancelled(this.signal?.reason));

  constructor(private readonly signal?: AbortSignal) {
    if (signal?.aborted) this.onAbort();
    else signal?.addEventListener('abort', this.onAbort);
  }

  trigger(error: LakeError): void {
    this.error ??= error;
    for (const resolve of this.waiting) resolve(err(this.error));
  }

  check(): Result<void, LakeError> {
    return this.error ? err(this.error) : ok();
  }

  /** Stops waiting for `work` when interrupted. Promise.race would keep each call in memory. */
  race<T>(work: PromiseLike<Result<T, LakeError>>): Outcome<T> {
    return new ResultAsync(
      new Promise((resolve, reject) => {
        if (this.error) resolve(err(this.error));
        this.waiting.add(resolve);
        void Promise.resolve(work)
          .then(resolve, reject)
          .finally(() => this.waiting.delete(resolve));
      }),
    );
  }

  release(): void {
    this.signal?.removeEventListener('abort', this.onAbort);
  }
}

/** Listens to the host's signal for as long as `work` takes. */
export function interruptible<T>(
  signal: AbortSignal | undefined,
  work: (interrupt: Interrupt) => Outcome<T>,
): Outcome<T> {
  const interrupt = new Interrupt(signal);
  return finishing(
    () => interrupt.check().asyncAndThen(() => work(interrupt)),
    () => interrupt.release(),
  );
}

export function checkSignal(signal: AbortSignal | undefined): Result<void, LakeError> {
  return signal?.aborted ? err(cancelled(signal.reason)) : ok();
}
