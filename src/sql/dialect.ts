import type { ValueType } from '../model/values/value-type.js';

/** How one database spells tables. */
export interface Dialect {
  /** As the database itself reports the type. `keyParts` is the length of the key that the column is in, or 0. */
  typeOf(type: ValueType, keyParts: number): string;
  readonly quoteMark: string;
  /** In bytes of UTF-8. */
  readonly longestName: number;
  readonly ignoresCase: boolean;
  /** Names that no column can have, even in quotes. */
  readonly systemColumns?: readonly string[];
  /** Equal for two types that hold the same values in the same way. */
  readonly classOf?: (type: string) => string;
}

export function isJson({ kind }: ValueType): boolean {
  return kind === 'array' || kind === 'map' || kind === 'record' || kind === 'union';
}

/** Few databases keep nanoseconds, so the others get them as text. */
export function hasNanoseconds(type: ValueType): boolean {
  return type.kind.endsWith('timestamp') && (type as { scale?: number }).scale === 9;
}

export function decimalSizeOf(type: ValueType): { precision: number; scale: number } {
  return (type as { avro?: unknown }).avro as { precision: number; scale: number };
}
