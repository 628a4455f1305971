import { okAsync } from 'neverthrow';
import { ByteBuffer } from '../base/byte-buffer.js';
import { inTurn, type Outcome } from '../base/results.js';
import type { DataStore } from '../lake/data-store.js';
import { noGraph } from '../lake/snapshot.js';
import type { DeliveredGraph, PartReader } from '../ports/destination.js';
import { statementsAbout, subjectsIn } from '../rdf/part-lines.js';
import { planRows } from '../rows/row-plan.js';
import { Ledger } from '../store/ledger.js';
import type { Manifest } from '../store/manifest.js';
import type { PartFile } from '../store/part-writer.js';
import { readStoredFile } from '../store/read-stored-file.js';
import { checkSignal } from '../work/interrupt.js';

/** The graph as of a run, or what the run changed in it. */
export function deliveredGraph(
  store: DataStore,
  run: Manifest,
  kind: Manifest['kind'],
  signal: AbortSignal | undefined,
): Outcome<DeliveredGraph> {
  const readerOf =
    (file: PartFile): PartReader =>
    () => {
      const part = new ByteBuffer(file.uncompressedBytes);
      return readStoredFile(store.ports, file, (bytes) =>
        okAsync(part.append(bytes)).andThen(() => checkSignal(signal)),
      ).map(() => part.filled());
    };
  const readersOf = (files: readonly PartFile[]): PartReader[] =>
    files.filter(({ triples }) => triples > 0).map(readerOf);

  if (kind === 'whole')
    return store
      .snapshot(run, { asOf: run.sequence, signal })
      .map(({ files }) => ({ removed: [], added: readersOf(files) }));
  if (run.ontology === undefined) return noGraph(run);
  const [removed, added] = [readersOf(run.removed), readersOf(run.files)];
  const { kept } = run;
  const mayShareSubjects =
    removed.length > 0 &&
    kept?.slice !== undefined &&
    planRows(kept.shape)._unsafeUnwrap().graph?.subject !== undefined;
  if (!mayShareSubjects) return okAsync({ removed, added });

  // What the other slices say about a subject that goes has to come back.
  const subjects = new Set<string>();
  return inTurn(removed, (read) =>
    read().map((part) => {
      for (const subject of subjectsIn(part)) subjects.add(subject);
    }),
  )
    .andThen(() => Ledger.open(store.ports, run.ledger))
    .map(({ slices }) => {
      const others = slices.flatMap(([name, { parts }]) => (name === kept.slice ? [] : parts));
      const restored = readersOf(others).map(
        (read) => () => read().map((part) => statementsAbout(part, subjects)),
      );
      return { removed, added: [...added, ...restored] };
    });
}
