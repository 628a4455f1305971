import { isObject } from './nested.js';
import { isUnchanged } from './number-text.js';
import { Fit, fitOf } from './object-fit.js';
import { parseJson } from './parse-json.js';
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
/** The rank of a branch that has to read a value of another JavaScript type. */
const OTHER_FORM = Fit.Drops + 1;
const NUMBERS = ['integer', 'decimal', 'float', 'double'];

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

  const objectBranches = branches.filter(holdsObjects).length;

  /** The accepting branch of the lowest rank. Ranks past `OTHER_FORM` are not tried. */
  function pick(ranks: readonly number[], read: (branch: ValueType) => Canonical): Canonical {
    for (let wanted = 0; wanted <= OTHER_FORM; wanted++) {
      for (const [index, branch] of branches.entries()) {
        if (ranks[index] !== wanted) continue;
        const canonical = read(branch);
        if (!(canonical instanceof Refusal)) return inBranch(index, canonical);
        if (canonical.code === 'limit-exceeded') return canonical;
      }
    }
    return expected(
      `a value of one of these types: ${branches.map(({ kind }) => kind).join(', ')}`,
    );
  }

  function fromText(text: string, spelling: Spelling): Canonical {
    const read = (branch: ValueType): Canonical => branch.fromText(text, spelling);
    const ranks = branches.map((branch) => {
      if (branch.kind === 'string') return OTHER_FORM;
      if (branch.kind === 'bytes') return hasString ? Infinity : OTHER_FORM;
      if (objectBranches > 1 && holdsObjects(branch)) return fitOf(branch, parseJson(text));
      const isNumber = NUMBERS.includes(branch.kind);
      if (isNumber ? isUnchanged(read(branch), text) : read(branch) === text) return 0;
      return hasString && (isNumber || branch.kind === 'boolean') ? Infinity : 1;
    });
    return pick(ranks, read);
  }

  const union: UnionType = {
    kind: 'union',
    branches,
    sqlType: UNBOUNDED_VARCHAR,
    fromText,
    fromValue(value, spelling, depth) {
      const read = (branch: ValueType): Canonical => branch.fromValue(value, spelling, depth);
      // A lone branch for objects needs no weighing.
      const isWeighed = isNumeric(value) || (objectBranches > 1 && isObject(value));
      const ranks = branches.map((branch) =>
        !branch.matches(value) ? OTHER_FORM : isWeighed ? fitOf(branch, value) : Fit.Keeps,
      );
      return pick(ranks, read);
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
