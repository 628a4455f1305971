import { err, type Result } from 'neverthrow';
import { checkKind } from '../base/arguments.js';
import { toText } from '../base/bytes.js';
import type { LakeError } from '../base/errors.js';
import type { Counts } from '../model/counts.js';
import { encodeQuads } from './encode-quads.js';
import type { RdfQuad, RdfTerm } from './group-quads.js';
import { iriSafe } from './iri.js';
import { about, literal, named } from './statements.js';
import { RDF, RDF_TYPE } from './vocabulary.js';

export interface CatalogRawFile {
  /** What the source called it. */
  readonly name: string;
  readonly path: string;
  readonly bytes: number;
  readonly crc32: string;
}

export interface CatalogRun {
  readonly run: string;
  readonly sequence: number;
  readonly kind: 'whole' | 'change';
  readonly startedAt: string;
  readonly committedAt: string;
  readonly counts: Counts;
  readonly rawFiles: readonly CatalogRawFile[];
}

export interface CatalogDataSet {
  readonly model: string;
  readonly entity: string;
  readonly dataSetId: string;
  /** The Avro schema of its records, unless its newest run was written by hand. */
  readonly schema: object | undefined;
  /** The IRI of its ontology, if it has a graph. */
  readonly ontology: string | undefined;
  readonly rows: number;
  readonly triples: number;
  /** Of the files in Enriched and Curated that its kept runs list. */
  readonly bytes: number;
  /** Those that are kept, oldest first. */
  readonly runs: readonly CatalogRun[];
}

export interface StoreCatalog {
  readonly title: string;
  readonly description: string;
  readonly location: string;
  readonly dataSets: readonly CatalogDataSet[];
}

const TL = 'urn:turtlelake:';
const DCAT = 'http://www.w3.org/ns/dcat#';
const DCT = 'http://purl.org/dc/terms/';
const PROV = 'http://www.w3.org/ns/prov#';
const VOID = 'http://rdfs.org/ns/void#';

const integer = (number: number): RdfTerm => literal(number, 'integer');
const byteSize = (bytes: number): RdfTerm => literal(bytes, 'nonNegativeInteger');
const text = (given: string): RdfTerm | undefined => (given === '' ? undefined : literal(given));
export const dataSetIri = ({ dataSetId }: Pick<CatalogDataSet, 'dataSetId'>): string =>
  `${TL}dataset:${dataSetId}`;
const runIri = ({ run }: CatalogRun): string => `${TL}run:${run}`;
const fileIri = ({ path }: CatalogRawFile): string =>
  `${TL}file:${path.split('/').map(iriSafe).join('/')}`;

function fileQuads(file: CatalogRawFile): RdfQuad[] {
  return about(fileIri(file), [
    [RDF_TYPE, named(`${PROV}Entity`)],
    [`${DCT}title`, literal(file.name)],
    [`${TL}path`, literal(file.path)],
    [`${TL}bytes`, integer(file.bytes)],
    [`${TL}crc32`, literal(file.crc32)],
  ]);
}

/** Each run makes a version of the data set, since PROV lets an entity be generated only once. */
function runQuads(dataSet: CatalogDataSet, run: CatalogRun, index: number): RdfQuad[] {
  const versionOf = (one: CatalogRun): string => `${dataSetIri(dataSet)}/${one.run}`;
  const before = dataSet.runs[index - 1];
  const files = run.rawFiles.map((file) => named(fileIri(file)));
  return [
    about(runIri(run), [
      [RDF_TYPE, named(`${PROV}Activity`)],
      [`${PROV}startedAtTime`, literal(run.startedAt, 'dateTime')],
      [`${PROV}endedAtTime`, literal(run.committedAt, 'dateTime')],
      [`${TL}sequence`, integer(run.sequence)],
      [`${TL}kind`, literal(run.kind)],
      ...Object.entries(run.counts).map(
        ([name, count]) => [TL + name, integer(count as number)] as const,
      ),
      ...files.map((file) => [`${PROV}used`, file] as const),
    ]),
    about(versionOf(run), [
      [RDF_TYPE, named(`${PROV}Entity`)],
      [`${PROV}specializationOf`, named(dataSetIri(dataSet))],
      [`${PROV}wasGeneratedBy`, named(runIri(run))],
      [`${PROV}wasRevisionOf`, before && named(versionOf(before))],
      ...files.map((file) => [`${PROV}wasDerivedFrom`, file] as const),
    ]),
  ].flat();
}

function dataSetQuads(dataSet: CatalogDataSet): RdfQuad[] {
  const { model, entity, schema, ontology, runs } = dataSet;
  const iri = dataSetIri(dataSet);
  const json: RdfTerm = {
    termType: 'Literal',
    value: JSON.stringify(schema),
    datatype: named(`${RDF}JSON`),
  };
  return [
    about(iri, [
      [RDF_TYPE, named(`${DCAT}Dataset`)],
      [RDF_TYPE, named(`${PROV}Entity`)],
      [RDF_TYPE, ontology === undefined ? undefined : named(`${VOID}Dataset`)],
      [`${DCT}title`, literal(`${model}/${entity}`)],
      [`${DCT}identifier`, literal(dataSet.dataSetId)],
      [`${DCT}modified`, literal(runs.at(-1)!.committedAt, 'dateTime')],
      [`${DCT}conformsTo`, schema && named(`${iri}/schema`)],
      [`${DCAT}distribution`, named(`${iri}/files`)],
      [`${TL}rows`, integer(dataSet.rows)],
      ...(ontology === undefined
        ? []
        : ([
            [`${VOID}vocabulary`, named(ontology)],
            [`${VOID}entities`, integer(dataSet.rows)],
            [`${VOID}triples`, integer(dataSet.triples)],
          ] as const)),
    ]),
    about(
      `${iri}/schema`,
      schema
        ? [
            [RDF_TYPE, named(`${DCT}Standard`)],
            [`${RDF}value`, json],
          ]
        : [],
    ),
    about(`${iri}/files`, [
      [RDF_TYPE, named(`${DCAT}Distribution`)],
      [`${DCAT}byteSize`, byteSize(dataSet.bytes)],
    ]),
    runs.flatMap((run, index) => runQuads(dataSet, run, index)),
  ].flat();
}

/** A store's catalog as Turtle, in DCAT, VoID and PROV. */
export function catalogAsTurtle(catalog: StoreCatalog): Result<string, LakeError> {
  const given = checkKind(catalog, 'dataSets', 'what readCatalog gives');
  if (given.isErr()) return err(given.error);
  const { title, description, location, dataSets } = catalog;
  const rawFiles = dataSets.flatMap(({ runs }) => runs.flatMap((run) => run.rawFiles));
  const quads = [
    about(`${TL}catalog:${iriSafe(location)}`, [
      [RDF_TYPE, named(`${DCAT}Catalog`)],
      [`${DCT}title`, text(title)],
      [`${DCT}description`, text(description)],
      [`${TL}location`, literal(location)],
      ...dataSets.map((dataSet) => [`${DCAT}dataset`, named(dataSetIri(dataSet))] as const),
    ]),
    dataSets.flatMap(dataSetQuads),
    [...new Map(rawFiles.map((file) => [file.path, file])).values()].flatMap(fileQuads),
  ];
  const prefixes = { dcat: DCAT, dct: DCT, prov: PROV, void: VOID, tl: TL };
  return encodeQuads(quads.flat(), { prefixes }).map(
    ({ header, bytes }) => toText(header) + toText(bytes),
  );
}
