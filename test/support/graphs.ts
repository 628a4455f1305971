import { Parser } from 'n3';
import oxigraph from 'oxigraph';
import { BASE, value } from './helpers.js';

const SHORT_FORMS = [
  [`${BASE}`, ''],
  ['http://www.w3.org/2001/XMLSchema#', 'xsd:'],
  ['http://www.w3.org/1999/02/22-rdf-syntax-ns#', 'rdf:'],
];

const shorten = (iri) =>
  SHORT_FORMS.reduce(
    (text, [from, to]) => (text.startsWith(from) ? to + text.slice(from.length) : text),
    iri,
  );

/** Each triple as a line, with blank nodes numbered in the order that they appear. */
function toLines(quads) {
  const labels = new Map();
  const show = ({ termType, value: text, language, datatype }) => {
    if (termType === 'NamedNode') return `<${shorten(text)}>`;
    if (termType === 'BlankNode')
      return `_:${labels.get(text) ?? labels.set(text, labels.size).size - 1}`;
    const type = shorten(datatype.value);
    return (
      JSON.stringify(text) +
      (language ? `@${language.toLowerCase()}` : type === 'xsd:string' ? '' : `^^${type}`)
    );
  };
  return quads.map(({ subject, predicate, object }) =>
    [subject, predicate, object].map(show).join(' '),
  );
}

const MEDIA_TYPES = {
  turtle: 'text/turtle',
  ntriples: 'application/n-triples',
  trig: 'application/trig',
};

export const linesOfQuads = toLines;
export const byN3 = (text, format = 'turtle') =>
  toLines(new Parser({ format: MEDIA_TYPES[format] }).parse(text));
export const byOxigraph = (text, format = 'turtle') =>
  toLines(oxigraph.parse(text, { format: MEDIA_TYPES[format] }));

/** The sorted triples of a report's or snapshot's files, each parsed alone. */
export async function graphOf(store, { files }) {
  const texts = await Promise.all(files.map(async (file) => value(await store.readText(file))));
  return texts.flatMap((text) => byN3(text)).sort();
}
