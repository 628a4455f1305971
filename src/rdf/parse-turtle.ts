import { Lexer, Parser, type Token } from 'n3';
import { Result } from 'neverthrow';
import { LakeError, messageOf } from '../base/errors.js';
import type { RdfQuad } from './group-quads.js';
import { XSD } from './vocabulary.js';

const XSD_PREFIX: readonly Token[] = [
  { type: 'PREFIX', line: 1 },
  { type: 'prefix', value: 'xsd', line: 1 },
  { type: 'IRI', value: XSD, line: 1 },
];

/** Mends AnzoGraph's Turtle in its tokens. In the text, the same edits could reach into a literal. */
function mended(tokens: readonly Token[]): Token[] {
  const kept = tokens.filter(
    (token, index) => token.type !== '.' || tokens[index - 3]?.type !== 'PREFIX',
  );
  for (const token of kept)
    if (token.type === 'type' && token.prefix === 'xsd')
      token.value = token.value!.replace(/^:/, '');
  return [...XSD_PREFIX, ...kept];
}

/** Turtle or TriG. It also takes a dot after PREFIX, and `xsd:` undeclared or with two colons. */
export const parseTurtle = Result.fromThrowable(
  (text: string, baseIRI?: string): RdfQuad[] => {
    const tokens = mended(new Lexer({ n3: false }).tokenize(text));
    const options = { format: 'application/trig', baseIRI, lexer: { tokenize: () => tokens } };
    return new Parser(options).parse(text);
  },
  (cause) => {
    const line = (cause as { context?: { line?: number } }).context?.line;
    const reason = `This is not Turtle or TriG: ${messageOf(cause).replace(/ on line \d+/, '')}`;
    return new LakeError('malformed-input', reason, { location: { line } });
  },
);
