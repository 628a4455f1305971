import { Result } from 'neverthrow';
import { LakeError, messageOf } from '../base/errors.js';
import type { RdfQuad } from './group-quads.js';
import { Lexer, Parser, type Token } from './n3.js';
import { XSD } from './vocabulary.js';

const XSD_PREFIX: readonly Token[] = [
  { type: 'PREFIX', line: 1 },
  { type: 'prefix', value: 'xsd', line: 1 },
  { type: 'IRI', value: XSD, line: 1 },
];

/** N3 does not document this method, nor the parser's `lexer` option. The tests of the vendor's Turtle pin both. */
interface StreamingLexer {
  _tokenizeString(text: string, take: (error: Error | null, token: Token) => void): void;
}

/** Mends AnzoGraph's Turtle token by token. In the text, the same edits could reach into a literal. */
function eachMendedToken(text: string, take: (token: Token) => unknown): void {
  let sincePrefix = Infinity;
  let goesOn = XSD_PREFIX.every(take);
  (new Lexer({ n3: false }) as unknown as StreamingLexer)._tokenizeString(text, (error, token) => {
    if (error && goesOn) throw error;
    if (!goesOn) return;
    sincePrefix = token.type === 'PREFIX' ? 0 : sincePrefix + 1;
    if (token.type === 'type' && token.prefix === 'xsd')
      token.value = token.value!.replace(/^:/, '');
    if (token.type !== '.' || sincePrefix !== XSD_PREFIX.length) goesOn = Boolean(take(token));
  });
}

/** Turtle or TriG. It also takes a dot after PREFIX, and `xsd:` undeclared or with two colons. */
export const parseTurtle = Result.fromThrowable(
  (text: string, baseIRI?: string): RdfQuad[] => {
    const tokens = { every: (take: (token: Token) => unknown) => eachMendedToken(text, take) };
    const options = { format: 'application/trig', baseIRI, lexer: { tokenize: () => tokens } };
    return new Parser(options).parse(text);
  },
  (cause) => {
    const line = (cause as { context?: { line?: number } }).context?.line;
    const reason = `This is not Turtle or TriG: ${messageOf(cause).replace(/ on line \d+/, '')}`;
    return new LakeError('malformed-input', reason, { location: { line } });
  },
);
