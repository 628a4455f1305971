import { err, errAsync, ok, okAsync, type Result } from 'neverthrow';
import { isResult } from '../base/arguments.js';
import { LakeError, sourceFailed } from '../base/errors.js';
import { type Outcome, repeat } from '../base/results.js';
import { JsonRecords } from '../formats/json/json-records.js';
import { BATCH_BYTES } from '../formats/reader.js';
import { hasStem, nothingAtPath, selectRecords } from '../jsonpath/select.js';
import type { Original } from '../model/batch.js';
import { toJsonText } from '../model/values/json-text.js';
import type { Interrupt } from '../work/interrupt.js';
import type { Item, NextItem } from './open-source.js';
import type { Reading } from './reading.js';

/** Objects take longer than text, so their batches are kept small enough not to stall the host. */
const BATCH_VALUES = 8 * 1024;
/** An untyped record takes as long as this many typed values. */
const SURVEY_ROW_VALUES = 64;

/** Either would pass for a record that has none of its fields. */
function refuseWrapped(item: unknown): LakeError | undefined {
  if (item instanceof Promise)
    return new LakeError('invalid-source', 'The source gives promises. Await each first.');
  return isResult(item)
    ? new LakeError(
        'invalid-source',
        'The source gives Results. Yield the records in each, and throw its error.',
      )
    : undefined;
}

/** Reads objects as records or, under a `records` path, as pages of them. */
export function readObjects(
  first: unknown,
  next: NextItem,
  reading: Reading,
  interrupt: Interrupt,
): Outcome<void> {
  const { path } = reading;
  const { batch } = reading.filler;
  const isPaged = reading.options.records !== undefined;
  const taker = new JsonRecords(reading);
  const rowCost = reading.survey ? SURVEY_ROW_VALUES : batch.width;
  const sources: unknown[] = [];
  let page: readonly unknown[] = [];
  let inPage = 0;
  let position = 0;
  let isEnd = false;

  const originalOf = (record: unknown): Original => ({
    text: toJsonText(record, { type: batch.table.record }),
  });

  function turnTo(document: unknown): LakeError | undefined {
    page = selectRecords(path.steps, document);
    inPage = 0;
    return hasStem(path.steps, document) ? undefined : nothingAtPath(path);
  }

  function take(given: unknown): LakeError | undefined {
    const record = taker.asRecord(given);
    if (record === undefined) return undefined;
    sources[batch.rowCount] = record;
    const error = taker.take(record, ++position);
    return error && reading.reject(error.at({ record: position }), () => originalOf(record));
  }

  async function fill(): Promise<Result<void, LakeError>> {
    batch.clear();
    batch.origin = {
      locate: (row) => ({ record: batch.positions[row] }),
      original: (row) => originalOf(sources[row]),
    };
    for (
      let left = BATCH_VALUES;
      left > 0 &&
      batch.data.length < BATCH_BYTES &&
      batch.rowCount < reading.batchRows &&
      !reading.isFull;
      left -= rowCost
    ) {
      let error: LakeError | undefined;
      if (inPage < page.length) {
        error = take(page[inPage++]);
      } else {
        let item: Item;
        try {
          const coming = next();
          item = 'then' in coming ? await coming : coming;
        } catch (cause) {
          return err(sourceFailed(cause));
        }
        if (item.done) return ok(void (isEnd = true));
        error = refuseWrapped(item.value) ?? (isPaged ? turnTo(item.value) : take(item.value));
      }
      if (error) return err(error);
    }
    return ok();
  }

  if (!isPaged) page = [first];
  const error = refuseWrapped(first) ?? (isPaged ? turnTo(first) : undefined);
  if (error) return errAsync(error);
  const step = (): Outcome<void> =>
    interrupt
      .race(fill())
      .andThen(() => (batch.rowCount > 0 ? reading.deliver(batch) : okAsync()))
      .andThen(() => reading.pacer.advance());
  return repeat(step, () => isEnd || reading.isFull);
}
