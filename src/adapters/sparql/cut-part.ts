import { err, ok, type Result } from 'neverthrow';
import { toBytes } from '../../base/bytes.js';
import { LakeError, shorten } from '../../base/errors.js';
import { STRING_OR_IRI } from '../../rdf/sparql-text.js';

const BLANK_NODE = new RegExp(String.raw`${STRING_OR_IRI}|(_:[\w-]+|\[\])`, 'g');
const ANONYMOUS = '[]';

export interface Cutting {
  /** For the statements of one request. */
  readonly mostBytes: number;
  readonly mostStatements: number;
  readonly rewrite: (statement: string) => string;
}

export interface Cut {
  readonly text: string;
  /** If so, sending it twice would double them. */
  readonly hasBlankNodes: boolean;
}

interface Group extends Cut {
  readonly count: number;
}

function blankNodesIn(statement: string): string[] {
  return statement.includes('_:') || statement.includes(ANONYMOUS)
    ? Array.from(statement.matchAll(BLANK_NODE)).flatMap(([, node]) => node ?? [])
    : [];
}

/** The shortest runs of statements that share no label with any other. */
function* groupsOf(statements: Iterable<string>, { rewrite }: Cutting): Iterable<Group> {
  const lastMentions = new Map<string, number>();
  let line = 0;
  for (const statement of statements) {
    for (const node of blankNodesIn(statement))
      if (node !== ANONYMOUS) lastMentions.set(node, line);
    line++;
  }
  let group = { text: '', hasBlankNodes: false, count: 0 };
  let end = (line = 0);
  for (const statement of statements) {
    for (const node of blankNodesIn(statement)) {
      group.hasBlankNodes = true;
      end = Math.max(end, lastMentions.get(node) ?? 0);
    }
    group.text += rewrite(statement);
    group.count++;
    if (line++ < end) continue;
    yield group;
    group = { text: '', hasBlankNodes: false, count: 0 };
  }
}

/** Cuts a part's statements into requests. A blank node stays in one, since its label means nothing in the next. */
export function* cutPart(
  statements: Iterable<string>,
  cutting: Cutting,
): Iterable<Result<Cut, LakeError>> {
  const empty = { text: '', hasBlankNodes: false, count: 0, bytes: 0 };
  let cut = { ...empty };
  for (const { text, hasBlankNodes, count } of groupsOf(statements, cutting)) {
    const bytes = toBytes(text).length;
    if (bytes > cutting.mostBytes) {
      const subject = shorten(text.slice(0, text.indexOf(' ')));
      const reason = `The record ${subject} takes ${bytes} bytes, and does not fit in one request. Raise maxRequestBytes.`;
      return void (yield err(new LakeError('record-too-large', reason)));
    }
    const isFull =
      cut.bytes + bytes > cutting.mostBytes || cut.count + count > cutting.mostStatements;
    if (isFull && cut.count > 0) {
      yield ok(cut);
      cut = { ...empty };
    }
    cut.text += text;
    cut.hasBlankNodes ||= hasBlankNodes;
    cut.count += count;
    cut.bytes += bytes;
  }
  if (cut.count > 0) yield ok(cut);
}
