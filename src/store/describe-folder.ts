import { toBytes } from '../base/bytes.js';
import type { Outcome } from '../base/results.js';
import { sumOf } from '../base/sum-of.js';
import { partExtension } from '../partition/part-cutter.js';
import { dataSetIri } from '../rdf/catalog-graph.js';
import { describeLinkedDataSet } from '../rdf/flds.js';
import { type DataSetName, showName } from './layout.js';
import { countTriples, type GraphFolder } from './manifest.js';
import { createFile, type Storage } from './stored-file.js';

export function ontologyPath(directory: string, { model }: DataSetName): string {
  return `${directory}/onts/${model}.trig`;
}

/** Adds flds.trig, which marks a folder as a whole graph. It is the folder's last file. */
export function describeFolder(
  storage: Storage,
  dataSet: DataSetName & { dataSetId: string },
  folder: GraphFolder & Required<Pick<GraphFolder, 'ontology'>>,
): Outcome<GraphFolder> {
  const { directory, files, format, compress, ontology } = folder;
  const trig = describeLinkedDataSet({
    iri: dataSetIri(dataSet),
    edition: directory.split('/').at(-1)!,
    title: showName(dataSet),
    ontologyIri: ontology.iri,
    extension: partExtension(format, compress),
    bytes: sumOf(files, ({ bytes }) => bytes),
    triples: countTriples(files),
  });
  return createFile(storage, `${directory}/flds.trig`, toBytes(trig)).map((descriptor) => ({
    ...folder,
    descriptor,
  }));
}
