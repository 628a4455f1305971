import type { Batch } from '../batch.js';
import { asIs, type Canonical, expected, isNumeric, type ScalarType } from './value-type.js';

const TRUE = /^(?:true|t|yes|y|1)$/i;
const FALSE = /^(?:false|f|no|n|0)$/i;

const enum Word {
  True = 0x65757274,
  Fals = 0x736c6166,
  LetterE = 0x65,
}

function quickBoolean(batch: Batch, at: number, cell: number): number {
  const { bytes, view } = batch.data;
  const word = view.getInt32(at, true);
  // Arithmetic in place of a branch, because the processor cannot predict which word comes next.
  const isFalse = Math.clz32((word ^ Word.Fals) | (bytes[at + 4]! ^ Word.LetterE)) >> 5;
  if (((Math.clz32(word ^ Word.True) >> 5) | isFalse) === 0) return -1;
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
