import { Piece } from '../base/piece.js';
import type { RdfFormat } from '../model/encoded-records.js';
import { RDF_TYPE, STANDARD_PREFIXES, XSD_STRING } from './vocabulary.js';

/** A part of Turtle's local names that needs no escapes, and that every parser reads alike. */
const LOCAL_NAME = /^\w[\w-]*$/;

/** Ends a statement. Without the space, some parsers take the dot for part of a number or a name. */
export const END = new Piece(' .\n');

/** Writes valid IRIs in their shortest form, and keeps track of the prefixes that this takes. */
export class Syntax {
  readonly isTurtle: boolean;
  /** The prefix of each namespace. */
  private readonly prefixes = new Map<string, string>();
  private readonly names = new Set<string>();
  private readonly used = new Set<string>();

  constructor(
    readonly format: RdfFormat,
    prefixes: Readonly<Record<string, string>>,
  ) {
    this.isTurtle = format === 'turtle';
    if (!this.isTurtle) return;
    for (const [name, namespace] of Object.entries({ ...STANDARD_PREFIXES, ...prefixes })) {
      this.prefixes.set(namespace, `${name}:`);
      this.names.add(name);
    }
  }

  /** Gives a namespace the prefix `wanted`, or one like it, unless it has one. */
  offer(namespace: string, wanted: string): void {
    if (!this.isTurtle || this.prefixes.has(namespace)) return;
    let name = wanted;
    for (let number = 2; this.names.has(name); number++) name = `${wanted || 'p'}${number}`;
    this.names.add(name);
    this.prefixes.set(namespace, `${name}:`);
  }

  /** A prefix for the namespace, which the header will declare. */
  prefixOf(namespace: string, wanted: string): string | undefined {
    this.offer(namespace, wanted);
    if (this.isTurtle) this.used.add(namespace);
    return this.prefixes.get(namespace);
  }

  iri(iri: string): string {
    for (const [namespace, prefix] of this.prefixes) {
      if (iri.startsWith(namespace) && LOCAL_NAME.test(iri.slice(namespace.length))) {
        this.used.add(namespace);
        return prefix + iri.slice(namespace.length);
      }
    }
    return `<${iri}>`;
  }

  /** What goes between one statement's object, or its subject if `isFirst`, and the next object. */
  predicate(iri: string, isFirst: boolean): string {
    const term = this.isTurtle && iri === RDF_TYPE ? 'a' : this.iri(iri);
    return `${this.isTurtle && !isFirst ? ';' : ' '}${term} `;
  }

  /** What follows a literal's closing quote. */
  annotation(datatype: string, language?: string): string {
    if (language) return `@${language}`;
    return datatype === XSD_STRING ? '' : `^^${this.iri(datatype)}`;
  }

  /** The declarations of the prefixes used so far. */
  header(): string {
    return Array.from(
      this.used,
      (namespace) => `@prefix ${this.prefixes.get(namespace)} <${namespace}> .\n`,
    ).join('');
  }
}
