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

/** A relative path survives a move of the folder, and an address a change of the working directory. */
function finderIn(ledger: Ledger): (file: SourceFile) => string | undefined {
  const byAddress = new Map(
    ledger.namesIn('file').map((name) => [ledger.get('file', name)!.address ?? name, name]),
  );
  return ({ name, address, entry }) =>
    ledger.get('file', name) ? name : entry ? undefined : byAddress.get(address);
}

/** Leaves out the files that are in the ledger, with the same content. */
export function withoutLoaded(
  input: FilesInput,
  ledger: Ledger,
  readsAll: boolean,
  interrupt: Interrupt,
): Outcome<NewFiles> {
  const digestOf = digester(input.source, interrupt);
  const find = finderIn(ledger);
  return safeTry(async function* () {
    const fresh: SourceFile[] = [];
    const skippedFiles: string[] = [];
    for (const file of yield* input.list()) {
      const { name, version, size } = file;
      const knownAs = readsAll ? undefined : find(file);
      const known = knownAs === undefined ? undefined : ledger.get('file', knownAs);
      const isTouched = known && known.version !== version && known.digest.startsWith(`${size}-`);
      const isSame = isTouched && (yield* digestOf(file)) === known.digest;
      if (isSame) ledger.set('file', knownAs!, { ...known, version });
      if (isSame || known?.version === version) skippedFiles.push(name);
      else fresh.push(file);
    }
    return ok<NewFiles>({
      input: fresh.length > 0 ? { ...input, list: () => okAsync(fresh) } : repeatable([]),
      skippedFiles,
      note(stop) {
        const digestOfNew = digester(input.source, stop);
        return inTurn(fresh, (file) =>
          digestOfNew(file).map((digest) => {
            const { name, address, version, entry } = file;
            const place = address === name || entry ? {} : { address };
            ledger.set('file', find(file) ?? name, { ...place, version, digest });
          }),
        );
      },
    });
  });
}
