import { shorten } from '../../base/errors.js';
import type { Batch } from '../batch.js';
import type { Spelling } from './spelling.js';
import { temporalText } from './temporal.js';

export type ScalarKind =
  | 'null'
  | 'boolean'
  | 'integer'
  | 'decimal'
  | 'float'
  | 'double'
  | 'string'
  | 'enum'
  | 'uuid'
  | 'bytes'
  | 'fixed'
  | 'date'
  | 'time'
  | 'timestamp'
  | 'local-timestamp';

export const NUMBER_KINDS: readonly string[] = ['integer', 'decimal', 'float', 'double'];

/** Why a value does not fit its type. It gathers its place inside a nested value on the way out. */
export class Refusal {
  path = '';

  constructor(
    readonly reason: string,
    readonly code: 'bad-row' | 'limit-exceeded' | 'outgrown-schema' = 'bad-row',
  ) {}

  within(step: string): this {
    this.path = step + this.path;
    return this;
  }
}

/** The one text that stands for a value, whatever its spelling in the source. */
export type Canonical = string | Refusal;

/**
 * Reads a value in a usual spelling at `at` in the batch's bytes, without making a string, and sets
 * the cell. Returns the position after the value, or -1 to leave the decision to `fromText`.
 * The caller checks that the value ends there. It never grows the batch's buffer.
 */
export type QuickReader = (batch: Batch, at: number, cell: number) => number;

/** The same for text whose end is known. It may grow the buffer. Returns false to leave it to `fromText`. */
export type SpanReader = (batch: Batch, start: number, end: number, cell: number) => boolean;

/** The same for a JavaScript value of the usual form. Returns false to leave it to `fromValue`. */
export type QuickSetter = (batch: Batch, cell: number, value: unknown) => boolean;

interface TypeRules {
  readonly sqlType: string;
  /** The most characters that the canonical text may have. */
  readonly maxLength?: number;
  /** Ends the lexical form of every value, and so is left out of the canonical text. */
  readonly suffix?: string;
  quickReader?(spelling: Spelling): QuickReader | undefined;
  readonly quickSetter?: QuickSetter;
  fromText(text: string, spelling: Spelling): Canonical;
  /** `value` is never null or undefined. */
  fromValue(value: unknown, spelling: Spelling, depth: number): Canonical;
  /** Whether `value` has this type's own JavaScript form. A union picks its branch by this. */
  matches(value: unknown): boolean;
  toJson(canonical: string): string;
}

export interface ScalarType extends TypeRules {
  readonly kind: ScalarKind;
  /** The type in standard Avro. An enum or a fixed still needs a name. */
  readonly avro: Readonly<Record<string, unknown>>;
  /** How many digits it keeps after the point, if it is a decimal or a time. */
  readonly scale?: number;
  toValue(canonical: string): unknown;
}

/** A place that holds a value: a field, an element, or a map's value. */
export interface Slot {
  readonly type: ValueType;
  readonly nullable: boolean;
}

export interface Field extends Slot {
  readonly name: string;
  readonly aliases: readonly string[];
  readonly colName?: string;
  readonly label?: string;
  readonly doc?: string;
  readonly primaryKey: boolean;
  /** The value of a field that the input does not have at all. */
  readonly default?: unknown;
}

export interface CollectionType extends TypeRules {
  readonly kind: 'array' | 'map';
  readonly element: Slot;
}

export interface RecordType extends TypeRules {
  readonly kind: 'record';
  readonly name: string;
  readonly fields: readonly Field[];
}

export interface UnionType extends TypeRules {
  readonly kind: 'union';
  readonly branches: readonly ValueType[];
}

export type ValueType = ScalarType | CollectionType | RecordType | UnionType;

export const UNBOUNDED_VARCHAR = 'VARCHAR(*)';

export function isScalar(type: ValueType): type is ScalarType {
  return 'toValue' in type;
}

/** A number whose digits a double would not keep. */
export class ExactNumber {
  constructor(
    readonly text: string,
    /** The number's type, if its source has types. */
    readonly kind?: 'float' | 'decimal',
  ) {}

  toString(): string {
    return this.text;
  }
}

export function isNumeric(value: unknown): value is number | bigint | ExactNumber {
  return typeof value === 'number' || typeof value === 'bigint' || value instanceof ExactNumber;
}

/** Any value as a message shows it. */
export function showValue(value: unknown): string {
  if (typeof value !== 'object' || value === null || value instanceof ExactNumber) {
    return shorten(String(value));
  }
  if (value instanceof Date)
    return Number.isNaN(value.getTime()) ? 'Invalid Date' : value.toISOString();
  if (value instanceof Uint8Array) return `${value.length} bytes`;
  const text = temporalText(value);
  if (text !== undefined) return text;
  const tag = Object.prototype.toString.call(value).slice(8, -1);
  return tag === 'Array'
    ? 'an array'
    : tag === 'Object'
      ? 'an object'
      : `${/^[AEIO]/.test(tag) ? 'an' : 'a'} ${tag}`;
}

export function expected(what: string): Refusal {
  return new Refusal(`Expected ${what}.`);
}

export function asIs(canonical: string): string {
  return canonical;
}

/** For canonical text that has nothing to escape. */
export function inQuotes(canonical: string): string {
  return `"${canonical}"`;
}
