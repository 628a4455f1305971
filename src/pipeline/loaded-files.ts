import { ok, okAsync, safeTry } from 'neverthrow';
import { inTurn, type Outcome } from '../base/results.js';
import type { SourceFile } from '../ports/source.js';
import type { Ledger } from '../store/ledger.js';
import type { Interrupt } from '../work/interrupt.js';
import { digester } from './digest.js';
import { type FilesInput, type Input, repeatable } from './open-source.js';

export interface NewFiles {
  readonly input: Input;
  readonly skippedFiles: readonly string[];
  /** Enters the new files in the ledger. It reads them, so it is best done while the workers do. */
  note(interrupt: Interrupt): Outcome<void>;
}

export function allOf(input: Input): NewFiles {
  return { input, skippedFiles: [], note: () => okAsync() };
}

/** Leaves out the files that are in the ledger under their name, with the same content. */
export function withoutLoaded(
  input: FilesInput,
  ledger: Ledger,
  readsAll: boolean,
  interrupt: Interrupt,
): Outcome<NewFiles> {
  const digestOf = digester(input.source, interrupt);
  return safeTry(async function* () {
    const fresh: SourceFile[] = [];
    const skippedFiles: string[] = [];
    for (const file of yield* input.list()) {
      const { name, version, size } = file;
      const known = readsAll ? undefined : ledger.get('file', name);
      const isTouched = known && known.version !== version && known.digest.startsWith(`${size}-`);
      if (isTouched && (yield* digestOf(file)) === known.digest)
        ledger.set('file', name, { ...known, version });
      if (known && ledger.get('file', name)!.version === version) skippedFiles.push(name);
      else fresh.push(file);
    }
    return ok<NewFiles>({
      input: fresh.length > 0 ? { ...input, list: () => okAsync(fresh) } : repeatable([]),
      skippedFiles,
      note(stop) {
        const digestOfNew = digester(input.source, stop);
        return inTurn(fresh, (file) =>
          digestOfNew(file).map((digest) =>
            ledger.set('file', file.name, { version: file.version, digest }),
          ),
        );
      },
    });
  });
}
