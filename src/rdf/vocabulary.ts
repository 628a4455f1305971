import type { ValueType } from '../model/values/value-type.js';

export const RDF = 'http://www.w3.org/1999/02/22-rdf-syntax-ns#';
export const RDFS = 'http://www.w3.org/2000/01/rdf-schema#';
export const XSD = 'http://www.w3.org/2001/XMLSchema#';
export const OWL = 'http://www.w3.org/2002/07/owl#';
export const SCHEMA_ORG = 'https://schema.org/';

export const RDF_TYPE = `${RDF}type`;
export const XSD_STRING = `${XSD}string`;
export const XSD_INTEGER = `${XSD}integer`;
export const POSITION = `${SCHEMA_ORG}position`;

export const STANDARD_PREFIXES: Readonly<Record<string, string>> = {
  rdf: RDF,
  rdfs: RDFS,
  xsd: XSD,
  owl: OWL,
};

const JSON_LITERAL = `${RDF}JSON`;

const DATATYPES: Readonly<Record<ValueType['kind'], string>> = {
  null: XSD_STRING,
  boolean: `${XSD}boolean`,
  integer: XSD_INTEGER,
  decimal: `${XSD}decimal`,
  float: `${XSD}float`,
  double: `${XSD}double`,
  string: XSD_STRING,
  enum: XSD_STRING,
  uuid: XSD_STRING,
  bytes: `${XSD}base64Binary`,
  fixed: `${XSD}hexBinary`,
  date: `${XSD}date`,
  time: `${XSD}time`,
  timestamp: `${XSD}dateTime`,
  'local-timestamp': `${XSD}dateTime`,
  array: JSON_LITERAL,
  map: JSON_LITERAL,
  record: JSON_LITERAL,
  // Each value has its own branch's datatype.
  union: `${RDFS}Literal`,
};

export function naturalDatatype(type: ValueType): string {
  return DATATYPES[type.kind];
}

/** These go with a language tag, and are invalid as the datatype of any other literal. */
export function isTaggedDatatype(iri: string): boolean {
  return iri === `${RDF}langString` || iri === `${RDF}dirLangString`;
}
