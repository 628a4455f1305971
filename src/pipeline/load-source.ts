import { ok, type Result, safeTry } from 'neverthrow';
import { fail, type LakeError } from '../base/errors.js';
import { finishing, type Outcome } from '../base/results.js';
import { Ledger } from '../store/ledger.js';
import type { OpenRun } from '../store/open-run.js';
import { Crew, type Site } from '../work/crew.js';
import { cancelled, Interrupt } from '../work/interrupt.js';
import type { UseInput } from './any-source.js';
import { type StoredDefinition, strategyOf } from './definition.js';
import type { Call } from './execute.js';
import { landAndRead } from './land.js';
import { type Attempt, Load, type LoadOptions, type WrittenSource } from './load.js';
import { allOf, withoutLoaded } from './loaded-files.js';
import type { Input } from './open-source.js';
import type { RunOptions } from './run-options.js';
import { withSchema } from './with-schema.js';

function checkSlice(definition: StoredDefinition, { slice }: RunOptions): Result<void, LakeError> {
  const isSliced = strategyOf(definition) === 'incremental-drop-and-load';
  if (isSliced === (slice !== undefined)) return ok();
  return fail(
    'invalid-options',
    isSliced
      ? 'Name the slice that this run replaces, as in run(source, { slice: "2027-01-04" }).'
      : '"slice" is only for the strategy "incremental-drop-and-load".',
  );
}

/** Reads the files, and meanwhile enters them in the ledger. */
function readAndNote(
  run: OpenRun,
  call: Call,
  note: (aside: Site) => Outcome<void>,
  read: () => Outcome<Attempt>,
): Outcome<Attempt> {
  // A crew of its own, since the reading dismisses its crew to start again under a wider schema.
  const aside = { ...call, interrupt: new Interrupt(), crew: new Crew(call.ports, run.name) };
  const noting = finishing(
    () => note(aside),
    () => aside.crew.stop(),
  );
  return finishing(
    () => read().andThrough(() => call.interrupt.race(noting)),
    () => (aside.interrupt.trigger(cancelled()), noting),
  );
}

/** Everything of a run but its commit. */
export function loadSource(
  run: OpenRun,
  call: Call,
  ledger: Ledger,
  definition: StoredDefinition,
  options: LoadOptions,
  use: UseInput,
): Outcome<WrittenSource> {
  const load = new Load(run, call, ledger, definition, options, 'source');
  const stored = load.state?.definition.schema ?? options.restored?.schema;
  const takesAll = load.isComplete || options.slice !== undefined;
  // What is landed may be rebuilt under a strategy that skips loaded files.
  const remembersFiles = !takesAll || definition.raw !== undefined;
  const loadInput = (given: Input): Outcome<WrittenSource> =>
    safeTry(async function* () {
      const files =
        given.kind === 'files' && remembersFiles
          ? yield* withoutLoaded(given, ledger, takesAll || options.reload === true, call)
          : allOf(given);
      const read = (input: Input, digests?: ReadonlyMap<string, string>): Outcome<Attempt> =>
        readAndNote(
          run,
          call,
          (aside) => files.note(aside, digests),
          () =>
            withSchema(input, definition, stored, call, (conversion) =>
              load.read(input, conversion),
            ),
        );
      const [attempt, landed] = yield* landAndRead(files.input, {
        run,
        call,
        definition,
        options,
        read,
      });
      return load.finish(attempt, files.skippedFiles, landed);
    });
  return checkSlice(definition, options).asyncAndThen(() =>
    use(load.progress.contextOf(options.signal), loadInput),
  );
}
