import type { RdfFormat } from '../model/encoded-records.js';
import type { Table } from '../model/table.js';
import type { Template } from './template.js';

export type TermPlan =
  | { readonly kind: 'literal'; readonly datatype?: string; readonly language?: string }
  | { readonly kind: 'iri'; readonly template?: Template };

export type ObjectPlan =
  | TermPlan
  /** One term for each element of an array. `table` has the element as its only column. */
  | { readonly kind: 'elements'; readonly table: Table; readonly term: TermPlan }
  | { readonly kind: 'children'; readonly node: NodePlan };

export interface PropertyPlan {
  readonly column: number;
  readonly predicate: string;
  readonly object: ObjectPlan;
}

/** How the rows of one table become nodes. With a recursive record, plans form a cycle. */
export interface NodePlan {
  readonly entity: string;
  readonly table: Table;
  /** Where its default predicates are. */
  readonly namespace: string;
  readonly classIri: string;
  readonly properties: readonly PropertyPlan[];
}

/** A mapping with every default filled in and every name resolved. */
export interface GraphPlan {
  readonly format: RdfFormat;
  readonly base: string;
  readonly prefixes: Readonly<Record<string, string>>;
  readonly root: NodePlan;
  readonly nodes: readonly NodePlan[];
  /** Undefined if rows are blank nodes. */
  readonly subject: Template | undefined;
}

/** Whether a row of the right types can still be refused for a value that has to be an IRI. */
export function takesIris({ nodes }: GraphPlan): boolean {
  return nodes.some(({ properties }) =>
    properties.some(({ object }) => {
      const term = object.kind === 'elements' ? object.term : object;
      return term.kind === 'iri' && term.template === undefined;
    }),
  );
}
