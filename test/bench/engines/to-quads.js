import { DataFactory } from 'n3';
import { BASE, typeName } from '../shapes.js';
import { shape } from './job.js';

const { literal, namedNode, quad } = DataFactory;
const XSD = 'http://www.w3.org/2001/XMLSchema#';
const TYPE = namedNode('http://www.w3.org/1999/02/22-rdf-syntax-ns#type');
const CLASS = namedNode(`${BASE}readings`);
const DATATYPES = { int: 'integer', 'timestamp-millis': 'dateTime' };
const columns = shape.columns.map(([field, type]) => [
  field,
  namedNode(`${BASE}readings#${field}`),
  namedNode(XSD + (DATATYPES[typeName(type)] ?? typeName(type))),
]);

export const prefixes = { '': `${BASE}readings#`, s: `${BASE}reading/`, xsd: XSD };

const textOf = (field, value) =>
  typeof value === 'string'
    ? value
    : field === 'ts'
      ? new Date(value).toISOString()
      : String(value);

export function toQuads(row) {
  const subject = namedNode(`${BASE}reading/${row.idx}`);
  return [
    quad(subject, TYPE, CLASS),
    ...columns.map(([field, predicate, datatype]) =>
      quad(subject, predicate, literal(textOf(field, row[field]), datatype)),
    ),
  ];
}
