import { about, literal, named, toTrig } from './statements.js';
import { RDF_TYPE } from './vocabulary.js';

const LD = 'http://cambridgesemantics.com/ontologies/2009/05/LinkedData#';
const DC = 'http://purl.org/dc/elements/1.1/';

export interface LinkedDataSet {
  /** A valid IRI with no fragment. */
  readonly iri: string;
  /** Names the edition. It must be safe in an IRI. */
  readonly edition: string;
  readonly title: string;
  readonly ontologyIri: string;
  /** Such as `ttl.gz`. */
  readonly extension: string;
  readonly bytes: number;
  readonly triples: number;
}

/** The flds.trig that makes a folder a file-based linked data set. */
export function describeLinkedDataSet(dataSet: LinkedDataSet): string {
  const { iri, title, ontologyIri, extension, bytes, triples } = dataSet;
  const edition = `${iri}/${dataSet.edition}`;
  const [rdf, onts, metrics] = [`${edition}/rdf`, `${edition}/onts`, `${edition}/metrics`];
  const quads = [
    about(iri, [
      [RDF_TYPE, named(`${LD}FileBasedLinkedDataSet`)],
      [`${DC}title`, literal(title)],
      [`${LD}dataFormat`, literal(extension)],
      [`${LD}ontology`, named(ontologyIri)],
      [`${LD}datasetComponent`, named(rdf)],
      [`${LD}datasetComponent`, named(onts)],
      [`${LD}edition`, named(edition)],
      [`${LD}workingEdition`, named(edition)],
      [`${LD}metrics`, named(metrics)],
    ]),
    about(edition, [
      [RDF_TYPE, named(`${LD}DatasetEdition`)],
      [`${LD}editionComponent`, named(rdf)],
      [`${LD}editionComponent`, named(onts)],
    ]),
    about(rdf, [
      [RDF_TYPE, named(`${LD}RdfDatasetComponent`)],
      [`${LD}pathFromDatasetRoot`, literal(`rdf.${extension}`)],
    ]),
    about(onts, [
      [RDF_TYPE, named(`${LD}OntDatasetComponent`)],
      [`${LD}pathFromDatasetRoot`, literal('onts')],
    ]),
    about(metrics, [
      [RDF_TYPE, named(`${LD}DatasetMetrics`)],
      [`${LD}sizeInBytes`, literal(bytes, 'long')],
      [`${LD}statementCount`, literal(triples, 'long')],
    ]),
  ];
  return toTrig(iri, quads.flat(), { ld: LD, dc: DC });
}
