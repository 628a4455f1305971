import { ByteBuffer } from '../base/byte-buffer.js';
import { Byte, toText } from '../base/bytes.js';

// Every part has its prefixes first, and then one statement on each line, which starts with its subject
// and a space. That is enough to take one apart without a parser.

const AT_SIGN = 0x40;

export interface PartLines {
  readonly header: string;
  /** Each has its line break. They can be iterated more than once. */
  readonly statements: Iterable<string>;
}

function endOfLine(part: Uint8Array, start: number): number {
  return part.indexOf(Byte.LineFeed, start) + 1 || part.length;
}

function endOfHeader(part: Uint8Array): number {
  let at = 0;
  while (part[at] === AT_SIGN) at = endOfLine(part, at);
  return at;
}

export function holdsStatements(part: Uint8Array): boolean {
  return endOfHeader(part) < part.length;
}

export function linesOf(part: Uint8Array): PartLines {
  const first = endOfHeader(part);
  return {
    header: toText(part.subarray(0, first)),
    statements: {
      *[Symbol.iterator]() {
        for (let at = first; at < part.length;)
          yield toText(part.subarray(at, (at = endOfLine(part, at))));
      },
    },
  };
}

export function prefixesIn(header: string): [prefix: string, namespace: string][] {
  return Array.from(header.matchAll(/^@prefix (\S*) <([^>]*)> \.$/gm), ([, name, iri]) => [
    name!,
    iri!,
  ]);
}

/** Gives the IRI of a statement's subject. */
function subjectReader(header: string): (statement: string) => string {
  const namespaces = new Map(prefixesIn(header));
  return (statement) => {
    const term = statement.slice(0, statement.indexOf(' '));
    if (term.startsWith('<')) return term.slice(1, -1);
    const local = term.indexOf(':') + 1;
    return namespaces.get(term.slice(0, local)) + term.slice(local);
  };
}

/** The IRIs of a part's subjects. One whose statements lie apart comes more than once. */
export function* subjectsIn(part: Uint8Array): Iterable<string> {
  const { header, statements } = linesOf(part);
  const subjectOf = subjectReader(header);
  let last: string | undefined;
  for (const statement of statements) {
    const subject = subjectOf(statement);
    if (subject !== last) yield (last = subject);
  }
}

export function statementsAbout(part: Uint8Array, subjects: ReadonlySet<string>): Uint8Array {
  const { header, statements } = linesOf(part);
  const subjectOf = subjectReader(header);
  const kept = new ByteBuffer();
  kept.appendText(header);
  for (const statement of statements)
    if (subjects.has(subjectOf(statement))) kept.appendText(statement);
  return kept.filled();
}
