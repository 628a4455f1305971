import { err, ok, okAsync, type Result } from 'neverthrow';
import { type LakeError, sourceFailed } from '../base/errors.js';
import { type Outcome, repeat } from '../base/results.js';
import { nothingAtPath } from '../formats/json/document-parser.js';
import { JsonRecords } from '../formats/json/json-records.js';
import { BATCH_BYTES } from '../formats/reader.js';
import { hasStem, selectRecords } from '../jsonpath/select.js';
import { toJsonText } from '../model/values/json-text.js';
import type { Interrupt } from './interrupt.js';
import type { NextItem } from './open-source.js';
import type { Reading } from './reading.js';

/** Objects take longer than text, so their batches are kept small enough not to stall the host. */
const BATCH_VALUES = 8 * 1024;
/** An untyped record takes as long as this many typed values. */
const SURVEY_ROW_VALUES = 64;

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
  let hasFoundStem = !isPaged;
  let position = 0;
  let isEnd = false;

  function turnTo(document: unknown): void {
    hasFoundStem ||= hasStem(path.steps, document);
    page = selectRecords(path.steps, document);
    inPage = 0;
  }

  function take(record: unknown): LakeError | undefined {
    sources[batch.rowCount] = record;
    const error = taker.take(record, ++position);
    return (
      error && reading.reject(error.at({ record: position }), () => ({ text: toJsonText(record) }))
    );
  }

  async function fill(): Promise<Result<void, LakeError>> {
    batch.clear();
    batch.origin = {
      locate: (row) => ({ record: batch.positions[row] }),
      original: (row) => ({ text: toJsonText(sources[row]) }),
    };
    for (
      let left = BATCH_VALUES;
      left > 0 &&
      batch.data.length < BATCH_BYTES &&
      batch.rowCount < reading.batchRows &&
      !reading.isFull;
      left -= rowCost
    ) {
      let record: unknown;
      if (inPage < page.length) {
        record = page[inPage++];
      } else {
        try {
          const coming = next();
          const item = 'then' in coming ? await coming : coming;
          if (item.done) return ok(void (isEnd = true));
          record = item.value;
        } catch (cause) {
          return err(sourceFailed(cause));
        }
        if (isPaged) turnTo(record);
        if (isPaged) continue;
      }
      const error = take(record);
      if (error) return err(error);
    }
    return ok();
  }

  if (isPaged) turnTo(first);
  else page = [first];
  const step = (): Outcome<void> =>
    interrupt
      .race(fill())
      .andThen(() => (batch.rowCount > 0 ? reading.deliver(batch) : okAsync()))
      .andThen(() => reading.pacer.advance());
  return repeat(step, () => isEnd || reading.isFull).andThen(() =>
    hasFoundStem ? ok() : err(nothingAtPath(path)),
  );
}
