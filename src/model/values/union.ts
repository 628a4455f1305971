import { isObject } from './nested.js';
import { memberOf } from './record.js';
import type { Spelling } from './spelling.js';
import {
  type Canonical,
  expected,
  isNumeric,
  Refusal,
  UNBOUNDED_VARCHAR,
  type UnionType,
  type ValueType,
} from './value-type.js';

export const FIRST_TAG = 'A'.charCodeAt(0);
const TRAILING_ZEROS = /(?<=\.\d+?)0+$|\.0+$/;
const NUMBERS = ['integer', 'decimal', 'float', 'double'];

/** One ASCII character tags the branch, which bounds their number. */
export const MAX_BRANCHES = 62;

/** A union's canonical text is one character that names the branch, then the branch's own text. */
export function branchOf(union: UnionType, canonical: string): [ValueType, string] {
  return [union.branches[canonical.charCodeAt(0) - FIRST_TAG]!, canonical.slice(1)];
}

/** A record that would drop some of the value's members is a worse fit than one that keeps all. */
function keepsAll(branch: ValueType, value: unknown): boolean {
  if (branch.kind !== 'record' || !isObject(value)) return true;
  const known = branch.fields.filter((field) => memberOf(value, field.name) !== undefined);
  return known.length >= Object.values(value).filter((member) => member !== undefined).length;
}

/** Whether a number's canonical text is the given text, but for zeros after the point. */
function isUnchanged(canonical: Canonical, text: string): boolean {
  return (
    typeof canonical === 'string' &&
    text.length < 1000 &&
    canonical.replace(TRAILING_ZEROS, '') === text.replace(TRAILING_ZEROS, '')
  );
}

/** A union of two or more types besides null. */
export function unionType(branches: readonly ValueType[]): UnionType {
  const hasString = branches.some((branch) => branch.kind === 'string');

  /** The accepting branch of the lowest rank. Ranks from 3 up are not tried. */
  function pick(
    rank: (branch: ValueType) => number,
    read: (branch: ValueType) => Canonical,
  ): Canonical {
    for (let wanted = 0; wanted < 3; wanted++) {
      for (const [index, branch] of branches.entries()) {
        if (rank(branch) !== wanted) continue;
        const canonical = read(branch);
        if (!(canonical instanceof Refusal))
          return String.fromCharCode(FIRST_TAG + index) + canonical;
        if (canonical.code === 'limit-exceeded') return canonical;
      }
    }
    return expected(
      `a value of one of these types: ${branches.map(({ kind }) => kind).join(', ')}`,
    );
  }

  function fromText(text: string, spelling: Spelling): Canonical {
    const read = (branch: ValueType): Canonical => branch.fromText(text, spelling);
    return pick((branch) => {
      if (branch.kind === 'string') return 2;
      if (branch.kind === 'bytes') return hasString ? 3 : 2;
      const isNumber = NUMBERS.includes(branch.kind);
      if (isNumber ? isUnchanged(read(branch), text) : read(branch) === text) return 0;
      return hasString && (isNumber || branch.kind === 'boolean') ? 3 : 1;
    }, read);
  }

  const union: UnionType = {
    kind: 'union',
    branches,
    sqlType: UNBOUNDED_VARCHAR,
    fromText,
    fromValue(value, spelling, depth) {
      const read = (branch: ValueType): Canonical => branch.fromValue(value, spelling, depth);
      const isWhole = (branch: ValueType): boolean =>
        isNumeric(value) ? isUnchanged(read(branch), String(value)) : keepsAll(branch, value);
      return pick((branch) => (branch.matches(value) ? Number(!isWhole(branch)) : 2), read);
    },
    matches: (value) => branches.some((branch) => branch.matches(value)),
    toJson(canonical) {
      const [branch, text] = branchOf(union, canonical);
      return branch.toJson(text);
    },
  };
  return union;
}

export function branchesOf(type: ValueType): readonly ValueType[] {
  return type.kind === 'union' ? type.branches : [type];
}
