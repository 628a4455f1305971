import { distance } from 'fastest-levenshtein';
import { quote, quoteAll } from './errors.js';

/** A sentence that offers the known name nearest to a wrong one, or else lists them all. */
export function suggest(wrong: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none.';
  const gaps = known.map((name) => distance(wrong.toLowerCase(), name.toLowerCase()));
  const smallest = Math.min(...gaps);
  return smallest <= Math.max(1, wrong.length / 3)
    ? `Did you mean ${quote(known[gaps.indexOf(smallest)]!)}?`
    : `The choices are ${quoteAll(known)}.`;
}
