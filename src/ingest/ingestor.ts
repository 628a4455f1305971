import { err, errAsync, ok, okAsync, type Result } from 'neverthrow';
import * as v from 'valibot';
import { fail, LakeError } from '../base/errors.js';
import {
  callback,
  checkOptions,
  flag,
  optionsOf,
  signalRule,
  wholeNumber,
} from '../base/options.js';
import { contained, type Outcome } from '../base/results.js';
import { FORMATS } from '../formats/format-of.js';
import { csvOptions, textRules } from '../formats/text-options.js';
import { parsePath } from '../jsonpath/parse-path.js';
import {
  type Conversion,
  type ConversionPlan,
  planConversion,
  type ReadOptions,
} from '../pipeline/conversion.js';
import { type Input, withSource } from '../pipeline/open-source.js';
import { readInput } from '../pipeline/read-input.js';
import { checkAnyKeyMet } from '../pipeline/read-source.js';
import { convert } from '../pipeline/run-task.js';
import type { DeliveredRows, Destination, Holding } from '../ports/destination.js';
import type { Source } from '../ports/source.js';
import { sqlNameRule } from '../sql/names.js';
import { MemoryFileStore } from '../store/memory-file-store.js';
import { portableClock, portableCodec } from '../store/portable.js';
import { checkDestination, checkOwner } from '../sync/destination-checks.js';
import type { AvroSchema } from '../table/parse-schema.js';
import type { Interrupt } from '../work/interrupt.js';
import { oneAtATime } from '../work/one-at-a-time.js';
import { LONGEST_TIMER } from '../work/timer.js';
import { gathered, type Gathering } from './gathered.js';

export interface IngestorDefinition
  extends Omit<ReadOptions, 'onBadRow' | 'maxBadRows'>, Partial<Gathering> {
  /** Says whose the table is, as a data set's id does. */
  readonly name: string;
  readonly schema: AvroSchema;
  /** Adds to a table whose rows someone else wrote. */
  readonly takeOver?: boolean;
}

export type CommitToken = string | number | bigint;

export interface BatchOptions {
  /** Stored with the rows, such as a queue's offset. By default the batch's number. */
  readonly commitToken?: CommitToken;
  readonly signal?: AbortSignal;
}

export interface IngestOptions<Item> extends Pick<BatchOptions, 'signal'> {
  /** A batch's commit token is that of its last record. */
  readonly tokenOf?: (record: Item) => CommitToken;
}

export interface IngestedBatch {
  readonly commitToken: string;
  readonly rows: number;
  /** False if the table already had this token as its last, so that nothing was added. */
  readonly committed: boolean;
}

/** Marks a batch whose token is the caller's, and so cannot be mistaken for a batch's number. */
const GIVEN = ' given';

const definitionRules = optionsOf<IngestorDefinition>({
  ...textRules,
  name: sqlNameRule,
  schema: v.custom<AvroSchema>((schema) => schema !== undefined, 'is missing.'),
  format: v.optional(v.picklist(FORMATS)),
  records: v.optional(v.string()),
  csv: v.optional(csvOptions),
  batchSize: v.optional(wholeNumber(1)),
  maxWaitMillis: v.optional(v.pipe(wholeNumber(0), v.maxValue(LONGEST_TIMER))),
  takeOver: flag,
});
const token = v.union([sqlNameRule, v.number(), v.bigint()], 'must be a text or a number.');
const batchOptions = optionsOf<BatchOptions>({
  commitToken: v.optional(token),
  signal: signalRule,
});
const ingestOptions = optionsOf<IngestOptions<never>>({
  tokenOf: v.optional(callback<(record: never) => CommitToken>()),
  signal: signalRule,
});

/** Appends batches straight to a table, with no store between, and says when each is durable. */
export class Ingestor {
  private readonly id: string;

  private constructor(
    private readonly destination: Destination,
    private readonly definition: IngestorDefinition & Conversion,
    private readonly plan: ConversionPlan,
  ) {
    this.id = `ingestor:${definition.name}`;
  }

  static create(destination: Destination, given: IngestorDefinition): Result<Ingestor, LakeError> {
    return checkDestination(destination)
      .andThen(() => checkOptions(definitionRules, given, 'invalid-definition'))
      .andThrough(({ records = '$' }) => parsePath(records))
      .andThen((checked) => {
        const definition = { ...checked, entity: checked.name };
        return planConversion(definition).map(
          (plan) => new Ingestor(destination, definition, plan),
        );
      });
  }

  /** The token of the last batch that is in the table. A consumer resumes after it. */
  lastToken(): Outcome<string | undefined> {
    return this.destination
      .inspect()
      .map(({ commit }) => (commit?.dataSetId === this.id ? commit.commitToken : undefined));
  }

  /** Commits any source as one batch, whole or not at all. */
  write(source: Source, options: BatchOptions = {}): Outcome<IngestedBatch> {
    const { destination, id } = this;
    const checked = checkOptions(batchOptions, options);
    return withSource(source, checked.unwrapOr<BatchOptions>({}).signal, (input, interrupt) =>
      oneAtATime(destination, () =>
        checked
          .asyncAndThen(({ signal }) => destination.inspect(signal))
          .andThrough((holding) =>
            checkOwner(destination, holding, id, this.definition.takeOver ?? false),
          )
          .andThen((holding) => this.commit(input, interrupt, holding, options)),
      ),
    );
  }

  /** Commits records in batches, and gives each once it is durable. An error is the last. */
  async *ingest<Item extends object>(
    records: Iterable<Item> | AsyncIterable<Item>,
    options: IngestOptions<Item> = {},
  ): AsyncIterable<Result<IngestedBatch, LakeError>> {
    const checked = checkOptions(ingestOptions, options);
    if (checked.isErr()) return void (yield err(checked.error));
    const { tokenOf, signal } = options;
    const { batchSize = 1000, maxWaitMillis = 1000 } = this.definition;
    let last: CommitToken | undefined;
    const write = (
      batch: object[],
      commitToken: CommitToken | undefined,
    ): Outcome<IngestedBatch> => {
      // Such a batch would be taken for a repeat, and left out.
      if (tokenOf && (commitToken ?? last) === last)
        return errAsync(
          new LakeError('invalid-options', '"tokenOf" has to give each record a token of its own.'),
        );
      last = commitToken;
      return this.write(batch, { commitToken, signal });
    };
    for await (const next of gathered(records, { batchSize, maxWaitMillis }, options)) {
      const written = await contained(async () =>
        next.asyncAndThen((batch) => batch.token.asyncAndThen((own) => write(batch.records, own))),
      );
      yield written;
      if (written.isErr()) return;
    }
  }

  private commit(
    input: Input,
    interrupt: Interrupt,
    { commit: after }: Holding,
    { commitToken: given, signal }: BatchOptions,
  ): Outcome<IngestedBatch> {
    const { destination, definition, plan, id } = this;
    const last = after?.dataSetId === id ? after : undefined;
    const number = parseInt(last?.run ?? '0', 10) + 1;
    const run = `${number}${given === undefined ? '' : GIVEN}`;
    const commitToken = String(given ?? number);
    if (given !== undefined && last?.run.endsWith(GIVEN) && commitToken === last.commitToken)
      return okAsync({ commitToken, rows: 0, committed: false });

    let rows = 0;
    const host = {
      files: new MemoryFileStore(),
      codec: portableCodec,
      clock: portableClock,
      interrupt,
    };
    const read: DeliveredRows['read'] = (taker) =>
      convert(
        { conversion: definition, expectedFields: [] },
        plan,
        host,
        (reading) => readInput(input, reading, interrupt),
        { keep: (batch) => taker.put(batch, undefined) },
      )
        .andTee((written) => (rows = written.rows))
        .andThen((written) => checkAnyKeyMet(written, plan.table));
    return destination
      .apply({
        kind: 'change',
        commit: { dataSet: definition.name, dataSetId: id, commitToken, run },
        after,
        takeOver: definition.takeOver ?? false,
        signal,
        graph: () =>
          errAsync(new LakeError('no-graph', 'An ingestor writes to a table, and not to a graph.')),
        rows: () =>
          okAsync({ table: plan.table, keys: [], hasSlices: false, standAlone: true, read }),
      })
      .andThen((answer) =>
        answer === 'applied'
          ? ok({ commitToken, rows, committed: true })
          : fail(
              'table-mismatch',
              `${destination.label} cannot take these rows without being written anew, and an ingestor only adds rows. It needs an SQL table whose keys and types are those of its schema.`,
            ),
      );
  }
}
