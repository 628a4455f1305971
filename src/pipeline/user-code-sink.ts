import { err, ok, type Result } from 'neverthrow';
import { LakeError, messageOf, quoteAll } from '../base/errors.js';
import { contained, type Outcome } from '../base/results.js';
import type { RecordFiller } from '../formats/objects/record-filler.js';
import type { Batch } from '../model/batch.js';
import { nestValues, valuesAt } from '../model/records.js';
import type { Quarantine } from './quarantine.js';
import type { Sink } from './reading.js';
import { checkTransformed, type GivenRow, wouldBeLost } from './transformed-row.js';
import type { UserFunctions } from './user-code.js';

/** Passes each record through the host's filter and transform, on its way to another sink. */
export class UserCodeSink implements Sink {
  filtered = 0;

  constructor(
    private readonly functions: UserFunctions,
    /** Of the output's table. */
    private readonly filler: RecordFiller,
    private readonly isInferred: boolean,
    private readonly quarantine: Quarantine,
    private readonly next: Sink,
  ) {}

  get wanted(): number | undefined {
    return this.next.wanted;
  }

  take(batch: Batch): Outcome<void> {
    const { filter, transform } = this.functions;
    return filter || transform
      ? contained(() => this.apply(batch)).andThen(() => this.next.take(this.filler.batch))
      : this.next.take(batch);
  }

  private async apply(batch: Batch): Promise<Result<void, LakeError>> {
    const { filter, transform } = this.functions;
    const { origin } = batch;
    const output = this.filler.batch;
    output.clear();
    output.origin = {
      locate: (row) => origin.locate(output.positions[row]!),
      original: (row) => origin.original(output.positions[row]!),
    };
    for (let row = 0; row < batch.rowCount; row++) {
      let problem: LakeError | undefined;
      try {
        const values = valuesAt(batch, row);
        const record = nestValues(batch.table, values);
        const passes = filter === undefined || filter(record);
        const made = (passes instanceof Promise ? await passes : passes)
          ? transform
            ? transform(record)
            : record
          : null;
        problem = this.add(made instanceof Promise ? ((await made) as object | null) : made, {
          batch,
          row,
          values,
          isInferred: this.isInferred,
        });
      } catch (cause) {
        problem = new LakeError(
          'bad-row',
          `The filter or the transform threw: ${messageOf(cause)}`,
          { cause },
        );
      }
      const error =
        problem &&
        this.quarantine.reject(problem.at(origin.locate(row)), () => origin.original(row));
      if (error) return err(error);
    }
    return ok();
  }

  private add(record: object | null | undefined, given: GivenRow): LakeError | undefined {
    const { filler } = this;
    if (record === null) return void this.filtered++;
    if (this.functions.transform === undefined)
      return void filler.batch.appendRow(given.batch, given.row, given.row);
    if (record === undefined)
      return new LakeError(
        'invalid-definition',
        'The transform returned nothing. Return a record, or null to drop it.',
      );
    const error = filler.append(record, given.row);
    if (filler.unknownKeys.size > 0) return wouldBeLost(quoteAll([...filler.unknownKeys]));
    return (
      error ??
      checkTransformed(
        filler.batch,
        record,
        filler.batch.table === given.batch.table ? given : undefined,
      )
    );
  }
}
