import { ok } from 'neverthrow';
import { fail } from '../base/errors.js';
import { checkOptions } from '../base/options.js';
import type { Outcome } from '../base/results.js';
import { Ledger } from '../store/ledger.js';
import type { OpenRun } from '../store/open-run.js';
import { type AnySource, withAnySource } from './any-source.js';
import { checkDefinition, type PipelineDefinition } from './definition.js';
import { withCall } from './execute.js';
import { loadSource } from './load-source.js';
import type { WrittenSource } from './load.js';
import { runOptions, type RunOptions } from './run-options.js';

/**
 * The middle of a pipeline, for hosts that wire their own: reads a source into an open run, on the
 * store's executor. The caller then commits what it gives, or aborts the run.
 */
export function writeSource(
  run: OpenRun,
  source: AnySource,
  given: Omit<PipelineDefinition, 'model' | 'entity'>,
  options: Omit<RunOptions, 'runId' | 'runSeries'> = {},
): Outcome<WrittenSource> {
  const checked = checkOptions(runOptions, options).andThrough(({ runId }) =>
    runId === undefined ? ok() : fail('invalid-options', 'Only Pipeline.run takes a "runId".'),
  );
  return withAnySource(source, checked.unwrapOr<RunOptions>({}).signal, (use, interrupt) =>
    checked
      .andThen(() => checkDefinition({ ...given, ...run.name }, run.settings))
      .asyncAndThen(({ definition, functions }) =>
        Ledger.open(run.ports, run.previous?.ledger).andThen((ledger) =>
          withCall(run, { interrupt, functions, onProgress: options.onProgress }, (call) =>
            loadSource(run, call, ledger, definition, options, use),
          ),
        ),
      ),
  );
}
