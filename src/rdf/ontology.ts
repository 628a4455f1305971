import type { Column } from '../model/table.js';
import type { RdfQuad } from './group-quads.js';
import type { GraphPlan, ObjectPlan } from './plan.js';
import { about, literal, named, toTrig } from './statements.js';
import { naturalDatatype, OWL, RDF, RDF_TYPE, RDFS } from './vocabulary.js';

export interface Ontology {
  readonly iri: string;
  readonly trig: string;
}

/** A property's kind and range. */
function describeObject(object: ObjectPlan, column: Column): [string, string] {
  switch (object.kind) {
    case 'children':
      return ['ObjectProperty', object.node.classIri];
    case 'elements':
      return describeObject(object.term, object.table.columns[0]!);
    case 'iri':
      return ['ObjectProperty', `${OWL}Thing`];
    case 'literal':
      return [
        'DatatypeProperty',
        object.language ? `${RDF}langString` : (object.datatype ?? naturalDatatype(column.type)),
      ];
  }
}

/** An OWL ontology of the classes and properties that a plan writes, in a graph of its own IRI. */
export function deriveOntology({ root, nodes, prefixes }: GraphPlan, label: string): Ontology {
  const classes = nodes.flatMap(({ classIri, entity }) =>
    about(classIri, [
      [RDF_TYPE, named(`${OWL}Class`)],
      [`${RDFS}label`, literal(entity)],
    ]),
  );
  const properties = nodes.flatMap(({ classIri, table, properties: all }): RdfQuad[] =>
    all
      // The meaning of rdf:type or rdfs:label is not a data set's to narrow.
      .filter(
        ({ predicate }) => ![RDF, RDFS, OWL].some((namespace) => predicate.startsWith(namespace)),
      )
      .flatMap(({ predicate, column: index, object }) => {
        const column = table.columns[index]!;
        const { doc } = column.path.at(-1)!;
        const [kind, range] = describeObject(object, column);
        return about(predicate, [
          [RDF_TYPE, named(OWL + kind)],
          [`${RDFS}label`, literal(column.label)],
          [`${RDFS}comment`, doc === undefined ? undefined : literal(doc)],
          [`${RDFS}domain`, named(classIri)],
          [`${RDFS}range`, named(range)],
        ]);
      }),
  );
  return ontologyOf(root.namespace, label, [...classes, ...properties], prefixes);
}

export function ontologyOf(
  iri: string,
  label: string,
  terms: readonly RdfQuad[] = [],
  prefixes: GraphPlan['prefixes'] = {},
): Ontology {
  const header = about(iri, [
    [RDF_TYPE, named(`${OWL}Ontology`)],
    [`${RDFS}label`, literal(label)],
  ]);
  return { iri, trig: toTrig(iri, [...header, ...terms], { '': iri, ...prefixes }) };
}
