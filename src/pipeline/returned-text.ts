import { parseNumber } from '../model/values/number-text.js';
import { parseJson } from '../model/values/parse-json.js';
import { type Spelling, STANDARD_SPELLING } from '../model/values/spelling.js';
import { isNumeric, Refusal } from '../model/values/value-type.js';
import type { GivenRow } from './transformed-row.js';

// Under decimal commas, a transform may return a number as text in two spellings: the source's, and
// the standard one in which it was given its decimals.

interface Leaves {
  readonly numbers: Set<string>;
  readonly texts: Set<string>;
}

const leavesByRow = new WeakMap<GivenRow, Leaves>();

function leavesOf({ batch, row }: GivenRow): Leaves {
  const leaves: Leaves = { numbers: new Set(), texts: new Set() };
  function add(json: unknown): void {
    if (isNumeric(json)) leaves.numbers.add(String(json));
    else if (typeof json === 'string') leaves.texts.add(json.trim());
    else if (typeof json === 'object') Object.values(json ?? {}).forEach(add);
  }
  batch.table.columns.forEach(({ type }, column) => {
    const cell = batch.text(row, column);
    if (cell !== null) add(parseJson(type.toJson(cell)));
  });
  return leaves;
}

export function spellingOfReturned(
  text: string,
  source: Spelling,
  given: GivenRow,
): Spelling | Refusal {
  if (text.includes(',') || !text.includes('.')) return source;
  if (parseNumber(text, source, '') instanceof Refusal) return STANDARD_SPELLING;
  if (parseNumber(text, STANDARD_SPELLING, '') instanceof Refusal) return source;
  if (!leavesByRow.has(given)) leavesByRow.set(given, leavesOf(given));
  const { numbers, texts } = leavesByRow.get(given)!;
  const wasNumber = numbers.has(text.trim());
  if (wasNumber !== texts.has(text.trim())) return wasNumber ? STANDARD_SPELLING : source;
  return new Refusal(
    'The point that the transform returned could start a fraction or group thousands. Return a number, or text with a decimal comma.',
  );
}
