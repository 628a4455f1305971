import { MAX_NESTING } from '../../base/limits.js';
import { ExactNumber, Refusal } from './value-type.js';

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
// eslint-disable-next-line no-control-regex -- JSON forbids exactly these in a string
const PLAIN_RUN = /[^"\\\u0000-\u001f]*/y;
const WORDS: readonly (readonly [string, unknown])[] = [
  ['true', true],
  ['false', false],
  ['null', null],
];

export function tooDeep(): Refusal {
  return new Refusal(`The value is nested more than ${MAX_NESTING} levels deep.`, 'limit-exceeded');
}

/** JSON.parse rounds big integers and long decimals. A reviver can see their text, but is slower than this, and bounds no depth. */
class ExactJsonParser {
  private at = 0;

  constructor(private readonly text: string) {}

  document(depth: number): unknown {
    const value = this.value(depth);
    return value instanceof Refusal || this.peek() === undefined ? value : this.unexpected();
  }

  private value(depth: number): unknown {
    const char = this.peek();
    if (char === '"') return this.string();
    if (char === '[' || char === '{') {
      if (depth >= MAX_NESTING) return tooDeep();
      this.at++;
      return char === '[' ? this.array(depth + 1) : this.object(depth + 1);
    }
    NUMBER.lastIndex = this.at;
    if (NUMBER.test(this.text)) {
      const digits = this.text.slice(this.at, (this.at = NUMBER.lastIndex));
      const number = Number(digits);
      return digits.length <= 15 && String(number) === digits ? number : new ExactNumber(digits);
    }
    const word = WORDS.find(([spelling]) => this.text.startsWith(spelling, this.at));
    if (word === undefined) return this.unexpected();
    this.at += word[0].length;
    return word[1];
  }

  private array(depth: number): unknown[] | Refusal {
    const elements: unknown[] = [];
    if (this.take(']')) return elements;
    do {
      const element = this.value(depth);
      if (element instanceof Refusal) return element;
      elements.push(element);
    } while (this.take(','));
    return this.take(']') ? elements : this.unexpected();
  }

  private object(depth: number): object {
    const entries: [string, unknown][] = [];
    if (this.take('}')) return {};
    do {
      const key = this.peek() === '"' ? this.string() : this.unexpected();
      if (key instanceof Refusal) return key;
      const value = this.take(':') ? this.value(depth) : this.unexpected();
      if (value instanceof Refusal) return value;
      entries.push([key, value]);
    } while (this.take(','));
    // Unlike assignment, this keeps a key named __proto__.
    return this.take('}') ? Object.fromEntries(entries) : this.unexpected();
  }

  private string(): string | Refusal {
    const start = this.at++;
    let escaped = false;
    for (; this.at <= this.text.length; this.at += 2, escaped = true) {
      PLAIN_RUN.lastIndex = this.at;
      PLAIN_RUN.test(this.text);
      this.at = PLAIN_RUN.lastIndex;
      if (this.text[this.at] !== '\\') break;
    }
    if (this.text[this.at] !== '"') return this.unexpected();
    this.at++;
    if (!escaped) return this.text.slice(start + 1, this.at - 1);
    try {
      return JSON.parse(this.text.slice(start, this.at)) as string;
    } catch {
      return new Refusal(`The JSON has an invalid escape in the string at character ${start + 1}.`);
    }
  }

  private peek(): string | undefined {
    let char = this.text[this.at];
    while (char === ' ' || char === '\n' || char === '\r' || char === '\t')
      char = this.text[++this.at];
    return char;
  }

  private take(char: string): boolean {
    if (this.peek() !== char) return false;
    this.at++;
    return true;
  }

  private unexpected(): Refusal {
    const char = this.text[this.at];
    return new Refusal(
      char === undefined
        ? 'The JSON ends too early.'
        : `The JSON has an unexpected ${JSON.stringify(char)} at character ${this.at + 1}.`,
    );
  }
}

/** The value of a JSON text, with an `ExactNumber` wherever a number would change, or a Refusal. */
export function parseJson(text: string, levelsAround = 0): unknown {
  return new ExactJsonParser(text).document(levelsAround);
}
