/** The part of an RDF/JS term that a writer reads. */
export interface RdfTerm {
  readonly termType: string;
  readonly value: string;
  readonly language?: string;
  readonly direction?: string | null;
  readonly datatype?: { readonly value: string };
}

/** Any RDF/JS quad fits this. */
export interface RdfQuad {
  readonly subject: RdfTerm;
  readonly predicate: RdfTerm;
  readonly object: RdfTerm;
  readonly graph?: RdfTerm;
}

/** A set of blank nodes that are joined by quads. */
interface Cluster {
  mergedInto?: Cluster;
  positions?: number[];
}

function rootOf(start: Cluster): Cluster {
  let cluster = start;
  while (cluster.mergedInto !== undefined) {
    cluster = cluster.mergedInto = cluster.mergedInto.mergedInto ?? cluster.mergedInto;
  }
  return cluster;
}

/**
 * A blank node's label means nothing outside its file, so quads joined by blank nodes have to stay
 * together. Gives the positions of each such group's quads.
 */
export function groupByBlankNodes(
  quads: readonly RdfQuad[],
  positions: readonly number[],
): number[][] {
  const clusters = new Map<string, Cluster>();
  function clusterOf({ termType, value }: RdfTerm): Cluster | undefined {
    if (termType !== 'BlankNode') return undefined;
    return rootOf(clusters.getOrInsert(value, {}));
  }

  for (const position of positions) {
    const [from, to] = [clusterOf(quads[position]!.subject), clusterOf(quads[position]!.object)];
    if (from && to && from !== to) to.mergedInto = from;
  }
  const groups: number[][] = [];
  for (const position of positions) {
    const cluster = (clusterOf(quads[position]!.subject) ?? clusterOf(quads[position]!.object))!;
    if (cluster.positions === undefined) groups.push((cluster.positions = []));
    cluster.positions.push(position);
  }
  return groups;
}
