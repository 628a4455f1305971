import type { Lexer, Parser, Token } from 'n3';
// @ts-expect-error These two have no types of their own. N3's index takes several times as long to load.
import lexerModule from 'n3/lib/N3Lexer.js';
// @ts-expect-error As above.
import parserModule from 'n3/lib/N3Parser.js';
import { Result } from 'neverthrow';
import { LakeError, messageOf } from '../base/errors.js';
import type { RdfQuad } from './group-quads.js';
import { XSD } from './vocabulary.js';

/** Node gives a CommonJS module whole, and a bundler its default export. */
function defaultOf<T>(module: unknown): T {
  return (module as { default?: T }).default ?? (module as T);
}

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
    const tokens = mended(new (defaultOf<typeof Lexer>(lexerModule))({ n3: false }).tokenize(text));
    const options = { format: 'application/trig', baseIRI, lexer: { tokenize: () => tokens } };
    return new (defaultOf<typeof Parser>(parserModule))(options).parse(text);
  },
  (cause) => {
    const line = (cause as { context?: { line?: number } }).context?.line;
    const reason = `This is not Turtle or TriG: ${messageOf(cause).replace(/ on line \d+/, '')}`;
    return new LakeError('malformed-input', reason, { location: { line } });
  },
);
