import { err, ok, type Result } from 'neverthrow';
import { LakeError, quote } from '../base/errors.js';
import { MAX_NESTING } from '../base/limits.js';
import { parseJson } from '../model/values/parse-json.js';
import { Refusal } from '../model/values/value-type.js';
import type { Comparison, Operand, Selector, Step, Test } from './steps.js';

const NAME = /[\p{L}\p{M}\p{N}_@$#:-]+/uy;
const QUOTED = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/y;
const INTEGER = /-?\d{1,15}/y;
const LITERAL = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
const COMPARISON = /===?|!==?|<=?|>=?/y;
const WILDCARD: Selector = { kind: 'wildcard' };

/** After its first mistake it jumps to the end of the text, which ends every loop. */
class PathParser {
  mistake: string | undefined;
  private at = 0;
  private depth = 0;

  constructor(private readonly text: string) {}

  path(): Step[] {
    this.expect('$');
    const steps = this.steps();
    if (this.at < this.text.length) this.refuse('"." or "["');
    return steps;
  }

  private steps(): Step[] {
    const steps: Step[] = [];
    for (;;) {
      const descends = this.take('..');
      if (this.take('[')) steps.push({ descends, selectors: this.bracketed() });
      else if (descends || this.take('.')) steps.push({ descends, selectors: [this.dotted()] });
      else return steps;
    }
  }

  private dotted(): Selector {
    if (this.take('*')) return WILDCARD;
    if (this.take('length()')) return { kind: 'length' };
    return { kind: 'name', name: this.match(NAME) ?? this.refuse('a name or "*"') };
  }

  private bracketed(): Selector[] {
    const selectors = this.list(',', () => this.selector());
    this.expect(']');
    return selectors;
  }

  private selector(): Selector {
    if (this.take('*')) return WILDCARD;
    if (this.take('?')) return { kind: 'filter', test: this.any() };
    const name = this.quoted();
    if (name !== undefined) return { kind: 'name', name };
    const start = this.integer();
    if (this.take(':'))
      return {
        kind: 'slice',
        start,
        end: this.integer(),
        step: this.take(':') ? this.integer() : undefined,
      };
    return {
      kind: 'index',
      index: start ?? Number(this.refuse('an index, a name in quotes, "*" or a filter')),
    };
  }

  private any(): Test {
    if (++this.depth > MAX_NESTING) this.refuse(`at most ${MAX_NESTING} levels of nesting`);
    const tests = this.list('||', (): Test => ({
      kind: 'all',
      tests: this.list('&&', () => this.basic()),
    }));
    this.depth--;
    return { kind: 'any', tests };
  }

  private basic(): Test {
    const isNegated = this.take('!');
    let test: Test;
    if (this.take('(')) {
      test = this.any();
      this.expect(')');
    } else {
      const start = this.at;
      const left = this.operand();
      const comparison = this.match(COMPARISON)?.slice(0, 2) as Comparison | undefined;
      if (comparison === undefined && 'literal' in left) this.refuse('a comparison');
      // JavaScript would negate only the left side.
      if (comparison && isNegated) this.refuse('parentheses around a comparison after "!"', start);
      test = comparison
        ? { kind: 'compare', comparison, left, right: this.operand() }
        : { kind: 'exists', operand: left };
    }
    return isNegated ? { kind: 'not', test } : test;
  }

  private operand(): Operand {
    if (this.take('@')) return { steps: this.steps() };
    const text = this.quoted();
    if (text !== undefined) return { literal: text };
    const start = this.at;
    const literal = parseJson(this.match(LITERAL) ?? '');
    return {
      literal:
        literal instanceof Refusal
          ? this.refuse('"@", a number, a text in quotes, true, false or null', start)
          : literal,
    };
  }

  private quoted(): string | undefined {
    const start = this.at;
    const inner = this.match(QUOTED)?.slice(1, -1);
    if (inner === undefined) return undefined;
    const text = parseJson(
      `"${inner.replace(/\\.|"/g, (found) => (found === "\\'" ? "'" : found === '"' ? '\\"' : found))}"`,
    );
    return typeof text === 'string' ? text : this.refuse('text with valid escapes', start);
  }

  private integer(): number | undefined {
    const digits = this.match(INTEGER);
    return digits === undefined ? undefined : Number(digits);
  }

  private list<T>(separator: string, item: () => T): T[] {
    const items = [item()];
    while (this.take(separator)) items.push(item());
    return items;
  }

  private skipSpaces(): void {
    while (this.text[this.at] === ' ') this.at++;
  }

  private take(word: string): boolean {
    this.skipSpaces();
    const isThere = this.text.startsWith(word, this.at);
    if (isThere) this.at += word.length;
    return isThere;
  }

  private match(pattern: RegExp): string | undefined {
    this.skipSpaces();
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }

  private expect(word: string): void {
    if (!this.take(word)) this.refuse(`"${word}"`);
  }

  private refuse(expected: string, at = this.at): string {
    this.mistake ??= `Expected ${expected} at character ${at + 1}.`;
    this.at = this.text.length;
    return '';
  }
}

export function parsePath(text: string): Result<Step[], LakeError> {
  const parser = new PathParser(String(text));
  const steps = parser.path();
  return parser.mistake === undefined
    ? ok(steps)
    : err(
        new LakeError(
          'invalid-path',
          `${quote(String(text))} is not a JSONPath. ${parser.mistake}`,
        ),
      );
}

/** The step to a member, as a path spells it. */
export function spellName(name: string): string {
  return /^[\p{L}_@][\p{L}\p{M}\p{N}_]*$/u.test(name) ? `.${name}` : `[${JSON.stringify(name)}]`;
}
