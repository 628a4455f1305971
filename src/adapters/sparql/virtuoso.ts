import { ok, type Result } from 'neverthrow';
import { fail, type LakeError, shorten } from '../../base/errors.js';
import { STRING_OR_IRI } from '../../rdf/sparql-text.js';
import { XSD } from '../../rdf/vocabulary.js';
import type { Cut } from './cut-part.js';

// Valid literals that Virtuoso 7.2.5 gets wrong.

const typed = (lexical: string, types: string): RegExp =>
  new RegExp(
    String.raw`("${lexical}")(?=\^\^(?:\w*:|<${XSD})(?:${types})\b)|${STRING_OR_IRI}`,
    'g',
  );

const NOT_A_NUMBER = typed('NaN', 'double|float');
const TIME_OF_DAY = typed(String.raw`[\d:.]+`, 'time');

export function isVirtuoso(headers: Headers): boolean {
  return headers.get('server')?.startsWith('Virtuoso') ?? false;
}

/** It answers 200 to a query that it has cut short, and says so only in a header. */
export function checkWhole(headers: Headers): Result<void, LakeError> {
  return headers.has('x-sparql-maxrows') || headers.get('x-sql-state') === 'S1TAT'
    ? fail(
        'database-failed',
        "Virtuoso cut the answer short. Raise its ResultSetMaxRows, or its limit on a query's time.",
      )
    : ok();
}

/** The subject of the first statement that has such a literal. */
function subjectWith(literal: RegExp, text: string): string | undefined {
  for (const { 1: found, index } of text.matchAll(literal)) {
    if (found === undefined) continue;
    const start = text.lastIndexOf('\n', index) + 1;
    return shorten(text.slice(start, text.indexOf(' ', start)));
  }
  return undefined;
}

export function checkForVirtuoso(
  { text, hasBlankNodes }: Cut,
  isUpdate: boolean,
): Result<void, LakeError> {
  // One NaN breaks its indexes, and with them every later write to any graph.
  const subject = text.includes('"NaN"') ? subjectWith(NOT_A_NUMBER, text) : undefined;
  if (subject !== undefined)
    return fail(
      'bad-row',
      `The record ${subject} has a NaN, which would damage Virtuoso. Make it null with a transform.`,
    );
  return isUpdate && hasBlankNodes && subjectWith(TIME_OF_DAY, text) !== undefined
    ? fail(
        'invalid-options',
        'Virtuoso cannot take a time of day and a blank node in one update. Set graphStoreEndpoint, which ends in /sparql-graph-crud.',
      )
    : ok();
}
