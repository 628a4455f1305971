import { isUnchanged } from './number-text.js';
import { parseJson } from './parse-json.js';
import type { Spelling } from './spelling.js';
import {
  type Canonical,
  expected,
  isNumeric,
  NUMBER_KINDS,
  Refusal,
  UNBOUNDED_VARCHAR,
  type UnionType,
  type ValueType,
} from './value-type.js';
import { worthOf } from './worth.js';

export const FIRST_TAG = 'A'.charCodeAt(0);

/** One ASCII character tags the branch, which bounds their number. */
export const MAX_BRANCHES = 62;

/** A union's canonical text is one character that names the branch, then the branch's own text. */
export function branchOf(union: UnionType, canonical: string): [ValueType, string] {
  return [union.branches[canonical.charCodeAt(0) - FIRST_TAG]!, canonical.slice(1)];
}

function holdsObjects({ kind }: ValueType): boolean {
  return kind === 'record' || kind === 'map';
}

export function inBranch(index: number, canonical: string): string {
  return String.fromCharCode(FIRST_TAG + index) + canonical;
}

/** A union of two or more types besides null. */
export function unionType(branches: readonly ValueType[]): UnionType {
  const hasString = branches.some((branch) => branch.kind === 'string');
  const hasRivalObjects = branches.filter(holdsObjects).length > 1;
  const indexes = branches.map((_, index) => index);

  /** The first accepting branch of the lowest rank. Those of an infinite rank are not tried. */
  function pick(
    rank: (branch: ValueType) => number,
    read: (branch: ValueType) => Canonical,
  ): Canonical {
    const ranks = branches.map(rank);
    for (const index of indexes.toSorted((a, b) => ranks[a]! - ranks[b]! || a - b)) {
      if (ranks[index] === Infinity) break;
      const canonical = read(branches[index]!);
      if (!(canonical instanceof Refusal)) return inBranch(index, canonical);
      if (canonical.code === 'limit-exceeded') return canonical;
    }
    return expected(
      `a value of one of these types: ${branches.map(({ kind }) => kind).join(', ')}`,
    );
  }

  function fromText(text: string, spelling: Spelling): Canonical {
    const read = (branch: ValueType): Canonical => branch.fromText(text, spelling);
    return pick((branch) => {
      if (branch.kind === 'string') return 2;
      if (branch.kind === 'bytes') return hasString ? Infinity : 2;
      if (hasRivalObjects && holdsObjects(branch)) return -worthOf(branch, parseJson(text));
      const isNumber = NUMBER_KINDS.includes(branch.kind);
      if (isNumber ? isUnchanged(read(branch), text) : read(branch) === text) return 0;
      return hasString && (isNumber || branch.kind === 'boolean') ? Infinity : 1;
    }, read);
  }

  const union: UnionType = {
    kind: 'union',
    branches,
    sqlType: UNBOUNDED_VARCHAR,
    fromText,
    fromValue(value, spelling, depth) {
      const read = (branch: ValueType): Canonical => branch.fromValue(value, spelling, depth);
      return pick((branch) => {
        if (!branch.matches(value)) return 2;
        if (isNumeric(value)) return Number(!isUnchanged(read(branch), String(value)));
        return hasRivalObjects && holdsObjects(branch) ? -worthOf(branch, value) : 0;
      }, read);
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
