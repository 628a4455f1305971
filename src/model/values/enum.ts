import { toBytes } from '../../base/bytes.js';
import { quoteAll } from '../../base/errors.js';
import {
  asIs,
  type Canonical,
  expected,
  type QuickReader,
  type ScalarType,
  UNBOUNDED_VARCHAR,
} from './value-type.js';

const WORD = /^\w+$/;
const WORD_BYTES = Uint8Array.from({ length: 256 }, (_, byte) =>
  Number(WORD.test(String.fromCharCode(byte))),
);

function mix(hash: number, byte: number): number {
  return (hash * 31 + byte) & 0xffffff;
}

function quickEnum(symbols: readonly string[]): QuickReader {
  const byHash = new Map(symbols.map(toBytes).map((symbol) => [symbol.reduce(mix, 0), symbol]));
  return (batch, at, cell) => {
    const { bytes } = batch.data;
    let end = at;
    let hash = 0;
    while (WORD_BYTES[bytes[end]!] === 1) hash = mix(hash, bytes[end++]!);
    const symbol = byHash.get(hash);
    if (symbol?.length !== end - at) return -1;
    for (let index = 0; index < symbol.length; index++)
      if (symbol[index] !== bytes[at + index]) return -1;
    batch.setPlain(cell, at, end);
    return end;
  };
}

export function enumType(symbols: readonly string[], fallback?: string): ScalarType {
  const exact = new Set(symbols);
  // A spelling in another case stands for a symbol only if no other symbol shares it.
  const inAnyCase = new Map<string, string | undefined>();
  for (const symbol of symbols) {
    const folded = symbol.toLowerCase();
    inAnyCase.set(folded, inAnyCase.has(folded) ? undefined : symbol);
  }
  const refuse = (): Canonical => expected(`one of ${quoteAll(symbols)}`);
  const fromText = (text: string): Canonical =>
    exact.has(text) ? text : (inAnyCase.get(text.trim().toLowerCase()) ?? refuse());

  return {
    kind: 'enum',
    sqlType: UNBOUNDED_VARCHAR,
    avro: { type: 'enum', symbols, default: fallback },
    quickReader: () => quickEnum(symbols),
    fromText,
    fromValue: (value) => (typeof value === 'string' ? fromText(value) : refuse()),
    matches: (value) => exact.has(value as string),
    toJson: (canonical) => JSON.stringify(canonical),
    toValue: asIs,
  };
}
