import { err, ok, Result, ResultAsync } from 'neverthrow';
import { fail, type LakeError, sourceFailed } from '../base/errors.js';
import { contained, type Outcome, unexpected } from '../base/results.js';
import { copyValue } from '../model/values/copy-value.js';
import { type Item, openSource } from '../pipeline/open-source.js';
import type { Source } from '../ports/source.js';
import { cancelled, checkSignal, Interrupt } from '../work/interrupt.js';

export interface Gathering {
  /** The most records in a batch. Default 1,000. */
  readonly batchSize: number;
  /** How long a batch's first record waits for more. Default 1,000. */
  readonly maxWaitMillis: number;
}

interface Gathered<Token> {
  /** Copies, since a source may reuse its objects. */
  readonly records: object[];
  /** Of the last record. The others need not have one. */
  token: Result<Token | undefined, LakeError>;
}

/** Records in batches. It reads no further until a batch has been taken. */
export async function* gathered<Token>(
  records: Source,
  { batchSize, maxWaitMillis }: Gathering,
  {
    signal,
    tokenOf,
  }: { readonly signal?: AbortSignal; readonly tokenOf?: (record: never) => Token },
): AsyncIterable<Result<Gathered<Token>, LakeError>> {
  const opened = openSource(records).andThen((input) =>
    input.kind === 'stream'
      ? ok(input)
      : fail('invalid-source', 'Pass records. For files, call write.'),
  );
  if (opened.isErr()) return void (yield err(opened.error));
  const next = opened.value.begin(false);
  const ask = ResultAsync.fromThrowable(async () => next(), sourceFailed);
  const readToken = Result.fromThrowable(
    (record: never) => tokenOf?.(record),
    (cause) => unexpected(cause, 'tokenOf'),
  );
  // A record that was asked for when the wait ended starts the next batch.
  let asked: Outcome<Item> | undefined;
  let isEnd = false;

  async function gather(): Promise<Result<Gathered<Token>, LakeError>> {
    const batch: Gathered<Token> = { records: [], token: ok(undefined) };
    const waiting = new Interrupt(signal);
    const due = cancelled();
    let timer: ReturnType<typeof setTimeout> | undefined;
    try {
      while (batch.records.length < batchSize) {
        const item = await waiting.race((asked ??= ask()));
        if (item.isErr())
          return item.error === due
            ? ok(batch)
            : checkSignal(signal).andThen(() => err(item.error));
        asked = undefined;
        if ((isEnd = item.value.done === true)) break;
        batch.records.push(copyValue(item.value.value) as object);
        batch.token = readToken(item.value.value as never);
        timer ??= setTimeout(() => waiting.trigger(due), maxWaitMillis);
      }
      return ok(batch);
    } finally {
      clearTimeout(timer);
      waiting.release();
    }
  }

  try {
    while (!isEnd) {
      const batch = await contained(gather);
      if (batch.isErr()) return void (yield batch);
      if (batch.value.records.length > 0) yield batch;
    }
  } finally {
    opened.value.close?.();
  }
}
