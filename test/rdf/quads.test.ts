import * as fc from 'fast-check';
import { DataFactory } from 'n3';
import { expect, test } from 'vitest';
import { Partitioner, TurtleWriter } from '../../src/index.js';
import { trickyText } from '../support/arbitraries.js';
import { byN3, byOxigraph, linesOfQuads } from '../support/graphs.js';
import { BASE, errorOf, runs, value } from '../support/helpers.js';

const { blankNode, literal, namedNode, quad, variable } = DataFactory;
const iri = (name) => namedNode(BASE + name);
const blank = (label) => ({ termType: 'BlankNode', value: label });
const withoutLabels = (lines) => lines.map((line) => line.replace(/(^|> )_:\d+/g, '$1_')).sort();

test.each(['turtle', 'ntriples'])('both parsers read back the quads as %s', async (format) => {
  const named = fc.oneof(
    trickyText.map((text) => iri(encodeURIComponent(text))),
    fc.constantFrom(
      iri('a'),
      namedNode('ex:a'),
      namedNode('http://www.w3.org/1999/02/22-rdf-syntax-ns#type'),
    ),
  );
  const node = fc.oneof(named, trickyText.map(blank));
  const text = fc
    .tuple(trickyText, fc.oneof(named, fc.constantFrom(undefined, 'en', 'de-CH-1996')))
    .map((parts) => literal(...parts));
  await fc.assert(
    fc.property(fc.array(fc.tuple(node, named, fc.oneof(node, text))), (terms) => {
      const quads = terms.map(([subject, predicate, object]) => ({ subject, predicate, object }));
      const written = value(TurtleWriter.writeQuads(quads, { format, prefixes: { ex: BASE } }));
      const parsed = byN3(written, format);
      expect(byOxigraph(written, format)).toEqual(parsed);
      expect(withoutLabels(parsed)).toEqual(withoutLabels(linesOfQuads(quads)));
      const countNodes = (lines) =>
        new Set(lines.flatMap((line) => line.match(/^_:\d+|_:\d+$/g) ?? [])).size;
      expect(countNodes(parsed)).toBe(countNodes(linesOfQuads(quads)));
    }),
    runs(500),
  );
});

test('labels that look alike stay different nodes', () => {
  const quads = ['a b', 'a_b', 'a_20_b'].map((label) => quad(blankNode(label), iri('p'), iri('o')));
  expect(
    byOxigraph(value(TurtleWriter.writeQuads(quads))).map((line) => line.split(' ')[0]),
  ).toEqual(['_:0', '_:1', '_:2']);
});

test('quads that blank nodes join stay in one part', () => {
  const ids = Array.from({ length: 20 }, (_, id) => id);
  const quads = [
    ...ids.map((id) => quad(iri(id), iri('p'), blankNode(`outer${id}`))),
    ...ids.map((id) => quad(blankNode(`inner${id}`), iri('p'), literal(String(id)))),
    ...ids.map((id) => quad(blankNode(`outer${id}`), iri('p'), blankNode(`inner${id}`))),
  ];
  const partitioner = value(Partitioner.create({ maxFileBytes: 200, compress: false }));
  const parts = value(partitioner.split(value(TurtleWriter.encodeQuads(quads))));
  expect(parts.map(({ bytes }) => byN3(Buffer.from(bytes).toString()))).toEqual(
    ids.map((id) => [`<${id}> <p> _:0`, `_:1 <p> "${id}"`, '_:0 <p> _:1']),
  );
});

test.each([
  [quad(iri('a> <b> <c> . <d'), iri('p'), iri('o')), /absolute IRI/],
  [quad(namedNode('relative'), iri('p'), iri('o')), /absolute IRI/],
  [quad(iri('s'), iri('%zz'), iri('o')), /absolute IRI/],
  [quad(iri('s'), iri('p'), literal('x', iri('a b'))), /absolute IRI/],
  [quad(iri('s'), iri('p'), literal('\ud800')), /surrogate/],
  [quad(iri('s'), iri('p'), literal('x', 'en . <a>')), /language tag/],
  [quad(literal('s'), iri('p'), iri('o')), /Literal cannot/],
  [quad(iri('s'), blankNode(), iri('o')), /cannot be a predicate/],
  [quad(iri('s'), iri('p'), variable('o')), /Variable cannot/],
  [quad(iri('s'), iri('p'), iri('o'), iri('g')), /mergeGraphs/],
  [{}, /RDF\/JS quad/],
])('bad quad %# is refused with its position', (bad, message) => {
  const error = errorOf(TurtleWriter.writeQuads([quad(iri('s'), iri('p'), iri('o')), bad]));
  expect(error).toMatchObject({
    code: 'invalid-term',
    location: { record: 2 },
    message: expect.stringMatching(message),
  });
});

test('named graphs are merged on request', () => {
  const written = TurtleWriter.writeQuads([quad(iri('s'), iri('p'), iri('o'), iri('g'))], {
    mergeGraphs: true,
  });
  expect(byN3(value(written))).toEqual(['<s> <p> <o>']);
});
