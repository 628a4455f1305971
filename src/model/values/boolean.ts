import { Byte } from '../../base/bytes.js';
import type { Batch } from '../batch.js';
import { asIs, type Canonical, expected, isNumeric, type ScalarType } from './value-type.js';

const TRUE = /^(?:true|t|yes|y|1)$/i;
const FALSE = /^(?:false|f|no|n|0)$/i;

const enum Word {
  True = 0x65757274,
  Fals = 0x736c6166,
  LowerCase = 0x20202020,
}

/** 1 if no bit differs, and else 0. It takes no branch, since the next word is hard to predict. */
function isSame(differences: number): number {
  return Math.clz32(differences) >> 5;
}

function setWord(batch: Batch, cell: number, isFalse: number): boolean {
  const { bytes, view, length } = batch.data;
  view.setInt32(length, Word.True + isFalse * (Word.Fals - Word.True), true);
  bytes[length + 4] = Byte.LowerE;
  return batch.setAppended(cell, length + 4 + isFalse);
}

/** Reads true and false in any case, and 1 and 0. */
function readRespelled(batch: Batch, at: number, cell: number): number {
  const { data } = batch;
  const { bytes, view } = data;
  const word = view.getInt32(at, true) | Word.LowerCase;
  const isFalseWord = isSame((word ^ Word.Fals) | ((bytes[at + 4]! | 0x20) ^ Byte.LowerE));
  const isWord = isSame(word ^ Word.True) | isFalseWord;
  if ((isWord === 0 && (bytes[at]! & ~1) !== Byte.Zero) || !data.hasRoom(5)) return -1;
  const isFalse = isFalseWord | isSame(bytes[at]! ^ Byte.Zero);
  setWord(batch, cell, isFalse);
  return at + (isWord === 0 ? 1 : 4 + isFalse);
}

function quickBoolean(batch: Batch, at: number, cell: number): number {
  const { bytes, view } = batch.data;
  const word = view.getInt32(at, true);
  const isFalse = isSame((word ^ Word.Fals) | (bytes[at + 4]! ^ Byte.LowerE));
  if ((isSame(word ^ Word.True) | isFalse) === 0) return readRespelled(batch, at, cell);
  const end = at + 4 + isFalse;
  batch.setPlain(cell, at, end);
  return end;
}

function fromText(text: string): Canonical {
  if (TRUE.test(text.trim())) return 'true';
  return FALSE.test(text.trim()) ? 'false' : expected('true or false');
}

export const booleanType: ScalarType = {
  kind: 'boolean',
  sqlType: 'BOOLEAN',
  avro: { type: 'boolean' },
  quickSetter(batch, cell, value) {
    if (typeof value !== 'boolean') return false;
    batch.data.reserve(5);
    return setWord(batch, cell, Number(!value));
  },
  quickReader: () => quickBoolean,
  fromText,
  fromValue(value) {
    if (typeof value === 'boolean') return value ? 'true' : 'false';
    return typeof value === 'string' || isNumeric(value)
      ? fromText(String(value))
      : expected('true or false');
  },
  matches: (value) => typeof value === 'boolean',
  toJson: asIs,
  toValue: (canonical) => canonical === 'true',
};
