import { quote } from '../base/errors.js';
import { suggest } from '../base/suggest.js';
import { findColumn, type Table } from '../model/table.js';
import { isScalar, Refusal } from '../model/values/value-type.js';
import { isAbsoluteIri, type KeptCharacters, UNRESERVED } from './iri.js';

/** The IRI `texts[0] + value + texts[1] + …`, with the values taken from `columns`. */
export interface Template {
  readonly texts: readonly string[];
  readonly columns: readonly number[];
  readonly kept: KeptCharacters;
}

/** Stands in for any value while a template is checked. It is valid only where every value is. */
const PROBE = '%20(z)';

/**
 * Two keys must never give one IRI, so no value may hold a separator. A separator that has a
 * reserved character is safe already. For any other, its first character is encoded in values.
 */
function keptBetween(separators: readonly string[]): KeptCharacters | undefined {
  const ascii = UNRESERVED.slice();
  const except: number[] = [];
  for (const separator of separators) {
    const codes = Array.from(separator.replace(/%../g, ''), (char) => char.codePointAt(0)!);
    const first = codes[0];
    if (first === undefined) return undefined;
    if (codes.some((code) => UNRESERVED[code] === 0)) continue;
    if (first < ascii.length) ascii[first] = 0;
    else except.push(first);
  }
  return { ascii, except };
}

export function templateOf(
  table: Table,
  texts: readonly string[],
  fields: readonly string[],
): Template | Refusal {
  const columns = fields.map((field) => findColumn(table, field));
  for (const [index, field] of fields.entries()) {
    const column = table.columns[columns[index]!];
    if (column === undefined) {
      const renamed = table.columns.find(({ name }) => name === field);
      const advice = renamed
        ? `Templates name source fields, so write {${renamed.field}}.`
        : suggest(
            field,
            table.columns.map((known) => known.field),
          );
      return new Refusal(`There is no field ${quote(field)}. ${advice}`);
    }
    if (!isScalar(column.type))
      return new Refusal(
        `The field ${quote(field)} is a ${column.type.kind}, which cannot be part of an IRI.`,
      );
  }
  if (!isAbsoluteIri(texts.join(PROBE))) {
    return new Refusal(`${quote(texts.join('{…}'))} does not make valid IRIs.`);
  }
  const kept = keptBetween(texts.slice(1, -1));
  return kept
    ? { texts, columns, kept }
    : new Refusal('Put a separator such as "/" between any two values.');
}

/** `resolve` makes the text before the first value absolute. */
export function parseTemplate(
  table: Table,
  template: string,
  resolve: (head: string) => string,
): Template | Refusal {
  const pieces = template.split(/\{([^{}]*)\}/);
  const texts = pieces.filter((_, index) => index % 2 === 0);
  const fields = pieces.filter((_, index) => index % 2 === 1);
  if (fields.length === 0)
    return new Refusal('A template needs a field in braces, as in "reading/{id}".');
  return templateOf(table, [resolve(texts[0]!), ...texts.slice(1)], fields);
}
