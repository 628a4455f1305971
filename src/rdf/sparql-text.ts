/** Matches a string or an IRI in Turtle as the writers give it, so that a pattern can pass over both. */
export const STRING_OR_IRI = String.raw`"[^"\\]*(?:\\.[^"\\]*)*"|<[^>]*>`;

const LEAST_LONG = ' -9223372036854775808';
const BARE_LEAST_LONG = new RegExp(`${STRING_OR_IRI}|${LEAST_LONG}(?=[ ;,])`, 'g');

/** Turtle statements as they have to stand in a SPARQL update. */
export function toSparqlTriples(turtle: string): string {
  // SPARQL lets a server expand \u before it reads strings, even after a backslash that is escaped.
  const escaped = turtle.replace(/\\(?:\\([uU])|.)/g, (escape, letter?: string) =>
    letter ? `\\\\\\u00${letter.charCodeAt(0).toString(16)}` : escape,
  );
  // Virtuoso reads the sign and the digits apart, and so overflows on this one number.
  return escaped.includes(LEAST_LONG)
    ? escaped.replace(BARE_LEAST_LONG, (found) =>
        found === LEAST_LONG
          ? ` "${LEAST_LONG.trim()}"^^<http://www.w3.org/2001/XMLSchema#integer>`
          : found,
      )
    : escaped;
}

export function sparqlString(text: string): string {
  return toSparqlTriples(JSON.stringify(text));
}
