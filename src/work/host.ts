import type { ErrorJson } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import type { Clock } from '../ports/clock.js';
import type { TaskProgress } from '../ports/executor.js';
import type { Storage } from '../store/stored-file.js';
import type { Interrupt } from './interrupt.js';

/** What a task runs on, wherever it runs. */
export interface Host extends Storage {
  readonly clock: Clock;
  readonly interrupt?: Interrupt;
  onProgress?(progress: TaskProgress): void;
}

/** How a task ended, as plain JSON. */
export type Ending<T> = { readonly outcome: T } | { readonly failure: ErrorJson };

export function endingOf<T>(running: Outcome<T>): Promise<Ending<T>> {
  return running.match(
    (outcome) => ({ outcome }),
    (error) => ({ failure: error.toJSON() }),
  );
}
