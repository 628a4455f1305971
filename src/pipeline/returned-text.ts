import { isGroupedByPoints } from '../model/values/number-text.js';
import { type Spelling, STANDARD_SPELLING } from '../model/values/spelling.js';
import { Refusal } from '../model/values/value-type.js';
import type { GivenRow } from './transformed-row.js';

// Under decimal commas, a transform may return a number as text in two spellings: the source's, and
// the standard one in which it was given its decimals.

const JSON_STRINGS = /"(?:[^"\\]+|\\.)*"/g;

/** Whether each place in the row that has this text holds it as a number, and not as text. */
function placesOf(text: string, { batch, row }: GivenRow): boolean[] {
  return batch.table.columns.flatMap(({ type }, column) => {
    const cell = batch.text(row, column);
    if (!cell?.includes(text)) return [];
    return type.toJson(cell).replace(JSON_STRINGS, '').includes(text);
  });
}

export function spellingOfReturned(
  text: string,
  source: Spelling,
  given: GivenRow,
): Spelling | Refusal {
  if (text.includes(',')) return source;
  if (!isGroupedByPoints(text.trim())) return STANDARD_SPELLING;
  const places = new Set(placesOf(text.trim(), given));
  if (places.size === 1) return places.has(true) ? STANDARD_SPELLING : source;
  return new Refusal(
    'The point that the transform returned could start a fraction or group thousands. Return a number, or text with a decimal comma.',
  );
}
