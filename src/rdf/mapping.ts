import type { RdfFormat } from '../model/encoded-records.js';

/** IRIs in a mapping may be absolute, prefixed (`xsd:date`), or relative to the base. */
export interface FieldMapping {
  readonly predicate?: string;
  readonly datatype?: string;
  readonly language?: string;
  /** A template such as `country/{code}`, or true if the values are absolute IRIs themselves. */
  readonly iri?: string | true;
  /** How an array is written. Records are `triples` by default, and scalars follow `arrays`. */
  readonly array?: 'json' | 'triples';
  /** The class of the nodes of an array of records. */
  readonly class?: string;
  /** Leaves the field out of the graph. Templates can still use it. */
  readonly omit?: boolean;
}

export interface SyntaxOptions {
  /** Default `turtle`. */
  readonly format?: RdfFormat;
  readonly prefixes?: Readonly<Record<string, string>>;
}

export interface RdfMapping extends SyntaxOptions {
  /** An absolute IRI that ends in `/`, `#` or `:`. */
  readonly base: string;
  /** A template such as `reading/{idx}`. By default the primary key, or else a blank node. */
  readonly subject?: string;
  readonly class?: string;
  /** Whether an array of scalars is one JSON literal (the default) or one triple per element. */
  readonly arrays?: 'json' | 'triples';
  /** By source field, with dots for nested ones, such as `coordinates.latitude` or `lines.sku`. */
  readonly fields?: Readonly<Record<string, FieldMapping>>;
}
