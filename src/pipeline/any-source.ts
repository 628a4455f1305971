import { ResultAsync } from 'neverthrow';
import { sourceFailed } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import type { Source } from '../ports/source.js';
import { type Interrupt, interruptible } from '../work/interrupt.js';
import { type Input, withSource } from './open-source.js';
import type { SourceContext, SourceFunction } from './source-progress.js';

export type AnySource = Source | SourceFunction;

/** Lets `work` use the input. A source that is a function is made only now, and needs its context. */
export type UseInput = <T>(
  context: SourceContext,
  work: (input: Input) => Outcome<T>,
) => Outcome<T>;

/** Opens any other source at once, since a Node stream that fails with nobody listening ends the process. */
export function withAnySource<T>(
  source: AnySource,
  signal: AbortSignal | undefined,
  work: (use: UseInput, interrupt: Interrupt) => Outcome<T>,
): Outcome<T> {
  if (typeof source !== 'function')
    return withSource(source, signal, (input, interrupt) =>
      work((_, use) => use(input), interrupt),
    );
  return interruptible(signal, (interrupt) =>
    work(
      (context, use) =>
        interrupt
          .race(ResultAsync.fromThrowable(async () => source(context), sourceFailed)())
          .andThen((made) => withSource(made, signal, use)),
      interrupt,
    ),
  );
}
