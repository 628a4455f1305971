import { err, ok, type Result } from 'neverthrow';
import { LakeError, messageOf, quote, quoteAll } from '../base/errors.js';
import { contained, type Outcome } from '../base/results.js';
import { RecordFiller } from '../formats/objects/record-filler.js';
import { Batch } from '../model/batch.js';
import { nestValues, valuesAt } from '../model/records.js';
import type { Table } from '../model/table.js';
import type { Spelling } from '../model/values/spelling.js';
import type { Quarantine } from './quarantine.js';
import type { Sink } from './reading.js';
import { spellingOfReturned } from './returned-text.js';
import { checkTransformed, type GivenRow, wouldBeLost } from './transformed-row.js';
import type { UserFunctions } from './user-code.js';

/** A promise of another realm or library is no instance of ours. */
function isThenable<T>(value: T | PromiseLike<T>): value is PromiseLike<T> {
  return typeof (value as Partial<PromiseLike<T>> | null | undefined)?.then === 'function';
}

/** Passes each record through the host's filter and transform, on its way to another sink. */
export class UserCodeSink implements Sink {
  filtered = 0;
  private readonly filler: RecordFiller;
  private readonly isInferred: boolean;
  private given: GivenRow | undefined = undefined;

  constructor(
    private readonly functions: UserFunctions,
    output: Table,
    { spelling, isInferred }: { readonly spelling: Spelling; readonly isInferred: boolean },
    private readonly quarantine: Quarantine,
    private readonly next: Sink,
  ) {
    const ofNumber: Spelling['ofNumber'] = (text) =>
      spellingOfReturned(text, spelling, this.given!);
    this.isInferred = isInferred;
    this.filler = new RecordFiller(
      new Batch(output),
      spelling.decimalSeparator === ',' ? { ...spelling, ofNumber } : spelling,
    );
  }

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
        const made = (isThenable(passes) ? await passes : passes)
          ? transform
            ? transform(record)
            : record
          : null;
        problem = this.add(isThenable(made) ? await made : made, {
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
    this.given = given;
    const error = filler.append(record, given.row);
    if (filler.unknownKeys.size > 0) return wouldBeLost(quoteAll([...filler.unknownKeys]));
    const { table } = filler.batch;
    const isOwnTable = table === given.batch.table;
    if (error === undefined)
      return checkTransformed(filler.batch, record, isOwnTable ? given : undefined);
    const empty = table.columns.find(
      ({ name, type }) => type.kind === 'null' && name === error.location.column,
    );
    return empty && isOwnTable && this.isInferred
      ? wouldBeLost(`a value for ${quote(empty.field)}`)
      : error;
  }
}
