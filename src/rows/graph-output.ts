import { okAsync } from 'neverthrow';
import type { LakeError } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import type { Batch } from '../model/batch.js';
import { RowEncoder, type RowNames } from '../rdf/row-encoder.js';
import { labelPrefixOf, type PartTarget, PartWriter } from '../store/part-writer.js';
import type { Storage } from '../store/stored-file.js';
import type { RowPlan } from './row-plan.js';

/** Turns the rows that a merge puts into a batch into RDF in parts. */
export class GraphOutput {
  readonly parts: PartWriter;
  private readonly encoder: RowEncoder | undefined;

  constructor(
    storage: Storage,
    { graph, keys }: RowPlan,
    private readonly batch: Batch,
    target: PartTarget,
    names: RowNames | undefined,
  ) {
    this.parts = new PartWriter(storage, target);
    this.encoder = graph && new RowEncoder(graph, labelPrefixOf(target), names);
    // A merged row has no place in a file any more, so errors name its key.
    batch.origin = {
      ...batch.origin,
      locate: (row) => (keys.unique.length > 0 ? { key: keys.keyText(batch, row) } : {}),
    };
  }

  get heldBytes(): number {
    return this.encoder?.heldBytes ?? 0;
  }

  /** Encodes the rows that are new in the batch. */
  catchUp(): LakeError | undefined {
    return this.batch.rowCount === 0 ? undefined : this.encoder!.add(this.batch);
  }

  /** Writes what was encoded, and empties the batch. Wait for it before adding more. */
  flush(): Outcome<void> {
    const { batch, encoder } = this;
    if (batch.rowCount === 0) return okAsync();
    const records = encoder!.records(batch);
    encoder!.clear();
    batch.rowCount = 0;
    return this.parts.write(records);
  }
}
