import type { Outcome } from '../base/results.js';
import type { PartReader } from './destination.js';

/** The lexical form or the IRI of each variable that is bound. */
export type Solution = Readonly<Record<string, string>>;

/** A store of named graphs that speaks SPARQL 1.1. Each operation of an update has to be atomic. */
export interface GraphDatabase {
  /** Whether readers see all of a `load` or none of it, and no other process can write meanwhile. */
  readonly loadsAtomically: boolean;
  select(query: string, signal?: AbortSignal): Outcome<Solution[]>;
  /** Gives all of the answer as Turtle, or else an error. */
  construct(query: string, signal?: AbortSignal): Outcome<string>;
  /** If its reply is lost it may be sent again, unless `isRepeatable` is false. */
  update(update: string, signal?: AbortSignal, isRepeatable?: boolean): Outcome<void>;
  /** Adds the parts to a graph. Blank nodes of different parts are different, whatever their labels. */
  load(graph: string, parts: readonly PartReader[], signal?: AbortSignal): Outcome<void>;
}
