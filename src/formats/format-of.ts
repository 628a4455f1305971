/** Text with one record to a line, which a reader can start in the middle of. */
const ROW_ORIENTED = /\.(?:csv|tsv|tab|psv|txt|jsonl|ndjson)$/i;

export function isSplittable(fileName: string): boolean {
  return ROW_ORIENTED.test(fileName);
}
