import { toBytes } from '../../base/bytes.js';
import { quickCount } from '../../model/values/quick-timestamp.js';
import { STANDARD_SPELLING } from '../../model/values/spelling.js';
import {
  NUMBER_KINDS,
  type QuickReader,
  type SpanReader,
  type ValueType,
} from '../../model/values/value-type.js';
import type { MemberPlan, RecordPlan } from '../objects/record-plan.js';
import { collectionReader } from './collection-reader.js';
import type { ElementRules } from './element-reader.js';

const BARE_KINDS = [...NUMBER_KINDS, 'boolean'];

/** A key and its colon as words to compare, and how to read what follows. */
export interface KeyPlan {
  /** Undefined for a key that the table does not have. */
  readonly member: MemberPlan | undefined;
  readonly words: Int32Array;
  readonly length: number;
  readonly readBare: QuickReader | undefined;
  readonly isBoolean: boolean;
  /** Text of up to this many bytes is taken as it stands. It is -1 for any other type. */
  readonly textBytes: number;
  readonly inner: ObjectPlan | undefined;
  readonly readCollection: SpanReader | undefined;
  /** The key that followed it last time. Objects in one file seldom differ in their order. */
  next: KeyPlan | undefined;
}

export interface ObjectPlan {
  readonly record: RecordPlan;
  /** One for each member. */
  readonly keys: readonly KeyPlan[];
  readonly unknown: Map<string, KeyPlan>;
  first: KeyPlan | undefined;
}

type ValueReaders = Partial<Pick<KeyPlan, 'readBare' | 'inner' | 'readCollection'>>;

export function planKey(
  key: string,
  member?: MemberPlan,
  { readBare, inner, readCollection }: ValueReaders = {},
): KeyPlan {
  const text = toBytes(`${JSON.stringify(key)}:`);
  const view = new DataView(text.buffer, text.byteOffset);
  // The last word overlaps the one before it, so that none reaches past the colon.
  const words = Int32Array.from(
    { length: text.length < 4 ? 0 : Math.ceil(text.length / 4) },
    (_, word) => view.getInt32(Math.min(word * 4, text.length - 4), true),
  );
  const type = member?.column?.type;
  return {
    member,
    words,
    length: text.length,
    readBare,
    isBoolean: type?.kind === 'boolean',
    textBytes: type?.kind === 'string' ? Math.min(type.maxLength ?? Infinity, 2 ** 30 - 1) | 0 : -1,
    inner,
    readCollection,
    next: undefined,
  };
}

function bareReader(type: ValueType, isInferred: boolean): QuickReader | undefined {
  if (BARE_KINDS.includes(type.kind)) return type.quickReader?.(STANDARD_SPELLING);
  return isInferred ? undefined : quickCount(type);
}

export function planObject(record: RecordPlan, rules: ElementRules): ObjectPlan {
  const { isCanonical, isInferred } = rules;
  const keys = record.members.map((member) => {
    const { field, column, inner } = member;
    const key =
      !isCanonical && field.label !== undefined && record.byKey.get(field.label) === member
        ? field.label
        : field.name;
    return planKey(key, member, {
      readBare: column && bareReader(column.type, isInferred),
      inner: inner && planObject(inner, rules),
      readCollection: column && collectionReader(column.type, rules),
    });
  });
  return { record, keys, unknown: new Map(), first: undefined };
}

export function isKeyAt(
  view: DataView,
  at: number,
  { words, length }: KeyPlan,
  limit: number,
): boolean {
  const last = words.length - 1;
  if (last < 0 || at + length > limit) return false;
  let differences = view.getInt32(at + length - 4, true) ^ words[last]!;
  for (let word = 0; word < last; word++)
    differences |= view.getInt32(at + (word << 2), true) ^ words[word]!;
  return differences === 0;
}
