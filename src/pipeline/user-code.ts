import { err, ok, type Result, ResultAsync } from 'neverthrow';
import { LakeError, messageOf, quote, quoteAll } from '../base/errors.js';
import { contained, type Outcome } from '../base/results.js';
import { RecordFiller } from '../formats/objects/record-filler.js';
import { Batch } from '../model/batch.js';
import { type PlainRecord, recordAt } from '../model/records.js';
import type { Table } from '../model/table.js';
import type { Spelling } from '../model/values/spelling.js';
import type { Conversion } from './conversion.js';
import type { Quarantine } from './quarantine.js';
import type { Sink } from './reading.js';

/* eslint-disable @typescript-eslint/no-explicit-any -- The host knows its records' type, and may say so. */
export type Filter = (record: any) => boolean | Promise<boolean>;
/** Null drops the record. */
export type Transform = (record: any) => object | null | Promise<object | null>;
/* eslint-enable @typescript-eslint/no-explicit-any */

export interface UserFunctions {
  readonly filter?: Filter;
  readonly transform?: Transform;
}

async function load(url: string | undefined, name: keyof UserFunctions): Promise<unknown> {
  if (url === undefined) return undefined;
  try {
    const module = (await import(/* @vite-ignore */ /* webpackIgnore: true */ url)) as Record<
      string,
      Record<string, unknown> | undefined
    >;
    const found = module[name] ?? module.default?.[name] ?? module.default;
    if (typeof found !== 'function')
      throw new Error(`It exports no function as ${quote(name)} or as its default.`);
    return found;
  } catch (cause) {
    return new LakeError(
      'invalid-definition',
      `The ${name} module ${url} cannot be used. ${messageOf(cause)}`,
      { cause },
    );
  }
}

/** The host's own functions, and those of the modules that a conversion names. */
export function loadUserCode(
  { filter, transform }: Conversion,
  given: UserFunctions = {},
): Outcome<UserFunctions> {
  return ResultAsync.fromSafePromise(
    Promise.all([load(filter, 'filter'), load(transform, 'transform')]),
  ).andThen((loaded) => {
    const error = loaded.find((one) => one instanceof LakeError);
    return error
      ? err(error)
      : ok({
          filter: (loaded[0] as Filter) ?? given.filter,
          transform: (loaded[1] as Transform) ?? given.transform,
        });
  });
}

/** Passes each record through the host's filter and transform, on its way to another sink. */
export class UserCodeSink implements Sink {
  filtered = 0;
  private readonly filler: RecordFiller;

  constructor(
    private readonly functions: UserFunctions,
    output: Table,
    spelling: Spelling,
    private readonly quarantine: Quarantine,
    private readonly next: Sink,
  ) {
    this.filler = new RecordFiller(new Batch(output), spelling);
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
        const record: PlainRecord = recordAt(batch, row);
        const passes = filter === undefined || filter(record);
        const made = (passes instanceof Promise ? await passes : passes)
          ? transform
            ? transform(record)
            : record
          : null;
        problem = this.add(made instanceof Promise ? ((await made) as object | null) : made, row);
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

  private add(record: object | null | undefined, row: number): LakeError | undefined {
    const { filler } = this;
    if (record === null) return void this.filtered++;
    if (record === undefined)
      return new LakeError(
        'invalid-definition',
        'The transform returned nothing. Return a record, or null to drop it.',
      );
    const error = filler.append(record, row);
    if (filler.unknownKeys.size === 0) return error;
    const added = [...filler.unknownKeys];
    return new LakeError(
      'invalid-definition',
      `The transform returned ${quoteAll(added)}, which would be lost. Give an outputSchema with every field that it returns.`,
    );
  }
}
