import { toText } from '../base/bytes.js';
import { encodeQuads } from './encode-quads.js';
import type { RdfQuad, RdfTerm } from './group-quads.js';
import { XSD } from './vocabulary.js';

// For the small documents that describe a data set.

export function named(iri: string): RdfTerm {
  return { termType: 'NamedNode', value: iri };
}

export function literal(value: string | number, xsdType = 'string'): RdfTerm {
  return { termType: 'Literal', value: String(value), datatype: named(XSD + xsdType) };
}

/** Statements about one subject. Those without an object are left out. */
export function about(
  subject: string,
  statements: readonly (readonly [predicate: string, object: RdfTerm | undefined])[],
): RdfQuad[] {
  return statements.flatMap(([predicate, object]) =>
    object ? [{ subject: named(subject), predicate: named(predicate), object }] : [],
  );
}

/** A TriG document of one graph. Its terms must be valid. */
export function toTrig(
  graph: string,
  quads: readonly RdfQuad[],
  prefixes: Readonly<Record<string, string>>,
): string {
  const { header, bytes } = encodeQuads(quads, { prefixes })._unsafeUnwrap();
  return `${toText(header)}\n<${graph}> {\n${toText(bytes)}}\n`;
}
