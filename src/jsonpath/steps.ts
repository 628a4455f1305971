export type Selector =
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'index'; readonly index: number }
  | { readonly kind: 'wildcard' }
  | {
      readonly kind: 'slice';
      readonly start?: number;
      readonly end?: number;
      readonly step?: number;
    }
  | { readonly kind: 'filter'; readonly test: Test }
  | { readonly kind: 'length' };

export interface Step {
  /** Whether it applies at every depth, as after `..`. */
  readonly descends: boolean;
  readonly selectors: readonly Selector[];
}

export type Operand = { readonly steps: readonly Step[] } | { readonly literal: unknown };
export type Comparison = '==' | '!=' | '<=' | '>=' | '<' | '>';

export type Test =
  | { readonly kind: 'any' | 'all'; readonly tests: readonly Test[] }
  | { readonly kind: 'not'; readonly test: Test }
  | { readonly kind: 'exists'; readonly operand: Operand }
  | {
      readonly kind: 'compare';
      readonly comparison: Comparison;
      readonly left: Operand;
      readonly right: Operand;
    };
