import { err, ok, okAsync, type Result, ResultAsync, safeTry } from 'neverthrow';
import { toBytes } from '../base/bytes.js';
import { CHUNK_BYTES, type Chunks } from '../base/chunks.js';
import { fail, type LakeError } from '../base/errors.js';
import type { Outcome } from '../base/results.js';
import { appendRecord } from '../formats/objects/append-record.js';
import { BATCH_BYTES } from '../formats/reader.js';
import { Batch } from '../model/batch.js';
import type { Table } from '../model/table.js';
import { spellingOf } from '../model/values/spelling.js';
import type { Conversion } from './conversion.js';
import type { Interrupt } from './interrupt.js';
import { sourceFailed, type StreamInput } from './open-source.js';
import type { Sink } from './sink.js';
import type { TextInput } from './text-input.js';

/** Objects take longer than text, so their batches are kept small enough not to stall the host. */
const BATCH_VALUES = 16 * 1024;

type Item = IteratorResult<unknown>;

function nextItem(stream: StreamInput, interrupt: Interrupt): Outcome<Item> {
  return interrupt.race(ResultAsync.fromThrowable(async () => stream.next(), sourceFailed)());
}

function readText(
  first: Uint8Array | string,
  stream: StreamInput,
  input: TextInput,
  { encoding }: Conversion,
  interrupt: Interrupt,
): Outcome<void> {
  const isDecoded = typeof first === 'string';
  let rest = isDecoded ? toBytes(first) : first;
  let bytesRead = 0;
  const chunks: Chunks = () =>
    safeTry(async function* () {
      while (rest.length === 0) {
        const item = yield* nextItem(stream, interrupt);
        if (item.done) return ok(undefined);
        if (isDecoded ? typeof item.value !== 'string' : !(item.value instanceof Uint8Array)) {
          return fail(
            'invalid-source',
            `The stream began with ${isDecoded ? 'text' : 'bytes'}, and went on with something else.`,
          );
        }
        rest = isDecoded ? toBytes(item.value as string) : (item.value as Uint8Array);
      }
      const chunk = rest.subarray(0, CHUNK_BYTES);
      rest = rest.subarray(chunk.length);
      bytesRead += chunk.length;
      return ok(chunk);
    });
  return input.feed(chunks, isDecoded ? undefined : encoding, () => bytesRead);
}

function readObjects(
  first: unknown,
  stream: StreamInput,
  sink: Sink,
  table: Table,
  conversion: Conversion,
  interrupt: Interrupt,
): Outcome<void> {
  const batch = new Batch(table);
  const spelling = spellingOf(conversion);
  let item: Item = { value: first };
  let position = 0;

  async function fill(): Promise<Result<void, LakeError>> {
    batch.clear();
    while (
      !item.done &&
      batch.data.length < BATCH_BYTES &&
      batch.rowCount * batch.width < BATCH_VALUES
    ) {
      const error = appendRecord(batch, item.value, ++position, spelling);
      if (error) return err(error);
      try {
        const next = stream.next();
        item = 'then' in next ? await next : next;
      } catch (cause) {
        return err(sourceFailed(cause));
      }
    }
    return ok();
  }

  return safeTry(async function* () {
    while (!item.done && !sink.isFull) {
      yield* interrupt.race(fill());
      yield* sink.take(batch);
      yield* sink.advance(0);
    }
    return ok();
  });
}

/** Reads a stream on the calling thread. Its first item tells whether it holds a file or records. */
export function readStream(
  stream: StreamInput,
  input: TextInput,
  table: Table,
  conversion: Conversion,
  interrupt: Interrupt,
): Outcome<void> {
  return nextItem(stream, interrupt).andThen((item) => {
    if (item.done) return okAsync();
    const first = item.value;
    return typeof first === 'string' || first instanceof Uint8Array
      ? readText(first, stream, input, conversion, interrupt)
      : readObjects(first, stream, input.sink, table, conversion, interrupt);
  });
}
